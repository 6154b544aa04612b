package planner

import (
	"fmt"
	"slices"

	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/result"
)

// A search lowers quota from a point that holds, and never leaves such points.
type search struct {
	*lab
	best *trial
	// tooLittle has, for each cell, the most units that were seen to miss when it was last lowered, or -1.
	tooLittle point
}

// descend starts from the peaks of the run without limits.
func (s *search) descend(today, peaks *trial) {
	s.tooLittle = s.pointOf(func(int) int64 { return -1 })
	if s.oneQueue() {
		s.fromEstimate(peaks.at)
	} else {
		s.fromPeaks(peaks.at)
	}
	s.settle()
	// Today's split between queues may be better than any that the search came by.
	if today.Holds && !s.proposed() && s.left() > 0 && slices.Compare(s.totals(today.at), s.totals(s.best.at)) < 0 && s.adopt(s.try(today.at)) {
		s.settle()
	}
}

// fromPeaks takes one resource after another. It first shrinks all queues alike, or the first of a cohort
// would be left with nothing and the last with everything.
func (s *search) fromPeaks(peaks point) {
	s.climb(peaks, peaks)
	for _, cells := range s.byResource() {
		from := s.best.at
		total := from.sum(cells)
		s.lower(bracket{misses: -1, holds: total, stride: total, step: max(1, total/100)}, s.left(), nil, func(units int64) point {
			p := slices.Clone(from)
			for _, i := range cells {
				p[i] = divideUp(from[i]*units, total)
			}
			return p
		})
		s.trim(cells, nil)
	}
}

// fromEstimate is for one queue, whose budget is too small to bisect two resources.
func (s *search) fromEstimate(peaks point) {
	guess, expected := s.estimate(peaks)
	missed := s.climb(guess, peaks)
	if missed == nil && slices.EqualFunc(s.best.Waits, expected, near) {
		s.tryAll(s.neighbours(s.indexes()))
		return
	}
	s.trim(s.indexes(), s.pointOf(func(i int) int64 {
		if missed != nil {
			return (s.best.at[i] - missed[i]) / 2
		}
		return s.best.at[i] / 64
	}))
}

func near(a, b result.Seconds) bool { return max(a, b)-min(a, b) <= max(a, b)/10 }

// climb finds a point that holds, in growing steps from a guess to the peaks and beyond. Peaks can be too
// little if a job holds its quota for no time at all. It returns the last point that missed, if any did.
func (s *search) climb(guess, peaks point) (missed point) {
	ladder := []point{guess}
	for _, part := range []int64{27, 9, 3, 1} {
		ladder = append(ladder, s.pointOf(func(i int) int64 { return guess[i] + divideUp(peaks[i]-guess[i], part) }))
	}
	for _, factor := range []int64{2, 16} {
		ladder = append(ladder, s.pointOf(func(i int) int64 { return min(noLimit, factor*(peaks[i]+1)) }))
	}
	for _, p := range append(ladder, s.pointOf(func(int) int64 { return noLimit })) {
		if s.adopt(s.try(p)) {
			break
		}
		missed = p
	}
	return missed
}

// settle lowers single cells until none can be. Lowering one can let another go lower that could not before.
func (s *search) settle() {
	for before := (*trial)(nil); before != s.best; {
		before = s.best
		s.trim(s.indexes(), nil)
	}
}

// trim lowers each of the cells by itself. It tries a stride first, if there are any, and else one step.
func (s *search) trim(cells []int, strides point) {
	for n, i := range cells {
		from := s.best.at
		b := bracket{misses: -1, holds: from[i], stride: stepAt(from[i]), step: stepAt(from[i])}
		if strides != nil {
			b.stride = max(b.stride, strides[i])
		}
		share := int(divideUp(int64(s.left()), int64(len(cells)-n)))
		b = s.lower(b, share, s.neighbours(cells[n+1:]), func(units int64) point { return from.with(i, units) })
		if b.misses >= 0 || s.tooLittle[i] >= b.holds {
			s.tooLittle[i] = b.misses
		}
	}
}

// stepAt is the least change worth a simulation. Among thousands of units, the effect of one is chance.
func stepAt(units int64) int64 { return max(1, units/1000) }

// neighbours returns the best point with one step less of each of the cells.
func (s *search) neighbours(cells []int) (points []point) {
	for _, i := range cells {
		if units := s.best.at[i]; units > 0 {
			points = append(points, s.best.at.with(i, units-stepAt(units)))
		}
	}
	return points
}

// lower narrows a bracket along a line of points, with at most so many new simulations.
// If the first point misses, the caller will ask for those in next.
func (s *search) lower(b bracket, simulations int, next []point, line func(units int64) point) bracket {
	for limit := s.spent + simulations; !b.closed(); next = nil {
		p := line(b.probe())
		if s.spent >= limit && s.known[fmt.Sprint(p)] == nil {
			break
		}
		for _, units := range b.outlook(s.workers) {
			next = append(next, line(units))
		}
		b = b.after(s.adopt(s.try(p, next...)))
	}
	return b
}

func (s *search) adopt(t *trial) (holds bool) {
	if t.Holds && t != s.best {
		if s.best != nil {
			s.best.run = nil
		}
		s.best = t
	}
	return t.Holds
}

// drawCurve tries the plan scaled down and up, as far as the budget goes.
func (s *search) drawCurve(peaks point) {
	var points []point
	for _, percent := range []int64{85, 115, 70, 135, 93, 107, 160, 60} {
		points = append(points, s.pointOf(func(i int) int64 { return min(max(peaks[i], s.best.at[i]), divideUp(s.best.at[i]*percent, 100)) }))
	}
	s.tryAll(points)
}

// unsettled says which cells the budget left short of their least.
func (s *search) unsettled() (notes []string) {
	for i, c := range s.cells {
		if units := s.best.at[i]; units-s.tooLittle[i] > stepAt(units) {
			notes = append(notes, fmt.Sprintf("The search stopped at its limit of %d simulations. The least %s in flavor %s is from %s to the plan's %s.",
				s.budget, c.Resource, c.Flavor, c.quantity(s.tooLittle[i]+1), c.quantity(units)))
		}
	}
	return notes
}
