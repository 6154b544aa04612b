package drivers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube/kubeerr"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube/podfacts"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube/podspec"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/internal/podsecurity"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

var (
	errEdited     = fmt.Errorf("%w: the application has changed since it was read", plan.ErrConflict)
	errNoDefaults = fmt.Errorf("%w: the application's defaults can no longer be used", plan.ErrConflict)
	errRestricted = errors.New("the namespace admits only restricted pods")
)

// launch creates the objects of one attempt.
type launch struct {
	*render.Attempt

	client client.Client
	kind   *kinds.Kind
	app    ports.Resource
	id     int64
	// driver is empty until the pod is known to exist.
	driver types.UID
}

// Launch implements [ports.Drivers].
func (d *Drivers) Launch(ctx context.Context, resource ports.Resource) (lifecycle.Driver, error) {
	job, inheritance, err := d.job(resource)
	if err != nil {
		return lifecycle.Driver{}, err
	}
	// The quota was reserved for the pods of these defaults.
	if job.Generation != resource.Generation || inheritance != resource.Status.Inherited.Digest {
		return lifecycle.Driver{}, errEdited
	}
	options := d.kind.Options.Options
	var certain bool
	if options.Security, certain, err = podsecurity.Read(ctx, d.conn.Client, job.Namespace); err != nil {
		return lifecycle.Driver{}, err
	}
	driver, err := d.launch(ctx, job, resource, options, !certain)
	if !options.Security.Restricted && (podsecurity.Refused(err) || errors.Is(err, errRestricted)) {
		options.Security.Restricted = true
		return d.launch(ctx, job, resource, options, false)
	}
	return driver, err
}

// launch makes one try. In doubt about the namespace, it lets the driver's refusal tell.
func (d *Drivers) launch(ctx context.Context, job *render.Job, resource ports.Resource, options render.Options, inDoubt bool) (lifecycle.Driver, error) {
	l, err := d.prepare(job, resource, options)
	if err != nil {
		return lifecycle.Driver{}, kubeerr.As(plan.ErrRejected, err, "render the spec")
	}
	// A driver that its template has hardened would pass, and its executors would not.
	if pod := &l.Driver.Spec; inDoubt && podspec.AsksForNonRoot(pod, &pod.Containers[len(pod.Containers)-1]) {
		restricted, err := podsecurity.Probe(ctx, l.client, job.Namespace, pod)
		if restricted {
			err = errRestricted
		}
		if err != nil {
			return lifecycle.Driver{}, err
		}
	}

	controllerutil.AddFinalizer(l.Driver, wellknown.DriverFinalizer)
	if marker := resource.Status.Launch; marker != nil {
		metav1.SetMetaDataAnnotation(&l.Driver.ObjectMeta, wellknown.AnnotationSpecDigest, marker.SpecDigest)
	}

	if err := l.ensureClaims(ctx); err != nil {
		return lifecycle.Driver{}, err
	}
	before, err := l.ensureBefore(ctx)
	var pod *metav1.PartialObjectMetadata
	if err == nil {
		pod, err = l.ensure(ctx, l.Driver)
	}
	if err != nil {
		return lifecycle.Driver{}, err
	}
	driver := lifecycle.Driver{Name: pod.Name, UID: string(pod.UID)}
	// The server has filled in only a pod that was created just now. An earlier try's may have been rendered otherwise.
	if l.Driver.UID == "" {
		return driver, d.FinishLaunch(ctx, resource, driver)
	}
	l.driver = pod.UID
	d.pods.Record(l.Driver)
	return driver, l.complete(ctx, before)
}

// FinishLaunch implements [ports.Drivers].
func (d *Drivers) FinishLaunch(ctx context.Context, resource ports.Resource, driver lifecycle.Driver) error {
	job, _, err := d.job(resource)
	if err != nil {
		return err
	}
	var pod corev1.Pod
	if err := d.conn.Client.Get(ctx, client.ObjectKey{Namespace: resource.Key.Namespace, Name: driver.Name}, &pod); err != nil {
		return kubeerr.Wrap(err, "read pod %s", driver.Name)
	}
	// What Kubeflow's operator launched has objects of other names, which that has made.
	if job.Submission != nil && !metav1.HasAnnotation(pod.ObjectMeta, wellknown.AnnotationAttempt) {
		return nil
	}
	options := d.kind.Options.Options
	options.Launched = &pod
	l, problems := d.prepare(job, resource, options)
	// After such an edit nobody knows what the driver needs. If it lacks
	// something, it does not start, and its timeout says so.
	if problems != nil || l.DriverName != driver.Name {
		return nil //nolint:nilerr // The problems are those of the next attempt.
	}
	l.driver = types.UID(driver.UID)
	if !metav1.HasAnnotation(pod.ObjectMeta, wellknown.AnnotationAttempt) {
		l.Before = nil // The Java operator made these before its pod, with no owner to know them by.
	}
	if err := l.ensureClaims(ctx); err != nil {
		return err
	}
	before, err := l.ensureBefore(ctx)
	if err != nil {
		return err
	}
	return l.complete(ctx, before)
}

// job returns the job with its defaults, and the key of those. With errNoDefaults it returns it without them.
func (d *Drivers) job(resource ports.Resource) (*render.Job, string, error) {
	app, found, err := d.kind.Get(resource.Key.Namespace, resource.Key.Name)
	if err != nil {
		return nil, "", kubeerr.Wrap(err, "read the application")
	}
	if !found || string(app.GetUID()) != resource.UID || kube.IsAbridged(app) {
		return nil, "", errEdited
	}
	// A driver that began without defaults, as under another operator, is finished without them.
	var inheritance kinds.Inheritance
	if resource.Status.Inherited.Digest != "" {
		inheritance = d.kind.Options.Inheritance(app)
	}
	heir, err := inheritance.Apply(app.(kinds.Application))
	if err != nil {
		err = errNoDefaults
	}
	return new(kinds.JobOf(heir, d.kind.Options)), inheritance.Key(), err
}

func (d *Drivers) prepare(job *render.Job, resource ports.Resource, options render.Options) (*launch, error) {
	var appID string
	if options.Launched != nil {
		appID = options.Launched.Labels[wellknown.LabelAppID]
	}
	id, placement := resource.Status.Attempt.ID, quota.Placement(nil)
	if marker := resource.Status.Launch; marker != nil {
		id, placement = marker.Attempt, marker.Placement
	}
	defer kinds.TakeTurn(len(job.Spec))()
	attempt, err := render.Launched(*job, id, appID, placement, options)
	return &launch{Attempt: attempt, client: d.conn.Client, kind: d.kind.Kind, app: resource, id: id}, err
}

// complete creates what the driver owns, and gives it what was made before it,
// so that everything goes when the driver does.
func (l *launch) complete(ctx context.Context, before []*metav1.PartialObjectMetadata) error {
	for _, object := range before {
		if err := l.handOver(ctx, object); err != nil {
			return err
		}
	}
	l.OwnBy(l.driver)
	_, err := l.ensureAll(ctx, l.After)
	return err
}

func (l *launch) handOver(ctx context.Context, object *metav1.PartialObjectMetadata) error {
	if podfacts.OwnedBy(object, l.driver) {
		return nil
	}
	// The UID, which cannot change, keeps the patch off a namesake.
	patch, err := json.Marshal(metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{UID: object.UID, OwnerReferences: l.DriverReference(l.driver)}})
	if err == nil {
		err = l.client.Patch(ctx, object, client.RawPatch(types.MergePatchType, patch))
	}
	return kubeerr.Wrap(err, "give %s %s to the driver", object.Kind, object.Name)
}
