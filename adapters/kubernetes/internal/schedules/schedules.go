// Package schedules implements the Schedules port on the API server.
package schedules

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube/kubeerr"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
	"github.com/firesteel-operator/firesteel/adapters/internal/scheduled"
	"github.com/firesteel-operator/firesteel/domain/schedule"
	"github.com/firesteel-operator/firesteel/ports"
)

// Schedules implements [ports.Schedules] and [ports.Redactor].
type Schedules struct {
	*kube.Resources[scheduled.Schedule]

	kind       *scheduled.Kind
	conn       *kube.Connection
	runs       *kinds.Served
	served     labels.Selector
	secretKeys *regexp.Regexp
	// inspected maps a ports.Key to its *inspection, so that a reconcile of an unchanged schedule renders nothing.
	inspected sync.Map
}

type inspection struct {
	// of identifies all that it follows from.
	of       string
	policy   schedule.Policy
	redactor *redact.Redactor
}

var _ ports.Schedules = (*Schedules)(nil)

// New must be called before the informers start. It is given the kind of the runs as that is served.
func New(conn *kube.Connection, kind *scheduled.Kind, runs *kinds.Served, live *config.Live) (_ *Schedules, err error) {
	s := &Schedules{kind: kind, conn: conn, runs: runs, secretKeys: live.Current().Logging.Redaction}
	s.Resources, s.served, err = kinds.ServeShard(conn, kube.Source[scheduled.Schedule]{
		Name: kind.Plural(), Kind: kind.GroupVersionKind, New: kind.New, Optional: true,
		Trim: func(stored scheduled.Schedule) { stored.SetAnnotations(nil) },
	}, live, func(scheduled.Schedule) kube.Urgency { return kube.Waiting })
	if err != nil {
		return nil, err
	}
	runs.Observe(func(change kube.Change[kinds.Resource]) {
		for _, run := range []kinds.Resource{change.Old, change.Object} {
			if run != nil && run.GetLabels()[runs.ScheduleLabel] != "" {
				s.Wake(run.GetNamespace(), run.GetLabels()[runs.ScheduleLabel])
			}
		}
	})
	return s, nil
}

// Get implements [ports.Schedules].
func (s *Schedules) Get(_ context.Context, key ports.Key) (ports.Schedule, schedule.Policy, bool, error) {
	stored, found, err := s.Resources.Get(key.Namespace, key.Name)
	if !found {
		s.inspected.Delete(key)
		// Each schedule is reconciled as it arrives.
		if errors.Is(err, kube.ErrNotWatched) || errors.Is(err, kube.ErrNotListed) || errors.Is(err, kube.ErrNotInstalled) {
			err = nil
		}
		return ports.Schedule{}, schedule.Policy{}, false, kubeerr.Wrap(err, "look in the cache")
	}
	policy := s.inspect(key, stored).policy
	policy.Unserved = stored.GetDeletionTimestamp() != nil || s.conn.Informers.Draining(key.Namespace)
	if _, _, err := s.runs.Get(key.Namespace, ""); errors.Is(err, kube.ErrNotInstalled) {
		policy.Invalid = "It can create no run, because the CRD " + s.runs.Plural() + "." + s.kind.Runs.Group + " is not installed: apply that."
	}
	return ports.Schedule{Key: key, UID: string(stored.GetUID()), Version: stored.GetResourceVersion(), Status: stored.ReadStatus()}, policy, true, nil
}

func (s *Schedules) inspect(key ports.Key, stored scheduled.Schedule) *inspection {
	inheritance := s.runs.Options.Inheritance(s.kind.SampleRun(stored, s.served))
	of := fmt.Sprint(stored.GetUID(), stored.GetGeneration(), stored.GetLabels(), inheritance.Key())
	if last, found := s.inspected.Load(key); found && last.(*inspection).of == of {
		return last.(*inspection)
	}
	var report problem.Report
	next := &inspection{of: of, redactor: redact.New(s.secretKeys, append(inheritance.Secrets, scheduled.Secrets(stored, s.secretKeys)...)...)}
	next.policy, _ = s.kind.Inspect(stored, s.served, s.runs.Options, &report)
	next.policy.Invalid = next.redactor.Text(report.Problems.Error())
	if len(report.Warnings) > 0 {
		next.policy.Warnings = []string{next.redactor.Text(report.Warnings.Error())}
	}
	s.inspected.Store(key, next)
	return next
}

func (s *Schedules) redactor(key ports.Key) *redact.Redactor {
	if last, found := s.inspected.Load(key); found {
		return last.(*inspection).redactor
	}
	return redact.New(s.secretKeys)
}

// Redact implements [ports.Redactor].
func (s *Schedules) Redact(key ports.Key, text string) string { return s.redactor(key).Text(text) }

// Begin returns a context that carries the schedule's redactor.
func (s *Schedules) Begin(ctx context.Context, key ports.Key) (_ context.Context, end func(error)) {
	return redact.NewContext(ctx, func() *redact.Redactor { return s.redactor(key) }), func(error) {}
}

// Verify implements [ports.Schedules].
func (s *Schedules) Verify(ctx context.Context, stored ports.Schedule) error {
	live, err := s.Read(ctx, client.ObjectKey(stored.Key))
	if err == nil && live.GetResourceVersion() != stored.Version {
		return kinds.ErrChanged
	}
	return kubeerr.Wrap(err, "read %s", stored.Key)
}

// SaveStatus implements [ports.Schedules].
func (s *Schedules) SaveStatus(ctx context.Context, stored ports.Schedule, status schedule.Status) (string, error) {
	cached, err := s.current(stored)
	if err != nil {
		return "", err
	}
	written, err := s.Patch(ctx, client.ObjectKey(stored.Key), types.JSONPatchType, kube.StatusPatch(stored.Version, cached.EncodeStatus(status, s.served)), "status")
	if err != nil {
		return "", kubeerr.Wrap(err, "save the status")
	}
	s.Record(written)
	return written.GetResourceVersion(), nil
}

// current returns the cached object that stored was read from.
func (s *Schedules) current(stored ports.Schedule) (scheduled.Schedule, error) {
	cached, found, err := s.Resources.Get(stored.Key.Namespace, stored.Key.Name)
	if err != nil || !found || cached.GetResourceVersion() != stored.Version {
		return nil, kinds.ErrChanged
	}
	return cached, nil
}

func (s *Schedules) stub(stored ports.Schedule, run schedule.Run) *metav1.PartialObjectMetadata {
	stub := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: stored.Key.Namespace, Name: run.Name}}
	stub.SetGroupVersionKind(s.runs.GroupVersionKind)
	return stub
}
