package planner

import (
	"cmp"
	"slices"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/result"
)

// estimate guesses the least point for one queue, and the waits there. It only tells the search where to
// begin, so it can be rough and quick: it packs the admissions of the run without limits into a quota.
func (l *lab) estimate(peaks point) (guess point, figures []result.Seconds) {
	p := l.newPacking()
	guess = peaks
	met := func(at point) bool {
		if l.ctx.Err() != nil {
			return false
		}
		found, met := measure(l.goals, p.waits(l.amounts(at)))
		if met {
			guess, figures = at, found
		}
		return met
	}
	met(peaks)
	// Near the limit a miss can be chance, so look some way past the first, and go on from what holds there.
	looks := int64(max(4, min(32, 100_000/len(p.jobs))))
	for _, i := range l.indexes() {
		for stride := max(1, guess[i]/8); ; {
			b := bracket{misses: -1, holds: guess[i], stride: stride, step: stepAt(guess[i])}
			for !b.closed() {
				b = b.after(met(guess.with(i, b.probe())))
			}
			stride = max(1, b.holds/100)
			for units := b.misses - stride; units >= max(0, b.misses-looks*stride); units -= stride {
				met(guess.with(i, units))
			}
			if guess[i] == b.holds {
				break
			}
		}
	}
	return guess, figures
}

// backfillDepth is how far down the line a packing looks for a job that fits.
const backfillDepth = 256

// A packing serves one queue by priority and age.
type packing struct {
	jobs             []parcel
	strict, preempts bool
	// lent is what the queue can borrow of each cell.
	lent             []int64
	stopDelay, until result.Seconds

	// cleared is when the last victims have gone.
	now, cleared result.Seconds
	free         []int64
	// line is in the order of service. The others are in the order of their next change.
	line, running, pausing []*parcel
	// held is what the running jobs of each priority have.
	held    map[int32][]int64
	tickets int
}

// A parcel is a job as a packing sees it.
type parcel struct {
	priority int32
	needs    []int64
	arrival  result.Seconds
	// admissions are those to come. The time between two of them is a backoff.
	admissions []result.Span
	// ticket orders the line, and turn the admissions.
	ticket, turn     int
	since, next, sum result.Seconds
}

func (l *lab) newPacking() *packing {
	load := l.request.Workload
	p := &packing{stopDelay: result.Seconds(load.StopDelay), until: cmp.Or(result.Seconds(load.Until), result.Seconds(memory.Forever/2))}
	for _, c := range l.cells {
		q := l.clusterQueue(c.ClusterQueue)
		p.strict, p.preempts, p.lent = q.StrictFIFO, q.Preemption.WithinClusterQueue != queues.Never, append(p.lent, l.lent(c))
	}
	for i, job := range l.unlimited.Jobs {
		admissions := slices.DeleteFunc(slices.Clone(job.Spans), func(s result.Span) bool { return s.Phase == result.Queued })
		if len(admissions) > 0 && job.Outcome == result.Running {
			admissions[len(admissions)-1].To = result.Seconds(memory.Forever)
		}
		needs := l.pointOf(func(c int) int64 { return l.requests[i].amounts[l.cells[c]] })
		p.jobs = append(p.jobs, parcel{priority: l.requests[i].priority, needs: needs, arrival: job.Arrival, admissions: admissions})
	}
	return p
}

// lent is what the cohorts and the idle queues of a cell's tree offer it.
func (s *space) lent(c cell) (total int64) {
	all := &s.setup.Queues
	root := func(cohort string) string {
		for all.Cohort(cohort).Parent != "" {
			cohort = all.Cohort(cohort).Parent
		}
		return cohort
	}
	tree := root(s.clusterQueue(c.ClusterQueue).Cohort)
	offer := func(cohort string, groups []queues.ResourceGroup) {
		for _, flavor := range slices.Concat(groups...) {
			if tree != "" && root(cohort) == tree && flavor.Flavor == c.Flavor {
				total += limited(flavor.Nominal[c.Resource], flavor.LendingLimit, c.Resource)
			}
		}
	}
	for _, cohort := range all.Cohorts {
		offer(cohort.Name, cohort.ResourceGroups)
	}
	for _, q := range all.ClusterQueues {
		if q.Name != c.ClusterQueue {
			offer(q.Cohort, q.ResourceGroups)
		}
	}
	return limited(total, s.quotaOf(c).BorrowingLimit, c.Resource)
}

func limited(amount int64, limits map[string]int64, resource string) int64 {
	if limit, set := limits[resource]; set {
		return min(amount, limit)
	}
	return amount
}

// waits packs the jobs into the amounts. It works on a copy of the packing.
func (p packing) waits(amounts []int64) []result.Seconds {
	p.free, p.held = slices.Clone(amounts), map[int32][]int64{}
	add(p.free, p.lent, +1)
	jobs := slices.Clone(p.jobs)
	for i := range jobs {
		if job := &jobs[i]; len(job.admissions) > 0 {
			p.advance(job.arrival)
			p.enqueue(job)
			p.serve()
		} else {
			job.sum = noWait
		}
	}
	p.advance(p.until)
	for _, job := range p.line {
		job.sum = result.Endless
	}
	waits := make([]result.Seconds, len(jobs))
	for i := range jobs {
		waits[i] = jobs[i].sum
	}
	return waits
}

// advance ends the admissions and the backoffs that are due by a time.
func (p *packing) advance(to result.Seconds) {
	for {
		ends, returns := first(p.running), first(p.pausing)
		if p.now = min(ends, returns, to); min(ends, returns) > to {
			return
		}
		for first(p.running) == p.now {
			job, done := p.running[0], p.running[0].admissions[0]
			p.running, job.admissions = p.running[1:], job.admissions[1:]
			if p.hold(job, -1); len(job.admissions) > 0 {
				p.pausing = schedule(p.pausing, job, p.now+job.admissions[0].From-done.To)
			}
		}
		for ; first(p.pausing) == p.now; p.pausing = p.pausing[1:] {
			p.enqueue(p.pausing[0])
		}
		p.serve()
	}
}

func first(jobs []*parcel) result.Seconds {
	if len(jobs) == 0 {
		return result.Endless
	}
	return jobs[0].next
}

func schedule(jobs []*parcel, job *parcel, next result.Seconds) []*parcel {
	job.next = next
	return insert(jobs, job, func(a, b *parcel) int { return cmp.Compare(a.next, b.next) })
}

func insert(jobs []*parcel, job *parcel, order func(a, b *parcel) int) []*parcel {
	at, _ := slices.BinarySearchFunc(jobs, job, order)
	return slices.Insert(jobs, at, job)
}

func (p *packing) enqueue(job *parcel) {
	p.tickets++
	job.ticket = p.tickets
	p.requeue(job)
}

func (p *packing) requeue(job *parcel) {
	job.since = p.now
	p.line = insert(p.line, job, func(a, b *parcel) int { return cmp.Or(cmp.Compare(b.priority, a.priority), a.ticket-b.ticket) })
}

func (p *packing) serve() {
	var reach []int64
	for i := 0; i < min(len(p.line), backfillDepth); {
		job := p.line[i]
		if reach == nil || i > 0 && p.line[i-1].priority != job.priority {
			reach = p.reach(job.priority)
		}
		if !fits(job.needs, reach) {
			if i++; p.strict {
				return
			}
			continue
		}
		copy(p.line[1:], p.line[:i]) // The front is the short side.
		p.line, reach = p.line[1:], nil
		if !fits(job.needs, p.free) {
			p.preempt(job)
			p.cleared = p.now + p.stopDelay
		}
		start := max(p.now, p.cleared)
		p.hold(job, +1)
		p.tickets++
		job.turn, job.sum = p.tickets, job.sum+max(0, start-job.since)
		p.running = schedule(p.running, job, start+job.admissions[0].To-job.admissions[0].From)
	}
}

// reach is what a job of a priority can get.
func (p *packing) reach(priority int32) []int64 {
	if !p.preempts {
		return p.free
	}
	reach := slices.Clone(p.free)
	for level, held := range p.held {
		if level < priority {
			add(reach, held, +1)
		}
	}
	return reach
}

// preempt takes the lowest and latest jobs until there is room, and spares those that it can.
func (p *packing) preempt(job *parcel) {
	victims := slices.SortedFunc(slices.Values(p.running), func(a, b *parcel) int { return cmp.Or(cmp.Compare(a.priority, b.priority), b.turn-a.turn) })
	taken := 0
	for ; !fits(job.needs, p.free); taken++ {
		p.hold(victims[taken], -1)
	}
	for _, victim := range slices.Backward(victims[:taken]) {
		if p.hold(victim, +1); !fits(job.needs, p.free) {
			p.hold(victim, -1)
			p.running = slices.DeleteFunc(p.running, func(other *parcel) bool { return other == victim })
			p.requeue(victim)
		}
	}
}

func (p *packing) hold(job *parcel, sign int64) {
	if p.held[job.priority] == nil {
		p.held[job.priority] = make([]int64, len(job.needs))
	}
	add(p.held[job.priority], job.needs, sign)
	add(p.free, job.needs, -sign)
}

func add(sums, amounts []int64, sign int64) {
	for i, amount := range amounts {
		sums[i] += sign * amount
	}
}

func fits(needs, room []int64) bool {
	for i, need := range needs {
		if need > room[i] {
			return false
		}
	}
	return true
}
