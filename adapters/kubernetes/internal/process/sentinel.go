package process

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
)

const sentinelCounter = "sentinel.dummy.number"

// sentinels prove that changes still reach the workers: each round edits every
// sentinel, and the edit must come back as a reconcile before the next round.
type sentinels struct {
	conn *kube.Connection
	kind *kinds.Served

	mu      sync.Mutex
	tracked map[types.UID]*roundTrip
}

// roundTrip follows the edits of one sentinel.
type roundTrip struct {
	object kinds.Resource
	// edited and reconciled are generations.
	edited, reconciled int64
	editedAt           time.Time
	// missed is the generation that did not come back in time.
	missed int64
}

func newSentinels(conn *kube.Connection, kind *kinds.Served) *sentinels {
	s := &sentinels{conn: conn, kind: kind, tracked: map[types.UID]*roundTrip{}}
	kind.Observe(s.observe)
	return s
}

func (s *sentinels) run(ctx context.Context, settings *config.Live) {
	for sleep(ctx, time.Second) {
		s.round(ctx, settings.Current().Health.SentinelDelay)
	}
}

func (s *sentinels) is(object kinds.Resource) bool {
	return kinds.IsSentinel(object, object.Summary().State != "")
}

func (s *sentinels) observe(change kube.Change[kinds.Resource]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch uid := change.Object.GetUID(); {
	case change.Gone || !s.is(change.Object):
		delete(s.tracked, uid)
	case s.tracked[uid] == nil:
		s.tracked[uid] = &roundTrip{object: change.Object}
	default:
		s.tracked[uid].object = change.Object
	}
}

// intercept keeps sentinels from reconcile.
func (s *sentinels) intercept(reconcile kube.Reconcile) kube.Reconcile {
	return func(ctx context.Context, key client.ObjectKey) (time.Duration, error) {
		object, found, err := s.kind.Get(key.Namespace, key.Name)
		if err != nil || !found || !s.is(object) {
			return reconcile(ctx, key)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if trip := s.tracked[object.GetUID()]; trip != nil {
			trip.reconciled = object.GetGeneration()
		}
		return 0, nil
	}
}

func (s *sentinels) round(ctx context.Context, delay time.Duration) {
	s.mu.Lock()
	due := slices.DeleteFunc(slices.Collect(maps.Values(s.tracked)), func(trip *roundTrip) bool { return time.Since(trip.editedAt) < delay })
	s.mu.Unlock()
	for _, trip := range due {
		s.mu.Lock()
		object, previous := trip.object, trip.edited
		s.mu.Unlock()

		generation, err := s.edit(ctx, object, delay)
		if err != nil && ctx.Err() == nil {
			s.conn.Log.Warn("could not edit the sentinel", "kind", s.kind.Title(), "namespace", object.GetNamespace(), "name", object.GetName(), "error", err)
		}
		// A restart fixes neither an API server that refuses us nor missing permissions.
		if err != nil || s.watchFails(object.GetNamespace()) {
			previous, generation = 0, 0
		}

		s.mu.Lock()
		trip.missed, trip.edited, trip.editedAt = previous, generation, time.Now()
		s.mu.Unlock()
	}
}

func (s *sentinels) edit(ctx context.Context, object kinds.Resource, limit time.Duration) (generation int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var spec struct{ SparkConf map[string]string }
	_ = json.Unmarshal(object.EncodeSpec(), &spec)
	number, _ := strconv.Atoi(spec.SparkConf[sentinelCounter]) // Anything else counts as 0.
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q},"spec":{"sparkConf":{%q:"%d"}}}`, object.GetUID(), sentinelCounter, number+1)
	edited, err := s.kind.Patch(ctx, client.ObjectKeyFromObject(object), types.MergePatchType, patch)
	if err != nil {
		return 0, err
	}
	return edited.GetGeneration(), nil
}

func (s *sentinels) watchFails(namespace string) bool {
	return slices.ContainsFunc(s.conn.Informers.Watches(), func(w kube.WatchState) bool {
		return w.Err != nil && w.Kind == wellknown.Qualified(s.kind.Plural(), s.kind.Kind.Group) && (w.Namespace == namespace || w.Namespace == "")
	})
}

func (s *sentinels) check() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var problems []error
	for _, trip := range s.tracked {
		if trip.reconciled < trip.missed {
			problems = append(problems, fmt.Errorf("the edit of sentinel %s %s did not reach a worker in time", s.kind.Title(), client.ObjectKeyFromObject(trip.object)))
		}
	}
	return errors.Join(problems...)
}
