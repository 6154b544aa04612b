package setup

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/findings"
)

func (b *builder) cohort(doc manifest.Document) {
	spec, ok := decodeSpec[cohortSpec](b, doc)
	if !ok {
		return
	}
	cohort := queues.Cohort{Name: doc.Name, Parent: spec.ParentName, ResourceGroups: b.resourceGroups(doc, spec.ResourceGroups), Weight: b.weight(doc, spec.FairSharing)}
	for g, group := range cohort.ResourceGroups {
		for f, flavor := range group {
			if cohort.Parent == "" && len(flavor.BorrowingLimit)+len(flavor.LendingLimit) > 0 {
				b.found.Refuse("%s: has a borrowingLimit or lendingLimit, which Kueue refuses in a Cohort with no parent; remove it, or set spec.parentName",
					findings.At(doc, fmt.Sprintf("spec.resourceGroups[%d].flavors[%d].resources", g, f)))
			}
		}
	}
	b.Queues.Cohorts = append(b.Queues.Cohorts, cohort)
}

// refuseCycles reports each cycle once, at the first of its cohorts.
func (b *builder) refuseCycles(docs []manifest.Document) {
	for _, doc := range docs {
		if cycle := b.Queues.Cycle(doc.Name); doc.Kind == "Cohort" && cycle != nil && slices.Min(cycle) == doc.Name {
			b.found.Refuse("%s: makes a cycle, %s, under which Kueue admits nothing; leave one of them without a parentName",
				findings.At(doc, "spec.parentName"), strings.Join(cycle, " > "))
		}
	}
}

// tinyWeight is the largest weight above zero that Kueue refuses.
var tinyWeight = resource.MustParse("1n")

func (b *builder) weight(doc manifest.Document, share fairShare) *float64 {
	const path = "spec.fairSharing.weight"
	switch weight := share.Weight; {
	case weight == nil:
		return nil
	case !weight.valid || weight.Sign() > 0 && weight.Cmp(tinyWeight) <= 0:
		b.found.Refuse("%s: %q must be 0, or a quantity above 1n such as 2 or 0.5", findings.At(doc, path), doc.Written(path))
	case len(b.Queues.FairSharing) == 0 && weight.CmpInt64(1) != 0:
		b.found.Warn("%s: has no effect, because no Configuration of Kueue in the input turns fairSharing on", findings.At(doc, path))
	}
	return new(share.Weight.AsFloat64Slow())
}

func (b *builder) fairSharing(doc manifest.Document, strategies []queues.Strategy) {
	both := []queues.Strategy{queues.LessThanOrEqualToFinalShare, queues.LessThanInitialShare}
	switch {
	case len(strategies) == 0 && strings.HasSuffix(doc.APIVersion, "v1beta1"):
		strategies = both
	case !slices.Equal(strategies, both) && (len(strategies) != 1 || !slices.Contains(both, strategies[0])):
		b.found.Refuse("%s: must list %s, %s, or both in that order", findings.At(doc, "fairSharing.preemptionStrategies"), both[0], both[1])
	}
	b.Queues.FairSharing = strategies
}
