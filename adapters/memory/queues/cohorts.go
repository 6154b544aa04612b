package queues

import "slices"

// Cohort is a group of queues and other cohorts. One that is named needs no entry unless it has more than a name.
type Cohort struct {
	Name, Parent string
	// ResourceGroups hold quota beyond that of its members. Their limits apply to all the members together.
	ResourceGroups []ResourceGroup
	// Weight divides the cohort's share under fair sharing. Nil is 1.
	Weight *float64
}

// Strategy says when fair sharing lets a job that must borrow displace one of another queue.
type Strategy string

// The strategies compare the share of the preemptor's side, with its job, to that of the victim's side
// without the victim (final) or with it (initial).
const (
	LessThanOrEqualToFinalShare Strategy = "LessThanOrEqualToFinalShare"
	LessThanInitialShare        Strategy = "LessThanInitialShare"
)

// Cohort returns the cohort of a name, also if it has no entry.
func (s *Setup) Cohort(name string) Cohort {
	if at := slices.IndexFunc(s.Cohorts, func(c Cohort) bool { return c.Name == name }); at >= 0 {
		return s.Cohorts[at]
	}
	return Cohort{Name: name}
}

// Cycle returns the cohorts, from one back to itself, that keep a cohort from reaching a root, or else nil.
// As in Kueue, the queues below a cycle admit nothing.
func (s *Setup) Cycle(cohort string) []string {
	var path []string
	for ; cohort != ""; cohort = s.Cohort(cohort).Parent {
		if at := slices.Index(path, cohort); at >= 0 {
			return append(path[at:], cohort)
		}
		path = append(path, cohort)
	}
	return nil
}
