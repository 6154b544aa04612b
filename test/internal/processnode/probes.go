//go:build cluster

package processnode

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

const (
	// probeTimeout replaces a probe's own, which a busy test machine would miss.
	probeTimeout = 30 * time.Second
	// eagerPeriod is how often a probe that has yet to pass is tried, to keep tests short.
	eagerPeriod = 500 * time.Millisecond
)

// watchHealth runs the container's probes until ctx ends, and calls condemn to have it stopped.
func (c *container) watchHealth(ctx context.Context, box *sandbox, condemn func()) {
	if !c.awaitStartup(ctx, box) {
		condemn()
		return
	}
	c.pod.update(func() { c.status.Started, c.status.Ready = ptr.To(true), c.spec.ReadinessProbe == nil })
	c.markStarted()

	var probes sync.WaitGroup
	defer probes.Wait()
	if probe := c.spec.LivenessProbe; probe != nil {
		probes.Go(func() {
			if pause(ctx, seconds(probe.InitialDelaySeconds)) && c.awaitFailure(ctx, box, probe) {
				condemn()
			}
		})
	}
	if probe := c.spec.ReadinessProbe; probe != nil && pause(ctx, seconds(probe.InitialDelaySeconds)) {
		for c.awaitSuccess(ctx, box, probe) {
			c.pod.update(func() { c.status.Ready = true })
			if c.awaitFailure(ctx, box, probe) {
				c.pod.update(func() { c.status.Ready = false })
			}
		}
	}
}

func seconds(count int32) time.Duration { return time.Duration(count) * time.Second }

func (c *container) awaitStartup(ctx context.Context, box *sandbox) bool {
	probe := c.spec.StartupProbe
	if probe == nil {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, seconds(probe.InitialDelaySeconds+probe.PeriodSeconds*probe.FailureThreshold))
	defer cancel()
	return pause(ctx, seconds(probe.InitialDelaySeconds)) && c.awaitSuccess(ctx, box, probe)
}

func (c *container) awaitSuccess(ctx context.Context, box *sandbox, probe *corev1.Probe) bool {
	for c.probe(ctx, box, probe) != nil {
		if !pause(ctx, eagerPeriod) {
			return false
		}
	}
	return ctx.Err() == nil
}

func (c *container) awaitFailure(ctx context.Context, box *sandbox, probe *corev1.Probe) bool {
	for failures := int32(0); failures < probe.FailureThreshold; {
		if !pause(ctx, seconds(probe.PeriodSeconds)) {
			return false
		}
		if failures++; c.probe(ctx, box, probe) == nil {
			failures = 0
		}
	}
	return ctx.Err() == nil
}

func (c *container) probe(ctx context.Context, box *sandbox, probe *corev1.Probe) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	switch {
	case probe.HTTPGet != nil:
		return probeHTTP(ctx, c.address(probe.HTTPGet.Port), probe.HTTPGet)
	case probe.TCPSocket != nil:
		connection, err := (&net.Dialer{}).DialContext(ctx, "tcp", c.address(probe.TCPSocket.Port))
		if err != nil {
			return err
		}
		return connection.Close()
	case probe.Exec != nil:
		return box.check(ctx, probe.Exec.Command)
	default:
		return fmt.Errorf("the process node cannot run this probe: %v", probe.ProbeHandler)
	}
}

func probeHTTP(ctx context.Context, address string, get *corev1.HTTPGetAction) error {
	url := fmt.Sprintf("%s://%s/%s", strings.ToLower(string(cmp.Or(get.Scheme, corev1.URISchemeHTTP))), address, strings.TrimPrefix(get.Path, "/"))
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	for _, header := range get.HTTPHeaders {
		request.Header.Add(header.Name, header.Value)
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("%s answers %s", url, response.Status)
	}
	return nil
}

func (c *container) address(port intstr.IntOrString) string {
	number := port.IntValue()
	for _, declared := range c.spec.Ports {
		if port.Type == intstr.String && declared.Name == port.StrVal {
			number = int(declared.ContainerPort)
		}
	}
	return net.JoinHostPort(c.pod.ip, strconv.Itoa(number))
}
