package setup

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/findings"
)

func (b *builder) clusterQueue(doc manifest.Document) {
	spec, ok := decodeSpec[clusterQueueSpec](b, doc)
	if !ok {
		return
	}
	if selector := spec.NamespaceSelector; selector == nil {
		b.found.Warn("%s: is missing, so Kueue would admit nothing; the model admits from every namespace", findings.At(doc, "spec.namespaceSelector"))
	} else if len(selector.MatchLabels)+len(selector.MatchExpressions) > 0 {
		b.ignore(doc, "spec.namespaceSelector")
	}
	choice := func(path, value string, choices ...string) string {
		return b.found.OneOf(doc, "spec."+path, value, choices...)
	}
	victims := func(path, value string, choices ...string) queues.Victims {
		if choice(path, value, choices...) == "Never" {
			return queues.Never
		}
		return queues.Victims(value)
	}
	fungibility, preemption := spec.FlavorFungibility, spec.Preemption
	choice("flavorFungibility.whenCanPreempt", fungibility.WhenCanPreempt, "MayStopSearch", "TryNextFlavor", "Preempt")
	b.Queues.ClusterQueues = append(b.Queues.ClusterQueues, queues.ClusterQueue{
		Name:           doc.Name,
		Cohort:         cmp.Or(spec.CohortName, spec.Cohort),
		Weight:         b.weight(doc, spec.FairSharing),
		StrictFIFO:     choice("queueingStrategy", spec.QueueingStrategy, "StrictFIFO", "BestEffortFIFO") == "StrictFIFO",
		Held:           b.stopped(doc, spec.StopPolicy),
		ResourceGroups: b.resourceGroups(doc, spec.ResourceGroups),
		AvoidBorrowing: choice("flavorFungibility.whenCanBorrow", fungibility.WhenCanBorrow, "MayStopSearch", "TryNextFlavor", "Borrow") == "TryNextFlavor",
		PreemptEarly:   fungibility.WhenCanPreempt == "MayStopSearch" || fungibility.WhenCanPreempt == "Preempt",
		Preemption: queues.Preemption{
			WithinClusterQueue:   victims("preemption.withinClusterQueue", preemption.WithinClusterQueue, "Never", "LowerPriority", "LowerOrNewerEqualPriority"),
			ReclaimWithinCohort:  victims("preemption.reclaimWithinCohort", preemption.ReclaimWithinCohort, "Never", "LowerPriority", "Any"),
			BorrowWithinCohort:   choice("preemption.borrowWithinCohort.policy", preemption.BorrowWithinCohort.Policy, "Never", "LowerPriority") == "LowerPriority",
			MaxPriorityThreshold: preemption.BorrowWithinCohort.MaxPriorityThreshold,
		},
	})
}

func (b *builder) stopped(doc manifest.Document, policy string) bool {
	return strings.HasPrefix(b.found.OneOf(doc, "spec.stopPolicy", policy, "None", "Hold", "HoldAndDrain"), "Hold")
}

func (b *builder) resourceGroups(doc manifest.Document, written []resourceGroup) []queues.ResourceGroup {
	groups := make([]queues.ResourceGroup, len(written))
	var seen []string
	for g, group := range written {
		for _, name := range group.CoveredResources {
			if slices.Contains(seen, name) {
				b.found.Refuse("%s: covers %s a second time; name it once", findings.At(doc, fmt.Sprintf("spec.resourceGroups[%d].coveredResources", g)), name)
			}
			seen = append(seen, name)
		}
		for f, flavor := range group.Flavors {
			path := fmt.Sprintf("spec.resourceGroups[%d].flavors[%d]", g, f)
			if slices.Contains(seen, "flavor "+flavor.Name) {
				b.found.Refuse("%s: lists flavor %s a second time; name it once", findings.At(doc, path), flavor.Name)
			}
			seen = append(seen, "flavor "+flavor.Name)
			if _, known := b.flavors[flavor.Name]; !known {
				b.found.Warn("%s: ResourceFlavor %s is not in the input; the model takes it to have no labels or taints", findings.At(doc, path), flavor.Name)
			}
			quota := queues.FlavorQuota{Flavor: flavor.Name, Nominal: map[string]int64{}, BorrowingLimit: map[string]int64{}, LendingLimit: map[string]int64{}}
			for r, each := range flavor.Resources {
				at := fmt.Sprintf("%s.resources[%d].", path, r)
				b.amount(doc, at+"nominalQuota", each.Name, each.NominalQuota, quota.Nominal)
				b.amount(doc, at+"borrowingLimit", each.Name, each.BorrowingLimit, quota.BorrowingLimit)
				b.amount(doc, at+"lendingLimit", each.Name, each.LendingLimit, quota.LendingLimit)
			}
			if !slices.Equal(slices.Sorted(maps.Keys(quota.Nominal)), slices.Sorted(slices.Values(group.CoveredResources))) {
				b.found.Refuse("%s: must give a nominalQuota for exactly the coveredResources, %v", findings.At(doc, path+".resources"), group.CoveredResources)
			}
			groups[g] = append(groups[g], quota)
		}
	}
	return groups
}

func (b *builder) amount(doc manifest.Document, path, name string, q *quantity, into map[string]int64) {
	if q == nil {
		return
	}
	if into[name] = q.Value(); name == "cpu" {
		into[name] = q.MilliValue()
	}
	if !q.valid {
		b.found.Refuse("%s: %q must be a quantity from 0 to 8Pi, such as 16, 500m or 64Gi", findings.At(doc, path), doc.Written(path))
	}
}
