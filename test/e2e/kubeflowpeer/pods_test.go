//go:build kubeflowpeer && cluster

package kubeflowpeer_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBothOperatorsMakeTheSamePods(t *testing.T) {
	c := compareWith(t, podAllowances)
	for _, given := range allInputs(t) {
		name := given.Manifest.GetName()
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			theirs, ours := fromKubeflow(t, given, observeLaunch), observeLaunch(t, firesteel(t), given)
			spec := facts{"profile": given.Profile.Name}
			spec.add("spec", "", given.Manifest.Object["spec"])
			if theirs.Refusal != "" || ours.Refusal != "" {
				assert.False(t, strings.HasPrefix(name, "random-") || strings.HasPrefix(name, "spark-"), "only an edge may be refused")
				c.assertAlike(t, name, spec, facts{"outcome": theirs.outcome()}, facts{"outcome": ours.outcome()})
			} else {
				c.assertAlike(t, name, spec, theirs.facts(t), ours.facts(t))
			}
			if t.Failed() {
				t.Logf("Kubeflow refuses: %.600q\nFiresteel refuses: %q\n%s", theirs.Refusal+theirs.NoExecutor, ours.Refusal+ours.NoExecutor, encode(t, given.Manifest))
			}
		})
	}
}

func (l launch) outcome() string {
	if l.Refusal != "" {
		return "refused"
	}
	return "launched"
}
