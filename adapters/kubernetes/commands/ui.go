package commands

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/streaming/pkg/httpstream"

	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
)

// loopback is the only address that is listened on: Spark's UI has no login, and can kill jobs.
const loopback = "127.0.0.1"

const sparkUIPort = 4040

// UIURL returns status.uiURL, or else the address of a running driver's Ingress.
func (o *Object) UIURL() (string, error) {
	switch {
	case o.Type.Class == Schedules:
		return "", fmt.Errorf("%s has no UI: ask for one of its runs, which have the label %s=%s", o, o.Type.schedules.Runs.ScheduleLabel, o.GetName())
	case o.status.UIURL == "" && o.status.Exposure.URL != "" && o.status.Current().State.Running():
		return o.safe(o.status.Exposure.URL), nil
	case o.status.UIURL == "":
		field := "status.uiURL"
		if o.Type.Group == wellknown.KubeflowGroup {
			field = "status.firesteel.uiURL"
		}
		return "", fmt.Errorf("%s has no %s, which the operator makes from the URL templates in its settings once a driver has started", o, field)
	}
	return o.safe(o.status.UIURL), nil
}

// UI calls show with the address of the object's Spark UI. While a driver or a master runs, that is a port on loopback, which it
// forwards until ctx or the pod ends. Port 0 takes a free one. At any other time it is status.uiURL.
func (c *Client) UI(ctx context.Context, o *Object, port uint16, show func(url string)) error {
	stored, noURL := o.UIURL()
	if o.Type.Class == Schedules {
		return noURL
	}
	ctx = o.within(ctx)
	leader, _ := o.roles()
	pods, err := c.pods(ctx, o, leader)
	var running *corev1.Pod
	for _, pod := range pods {
		if _, ended := progress(pod, o.sparkContainer(pod)); pod.Status.Phase == corev1.PodRunning && pod.DeletionTimestamp == nil && !ended {
			running = pod
		}
	}
	if running != nil {
		err = c.forward(ctx, o, running, port, show)
	}
	switch {
	case err != nil && noURL == nil:
		return fmt.Errorf("%w\nIts uiURL is %s", err, stored)
	case err != nil || running != nil:
		return err
	case noURL != nil:
		return fmt.Errorf("no %s runs here, and %w\n%s", leader, noURL, o.Cause())
	}
	show(stored)
	return nil
}

func (o *Object) uiPort(pod *corev1.Pod) (int32, error) {
	name := driverUIPort
	if o.Type.Class == Clusters {
		name = daemonUIPort
		if moved, err := strconv.ParseUint(o.text("spec", "sparkConf", "spark.master.ui.port"), 10, 16); err == nil && moved > 0 {
			return int32(moved), nil
		}
	} else if enabled, err := strconv.ParseBool(o.text("spec", "sparkConf", "spark.ui.enabled")); err == nil && !enabled {
		return 0, fmt.Errorf("%s has no UI, because it sets spark.ui.enabled to false", o)
	}
	if _, number := portNamed(pod, name); number > 0 {
		return number, nil
	}
	// Kubeflow's operator declares no port on a server.
	if o.Type.Class == Servers {
		if moved, err := strconv.ParseUint(o.text("spec", "sparkConf", "spark.ui.port"), 10, 16); err == nil && moved > 0 {
			return int32(moved), nil
		}
		return sparkUIPort, nil
	}
	return 0, fmt.Errorf("pod %s has no port named %s", pod.Name, name)
}

func (c *Client) forward(parent context.Context, o *Object, pod *corev1.Pod, port uint16, show func(url string)) error {
	remote, err := o.uiPort(pod)
	if err != nil {
		return err
	}
	// client-go would log each connection that a browser drops.
	ctx, stop := context.WithCancel(logr.NewContext(parent, logr.Discard()))
	defer stop()
	dialer, err := c.dialer(pod)
	if err != nil {
		return failed(ctx, err, "connect to pod %s", pod.Name)
	}
	ready, done := make(chan struct{}), make(chan error, 1)
	forwarder, err := portforward.NewOnAddressesForStreamingWithContext(ctx, dialer, []string{loopback}, []string{fmt.Sprintf("%d:%d", port, remote)}, ready, io.Discard, io.Discard)
	if err != nil {
		return err
	}
	go func() { done <- forwarder.ForwardPorts() }()
	select {
	case <-ctx.Done():
		return nil
	case err := <-done:
		return failed(ctx, err, "forward %s:%d to pod %s", loopback, port, pod.Name)
	case <-ready:
	}
	ports, err := forwarder.GetPorts()
	if err != nil {
		return err
	}
	show(fmt.Sprintf("http://%s:%d", loopback, ports[0].Local))
	c.notef(ctx, "Forwarding to port %d of pod %s. Ctrl-C ends that, and nothing else.", remote, pod.Name)

	go func() {
		// Without the permission to watch, it ends at the first connection that fails.
		if c.watchOne(podResource, pod, podHasEnded).run(ctx) == nil {
			c.notef(ctx, "Pod %s has ended.", pod.Name)
			stop()
		}
	}()
	if err := <-done; ctx.Err() == nil {
		return failed(ctx, cmp.Or(err, io.EOF), "forward to pod %s, whose UI may not be up yet or any more", pod.Name)
	}
	return nil
}

func podHasEnded(pod *unstructured.Unstructured, deleted bool) bool {
	if deleted {
		return true
	}
	phase, _, _ := unstructured.NestedString(pod.Object, "status", "phase")
	return phase == string(corev1.PodSucceeded) || phase == string(corev1.PodFailed)
}

// dialer tries WebSockets, which pass most proxies, and then SPDY, as kubectl does.
func (c *Client) dialer(pod *corev1.Pod) (httpstream.Dialer, error) {
	url := c.streams.core.RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("portforward").URL()
	transport, upgrader, err := spdy.RoundTripperFor(c.config)
	if err != nil {
		return nil, err
	}
	tunnel, err := portforward.NewSPDYOverWebsocketDialerForStreaming(url, c.config)
	if err != nil {
		return nil, err
	}
	direct := spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: transport}, http.MethodPost, url)
	return portforward.NewFallbackDialerForStreaming(tunnel, direct, func(err error) bool {
		return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
	}), nil
}
