//go:build cluster

package contract

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
)

// A story is a set of queues and what happens in them. Its steps are separated by commas:
// "+NAME QUEUE CPUS [CLASS|partial]" submits a job, "-NAME" ends it, and "-" ends the oldest that is admitted.
type story struct {
	name  string
	setup queues.Setup
	steps string
}

type trait func(*queues.ClusterQueue)

func with(q queues.ClusterQueue, traits ...trait) queues.ClusterQueue {
	for _, apply := range traits {
		apply(&q)
	}
	return q
}

func strict(q *queues.ClusterQueue)        { q.StrictFIFO = true }
func preemptsLower(q *queues.ClusterQueue) { q.Preemption.WithinClusterQueue = queues.LowerPriority }
func preemptsNewer(q *queues.ClusterQueue) {
	q.Preemption.WithinClusterQueue = queues.LowerOrNewerEqualPriority
}
func reclaimsAny(q *queues.ClusterQueue)     { q.Preemption.ReclaimWithinCohort = queues.Any }
func reclaimsLower(q *queues.ClusterQueue)   { q.Preemption.ReclaimWithinCohort = queues.LowerPriority }
func borrowsByForce(q *queues.ClusterQueue)  { q.Preemption.BorrowWithinCohort = true }
func avoidsBorrowing(q *queues.ClusterQueue) { q.AvoidBorrowing = true }
func preemptsEarly(q *queues.ClusterQueue)   { q.PreemptEarly = true }
func limited(q *queues.ClusterQueue) {
	q.ResourceGroups[0][0].BorrowingLimit, q.ResourceGroups[0][0].LendingLimit = map[string]int64{"cpu": 2000}, map[string]int64{"cpu": 2000}
}

func setupOf(all ...queues.ClusterQueue) queues.Setup { return queues.Setup{ClusterQueues: all} }

func alone(cpus int64, traits ...trait) queues.Setup {
	return setupOf(with(clusterQueue("x", "", cpus), traits...))
}

// pair is a cohort of x, which has the traits, and y.
func pair(cpus int64, traits ...trait) queues.Setup {
	return setupOf(with(clusterQueue("x", "c", cpus), traits...), clusterQueue("y", "c", cpus))
}

// In these stories no outcome hangs on a race between Kueue's controllers.
var stories = []story{
	{"best effort lets a small job pass", alone(6), "+a x 4, +b x 4, +c x 2, +d x 4, -a, -b"},
	{"strict order blocks it", alone(6, strict), "+a x 4, +b x 4, +c x 2, -a"},
	{"priority orders the queue", alone(4, strict), "+a x 4, +b x 4, +c x 4 raised, +d x 4 urgent, -a, -d"},
	{"the newest of the lowest is preempted", alone(6, preemptsLower), "+a x 2, +b x 2, +c x 2 raised, +d x 2 urgent, -c"},
	{"a needless victim is spared", alone(6, preemptsLower), "+a x 4, +b x 2, +c x 4 urgent, -c"},
	{"a large job displaces several", alone(6, preemptsLower), "+a x 3, +b x 3 raised, +c x 6 urgent, -c"},
	{"an older job displaces a newer equal", alone(6, preemptsNewer), "+a x 3, +b x 5, +c x 3, -a"},
	{"borrowing without reclaim", pair(4), "+a y 7, +b x 3, +c x 9, -a"},
	{"limits on borrowing and lending", pair(4, limited), "+a y 7, +b y 6, +c x 2, -b, +d x 5, +e x 4"},
	{"borrowed quota is reclaimed", pair(4, reclaimsAny), "+a y 4 urgent, +b y 4 urgent, +c x 3, -c"},
	{"reclaim spares a higher priority", pair(4, reclaimsLower), "+a y 8 raised, +b x 2, +c x 3 urgent"},
	{"a borrower displaces a lower borrower", pair(4, reclaimsLower, borrowsByForce), "+a y 6, +b x 6 urgent, -b"},
	{"flavors fill in order before any preemption", setupOf(with(clusterQueue("x", "", 3, 3), preemptsLower)), "+a x 3, +b x 3 raised, +c x 3 urgent, -b"},
	{"early preemption keeps to the first flavor", setupOf(with(clusterQueue("x", "", 3, 3), preemptsLower, preemptsEarly)), "+a x 3, +b x 3 urgent"},
	{"the next flavor is preferred to borrowing", setupOf(with(clusterQueue("x", "c", 2, 4), avoidsBorrowing), clusterQueue("y", "c", 4, 0)), "+a x 4, +b x 4"},
	{"reclaiming in the next flavor is preferred to preempting its own", setupOf(with(clusterQueue("x", "c", 3, 3), preemptsLower, reclaimsAny), clusterQueue("y", "c", 0, 0)), "+a x 3, +b y 3, +c x 3 urgent"},
	{"a strict head may take what a victim frees", setupOf(with(clusterQueue("x", "c", 4), preemptsLower), with(clusterQueue("y", "c", 4), strict)), "+a x 8, +b y 5 urgent, +c x 5 raised"},
	{"partial admission", alone(8), "+a x 3, +b x 9 partial, +c x 9 partial, -a"},
}

func randomStory(seed uint64) story {
	random := rand.New(rand.NewPCG(seed, 0))
	return withRandomSteps(random, seed, setupOf(randomQueue(random, "x", "c"), randomQueue(random, "y", "c")))
}

func either(random *rand.Rand, traits ...trait) trait {
	return append(traits, func(*queues.ClusterQueue) {})[random.IntN(len(traits)+1)]
}

func randomQueue(random *rand.Rand, name, cohort string) queues.ClusterQueue {
	q := clusterQueue(name, cohort, 4+random.Int64N(5))
	return with(q, either(random, strict), either(random, preemptsLower, preemptsLower), either(random, reclaimsAny, reclaimsLower))
}

func withRandomSteps(random *rand.Rand, seed uint64, setup queues.Setup) story {
	var steps []string
	for i := range 16 {
		if i > 3 && random.IntN(5) < 2 {
			steps = append(steps, "-")
		} else {
			queue := setup.ClusterQueues[random.IntN(len(setup.ClusterQueues))].Name
			steps = append(steps, fmt.Sprintf("+j%d %s %d %s", i, queue, 2+random.IntN(5), []string{"", "raised", Urgent}[random.IntN(3)]))
		}
	}
	return story{fmt.Sprint("seed ", seed), setup, strings.Join(steps, ",")}
}
