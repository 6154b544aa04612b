package planner

// A bracket closes in on the least number that holds. It strides down, further each time, until a number
// misses, and then halves what is left.
type bracket struct {
	// misses is -1 until a number has.
	misses, holds int64
	// stride is how far down the next probe may go, and step how near is near enough.
	stride, step int64
}

func (b bracket) closed() bool { return b.holds-b.misses <= b.step }

func (b bracket) probe() int64 { return max(b.holds-b.stride, (b.misses+b.holds)/2) }

// after returns the bracket once the verdict on its probe is in.
func (b bracket) after(holds bool) bracket {
	if holds {
		b.holds, b.stride = b.probe(), min(3*b.stride, b.holds)
	} else {
		b.misses = b.probe()
	}
	return b
}

// outlook returns about so many of the probes that may follow this one, the nearest first.
func (b bracket) outlook(count int) (probes []int64) {
	for open := []bracket{b}; len(open) > 0 && len(probes) < count; open = open[1:] {
		for _, holds := range []bool{true, false} {
			if next := open[0].after(holds); !next.closed() {
				open, probes = append(open, next), append(probes, next.probe())
			}
		}
	}
	return probes
}
