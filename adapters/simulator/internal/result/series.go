package result

// Series is an amount over time. It starts at zero and keeps each value until the next.
type Series []Point

// Point is one change in a Series.
type Point struct {
	At    Seconds
	Value int64
}

// Last returns the latest value.
func (s Series) Last() int64 {
	if len(s) == 0 {
		return 0
	}
	return s[len(s)-1].Value
}

// Set records a value. Of several at one instant the last counts.
func (s *Series) Set(at Seconds, value int64) {
	if n := len(*s); n > 0 && (*s)[n-1].At == at {
		*s = (*s)[:n-1]
	}
	if value != s.Last() {
		*s = append(*s, Point{at, value})
	}
}

// Peak returns the highest value.
func (s Series) Peak() (peak int64) {
	for _, p := range s {
		peak = max(peak, p.Value)
	}
	return peak
}

// Means cuts the time from zero to end into equal parts, and returns the mean over each.
func (s Series) Means(end Seconds, parts int) []float64 {
	means := make([]float64, parts)
	if end <= 0 {
		return means
	}
	position := func(at Seconds) float64 { return float64(min(at, end)) / float64(end) * float64(parts) }
	for i, p := range s {
		from, to := position(p.At), float64(parts)
		if i+1 < len(s) {
			to = position(s[i+1].At)
		}
		for part := int(from); part < parts && float64(part) < to; part++ {
			// The conversion forbids a fused multiply-add, which would change the bytes on some processors.
			means[part] += float64(float64(p.Value) * (min(to, float64(part+1)) - max(from, float64(part))))
		}
	}
	return means
}
