// Package drivers implements the Drivers port on the API server.
package drivers

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/types"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube/kubeerr"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube/podfacts"
	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

const parallelDeletes = 8

// Drivers implements [ports.Drivers].
type Drivers struct {
	conn *kube.Connection
	kind *kinds.Served
	pods *kube.Cache[*corev1.Pod]
	// core is for deleting pods: the shared client discards the response, which the cache needs.
	core      rest.Interface
	sightings sightings
}

// New adds a watch of application pods to the informers, which must not have started.
func New(conn *kube.Connection, kind *kinds.Served) (*Drivers, error) {
	config := rest.CopyConfig(conn.Config)
	config.ContentType = runtime.ContentTypeProtobuf
	core, err := coreclient.NewForConfigAndClient(config, conn.HTTP)
	if err != nil {
		return nil, fmt.Errorf("make a client for pods: %w", err)
	}
	// The operator's name is no part of it: a renamed operator, or another shard, must see what runs.
	ofApplication, err := labels.NewRequirement(kind.NameLabel, selection.Exists, nil)
	if err != nil {
		return nil, fmt.Errorf("select application pods: %w", err)
	}
	d := &Drivers{conn: conn, kind: kind, core: core.RESTClient(), sightings: sightings{of: map[ports.Key]sighting{}}}
	d.pods = kube.Watch(conn, kube.Source[*corev1.Pod]{
		Name:     "pods",
		List:     &corev1.PodList{},
		Selector: labels.NewSelector().Add(*ofApplication),
		Trim:     func(pod *corev1.Pod) { podfacts.TrimApplicationPod(pod, kind.NameLabel) },
		Group:    func(pod *corev1.Pod) string { return pod.Labels[kind.NameLabel] },
		Holds:    func(pod *corev1.Pod) bool { return slices.Contains(pod.Finalizers, wellknown.DriverFinalizer) },
		OnChange: d.wakeApplication,
	})
	return d, nil
}

func (d *Drivers) wakeApplication(change kube.Change[*corev1.Pod]) {
	namespace, name := change.Object.Namespace, change.Object.Labels[d.kind.NameLabel]
	d.sightings.note(ports.Key{Namespace: namespace, Name: name}, change, time.Now())
	switch {
	case change.Own:
	case podfacts.Role(change.Object) == quota.Driver:
		d.kind.Wake(namespace, name)
	default:
		d.kind.WakeSoon(namespace, name)
	}
}

// Pods implements [ports.Drivers].
func (d *Drivers) Pods(ctx context.Context, app ports.Resource, freshness ports.Freshness) (pods []lifecycle.Pod, err error) {
	var labelled []*corev1.Pod
	if freshness == ports.Live {
		labelled, err = d.livePods(ctx, app)
	} else {
		labelled, err = d.pods.Group(app.Key.Namespace, app.Key.Name)
	}
	// Nothing waits on the pods of a resource that is gone or dormant, and a cache that recovers wakes the name of each pod.
	if err != nil && freshness == ports.Cached && (app.UID == "" || d.kind.IsDormant(app.Key)) {
		err = nil
	}
	var redactor *redact.Redactor
	if len(labelled) > 0 { // An ended application has none, and its redactor is made on demand.
		redactor = redact.FromContext(ctx)
	}
	return podfacts.ApplicationPods(labelled, redactor), kubeerr.Wrap(err, "list the pods")
}

func (d *Drivers) livePods(ctx context.Context, app ports.Resource) ([]*corev1.Pod, error) {
	pods, err := kube.PodsLabelled(ctx, d.conn.Client, app.Key.Namespace, client.MatchingLabels{d.kind.NameLabel: app.Key.Name})
	if err != nil {
		return nil, err
	}
	// A driver whose labels were edited still runs, and must not get a successor.
	known := app.Status.Driver
	isKnown := func(pod *corev1.Pod) bool { return string(pod.UID) == known.UID }
	at := slices.IndexFunc(pods, isKnown)
	if at < 0 && known.Name != "" {
		driver := &corev1.Pod{}
		if err := d.conn.Client.Get(ctx, client.ObjectKey{Namespace: app.Key.Namespace, Name: known.Name}, driver); err != nil || !isKnown(driver) {
			return pods, client.IgnoreNotFound(err)
		}
		at, pods = len(pods), append(pods, driver)
	}
	if at >= 0 && podfacts.Role(pods[at]) != quota.Driver {
		metav1.SetMetaDataLabel(&pods[at].ObjectMeta, wellknown.LabelRole, quota.Driver)
	}
	return pods, nil
}

// DeletePods implements [ports.Drivers].
func (d *Drivers) DeletePods(ctx context.Context, app ports.Resource, pods []lifecycle.Pod, force bool) error {
	var deletes errgroup.Group
	deletes.SetLimit(parallelDeletes)
	for _, pod := range pods {
		deletes.Go(func() error { return d.deletePod(ctx, app, pod, force) })
	}
	return deletes.Wait()
}

func (d *Drivers) deletePod(ctx context.Context, app ports.Resource, pod lifecycle.Pod, force bool) error {
	// A driver that does not name its spec was launched by Spark's own rules, and may take named claims with it.
	if pod.Role == quota.Driver && pod.Metadata != nil && pod.Metadata.SpecDigest == "" && pod.Deletion == nil {
		driver, err := d.read(ctx, app, pod)
		if driver != nil {
			err = d.freeClaims(ctx, app, driver)
		}
		if err != nil {
			return err
		}
	}
	options := &metav1.DeleteOptions{
		Preconditions:     &metav1.Preconditions{UID: new(types.UID(pod.UID))},
		PropagationPolicy: new(metav1.DeletePropagationBackground),
	}
	if force {
		options.GracePeriodSeconds = new(int64(0))
	}
	response, err := d.core.Delete().Namespace(app.Key.Namespace).Resource("pods").Name(pod.Name).Body(options).Do(ctx).Get()
	if deleted, isPod := response.(*corev1.Pod); isPod && err == nil {
		d.record(deleted)
	}
	return kubeerr.Wrap(kubeerr.IgnoreGone(err), "delete pod %s", pod.Name)
}

// record takes the response to a write. Otherwise a reconcile that comes before the watch event would repeat the write.
func (d *Drivers) record(pod *corev1.Pod) {
	// Only a grace period or a finalizer keeps a pod that is deleted.
	if ptr.Deref(pod.DeletionGracePeriodSeconds, -1) == 0 && len(pod.Finalizers) == 0 {
		d.pods.Forget(pod)
	} else {
		d.pods.Record(pod)
	}
}

// read returns a pod whole and live, or nil if it is gone.
func (d *Drivers) read(ctx context.Context, app ports.Resource, pod lifecycle.Pod) (*corev1.Pod, error) {
	live := &corev1.Pod{}
	if err := d.conn.Client.Get(ctx, client.ObjectKey{Namespace: app.Key.Namespace, Name: pod.Name}, live); err != nil || string(live.UID) != pod.UID {
		return nil, kubeerr.Wrap(client.IgnoreNotFound(err), "read pod %s", pod.Name)
	}
	return live, nil
}
