package schedules

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube/kubeerr"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/schedule"
	"github.com/firesteel-operator/firesteel/ports"
)

// Runs implements [ports.Schedules].
func (s *Schedules) Runs(ctx context.Context, stored ports.Schedule, freshness ports.Freshness) (runs []schedule.Run, err error) {
	var apps []kinds.Resource
	switch {
	case len(stored.Key.Name) > validation.LabelValueMaxLength:
	case freshness == ports.Live:
		apps, err = s.runs.List(ctx, stored.Key.Namespace, labels.SelectorFromSet(labels.Set{s.runs.ScheduleLabel: stored.Key.Name}))
	default:
		apps, err = s.runs.Cache.Group(stored.Key.Namespace, stored.Key.Name)
	}
	if errors.Is(err, kube.ErrNotInstalled) {
		return nil, nil
	}
	if errors.Is(err, kube.ErrNotListed) {
		return nil, kubeerr.As(plan.ErrConflict, err, "list the runs")
	}
	for _, app := range apps {
		runs = append(runs, s.kind.DescribeRun(app, stored.UID))
	}
	return runs, kubeerr.Wrap(err, "list the runs")
}

// CreateRun implements [ports.Schedules].
func (s *Schedules) CreateRun(ctx context.Context, stored ports.Schedule, due time.Time) (schedule.Run, error) {
	cached, err := s.current(stored)
	if err != nil {
		return schedule.Run{}, err
	}
	run := s.kind.NewRun(cached, s.inspect(stored.Key, cached).policy.RunName(due), due, s.served)
	created, err := s.runs.Create(ctx, run)
	if apierrors.IsAlreadyExists(err) {
		return schedule.Run{}, kubeerr.As(plan.ErrRefused, err, "create the run %s", run.GetName())
	}
	if err != nil {
		return schedule.Run{}, kubeerr.WrapCreate(err, "create the run %s", run.GetName())
	}
	s.record(created)
	return s.kind.DescribeRun(created, stored.UID), nil
}

// record lets the next reconcile see a write. The watch will not repeat it, so the run is woken here.
func (s *Schedules) record(run kinds.Resource) {
	s.runs.Record(run)
	s.runs.Wake(run.GetNamespace(), run.GetName())
}

// ReleaseRun implements [ports.Schedules].
func (s *Schedules) ReleaseRun(ctx context.Context, stored ports.Schedule, run schedule.Run) error {
	// The UID, which cannot change, keeps the patch off a namesake.
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q,"annotations":{%q:null}}}`, run.UID, application.UnconfirmedAnnotation)
	released, err := s.runs.Patch(ctx, client.ObjectKey{Namespace: stored.Key.Namespace, Name: run.Name}, types.MergePatchType, patch)
	if err == nil {
		s.record(released)
	}
	return kubeerr.Wrap(client.IgnoreNotFound(err), "let the run %s start", run.Name)
}

// DeleteRun implements [ports.Schedules].
func (s *Schedules) DeleteRun(ctx context.Context, stored ports.Schedule, run schedule.Run) error {
	same := client.Preconditions{UID: new(types.UID(run.UID))}
	if run.Unconfirmed || !run.EndedAt.IsZero() {
		same.ResourceVersion = &run.Version
	}
	err := s.conn.Client.Delete(ctx, s.stub(stored, run), same, client.PropagationPolicy(metav1.DeletePropagationBackground))
	return kubeerr.Wrap(kubeerr.IgnoreGone(err), "delete the run %s", run.Name)
}
