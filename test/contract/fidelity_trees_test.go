//go:build cluster

package contract

import (
	"math/rand/v2"

	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
)

// cohort takes its quota, limits and weight from the traits of a queue.
func cohort(name, parent string, cpus int64, traits ...trait) queues.Cohort {
	q := with(clusterQueue(name, parent, cpus), traits...)
	return queues.Cohort{Name: name, Parent: parent, ResourceGroups: q.ResourceGroups, Weight: q.Weight}
}

func weighs(weight float64) trait { return func(q *queues.ClusterQueue) { q.Weight = &weight } }

// tree has x and y in cohort left and z in cohort right, each with 4 CPUs, and w with none beside the two cohorts.
func tree(left queues.Cohort, traits ...trait) queues.Setup {
	setup := setupOf(with(clusterQueue("x", "left", 4), traits...), clusterQueue("y", "left", 4), with(clusterQueue("z", "right", 4), traits...), clusterQueue("w", "top", 0))
	setup.Cohorts = []queues.Cohort{left, {Name: "right", Parent: "top"}}
	return setup
}

var plainLeft = queues.Cohort{Name: "left", Parent: "top"}

var treeStories = []story{
	{"a cohort's own quota is lent across the tree", tree(cohort("left", "top", 2)), "+a z 15, +b z 14, +c x 2, -b"},
	{"limits on what a cohort borrows and lends", tree(cohort("left", "top", 0, limited)), "+a x 11, +b x 10, -b, +c z 7, +d z 6, +e y 6"},
	{"a borrower reclaims what its cohort has lent", tree(plainLeft, reclaimsAny), "+a w 6, +b w 6, +c x 6, -c"},
	{"a borrower is safe while its cohort keeps to its quota", tree(plainLeft, reclaimsAny), "+a w 6, +b x 6, +c z 4"},
	{"borrowing from a nearer cohort goes first", tree(plainLeft, strict), "+a w 12, +b z 7, +c x 7, -a"},
}

// borrowers has w, x and y with no quota, and z with 12 CPUs. Only x has the traits; y and z reclaim.
func borrowers(traits ...trait) queues.Setup {
	return setupOf(clusterQueue("w", "c", 0), with(clusterQueue("x", "c", 0), traits...),
		with(clusterQueue("y", "c", 0), reclaimsAny), with(clusterQueue("z", "c", 12), reclaimsAny))
}

// inLine has x and y with no quota and strict order, and z with 12 CPUs.
func inLine(weightOfX float64) queues.Setup {
	return setupOf(with(clusterQueue("x", "c", 0), strict, weighs(weightOfX)), with(clusterQueue("y", "c", 0), strict), clusterQueue("z", "c", 12))
}

// nested moves x into a cohort of its own.
func nested(setup queues.Setup, weight float64) queues.Setup {
	for i, q := range setup.ClusterQueues {
		if q.Name == "x" {
			setup.ClusterQueues[i].Cohort = "inner"
		}
	}
	setup.Cohorts = []queues.Cohort{{Name: "inner", Parent: "c", Weight: &weight}}
	return setup
}

var bothStrategies = []queues.Strategy{queues.LessThanOrEqualToFinalShare, queues.LessThanInitialShare}

var fairStories = []struct {
	strategies []queues.Strategy
	stories    []story
}{
	{bothStrategies, []story{
		{"the smaller share is admitted first", inLine(1), "+a x 4, +b z 8, +c x 6, +d y 6, -b"},
		{"a weight divides the share", inLine(3), "+a x 4, +b z 8, +d y 6, +c x 6, -b"},
		{"so does a cohort's", nested(inLine(1), 3), "+a x 4, +b z 8, +d y 6, +c x 6, -b"},
		{"a borrower displaces a larger one until they are even", borrowers(), "+a x 4, +b x 4, +c x 4, +d y 4, +e y 4"},
		{"the largest share gives the victim", borrowers(), "+a x 4, +b x 4, +c w 4, +d y 2"},
		{"a cohort's weight protects its queues", nested(borrowers(), 3), "+a x 4, +b x 4, +c w 4, +d y 2"},
		{"weight zero loses first", borrowers(weighs(0)), "+a x 2, +b w 10, +c z 2"},
		{"the second strategy takes what the first spares", borrowers(), "+a x 12, +b y 6"},
	}},
	{bothStrategies[:1], []story{
		{"no victim may end below the preemptor", borrowers(), "+a x 3, +b x 8, +c y 4, +d y 2"},
	}},
	{bothStrategies[1:], []story{
		{"the victim's size does not matter", borrowers(), "+a x 3, +b x 8, +c y 4"},
	}},
}

// randomTreeStory has x and y in a cohort, and z beside it.
func randomTreeStory(seed uint64) story {
	random := rand.New(rand.NewPCG(seed, 1))
	return withRandomSteps(random, seed, randomTree(random))
}

func randomTree(random *rand.Rand) queues.Setup {
	setup := setupOf(randomQueue(random, "x", "left"), randomQueue(random, "y", "left"), randomQueue(random, "z", "top"))
	for _, q := range setup.ClusterQueues {
		q.ResourceGroups[0][0].Nominal["cpu"] -= 3000 // three queues must run short as soon as two
	}
	setup.Cohorts = []queues.Cohort{cohort("left", "top", random.Int64N(3), either(random, limited)), cohort("top", "", 1+random.Int64N(3))}
	return setup
}

func randomFairStory(seed uint64) story {
	random := rand.New(rand.NewPCG(seed, 2))
	setup := randomTree(random)
	weight := func() *float64 { return new([]float64{0.5, 1, 1, 2}[random.IntN(4)]) }
	setup.FairSharing, setup.Cohorts[0].Weight = bothStrategies, weight()
	for i := range setup.ClusterQueues {
		setup.ClusterQueues[i].Weight = weight()
	}
	return withRandomSteps(random, seed, setup)
}
