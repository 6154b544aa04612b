package kubernetes

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/ports"
)

var now = time.Unix(1e9, 0)

// knowing gives each pass a redactor of these secrets.
func knowing(specs ...redact.Secrets) beginPass {
	return func(ctx context.Context, _ ports.Key) (context.Context, func(error)) {
		return redact.NewContext(ctx, func() *redact.Redactor { return redact.New(nil, specs...) }), func(error) {}
	}
}

func runPass(t *testing.T, reconcile reconciler) (time.Duration, error) {
	return passOf(reconcile, knowing(), clocktesting.NewFakePassiveClock(now), slog.New(slog.DiscardHandler))(t.Context(), client.ObjectKey{})
}

func TestAPassSaysWhenTheNextIsDue(t *testing.T) {
	for name, c := range map[string]struct {
		wakeAt       time.Time
		err, wantErr error
		wantAfter    time.Duration
	}{
		"settled":              {},
		"a deadline":           {wakeAt: now.Add(time.Hour), wantAfter: time.Hour},
		"a deadline just past": {wakeAt: now.Add(-time.Second), wantAfter: time.Millisecond},
		"a conflict":           {err: plan.ErrConflict, wantAfter: conflictPause},
		"a failure":            {wakeAt: now.Add(time.Minute), err: plan.ErrTransient, wantAfter: time.Minute, wantErr: plan.ErrTransient},
	} {
		after, err := runPass(t, func(context.Context, ports.Key) (time.Time, error) { return c.wakeAt, c.err })
		assert.Equal(t, c.wantAfter, after, name)
		assert.ErrorIs(t, err, c.wantErr, name)
	}
}

func TestAPanicFailsOnlyItsOwnPass(t *testing.T) {
	_, err := runPass(t, func(context.Context, ports.Key) (time.Time, error) { panic("a bug") })
	require.ErrorContains(t, err, "a bug")
}
