package lifecycle

// Defaults numbers a release's set of defaults for clusters. A cluster stores the
// one it started with, so that an upgrade neither resizes it nor cuts off its clients.
type Defaults int32

const (
	// FormerDefaults are those of the Java operator, and of releases that stored no number.
	FormerDefaults Defaults = iota
	// CurrentDefaults close the master, and size queued workers to hold an executor.
	CurrentDefaults
)

// AccessDefaults decides who may reach a cluster's master. That lasts for the
// cluster's life, because its clients expect it back after a suspension.
func (s Status) AccessDefaults() Defaults {
	if hasStarted := s.Launch != nil || s.Current().Key > 0 || s.Current().State == RunningHealthy; hasStarted {
		return s.FirstDefaults
	}
	return CurrentDefaults
}

// RunDefaults decides the size of a cluster's pods. That lasts as long as the quota reserved for them.
func (s Status) RunDefaults() Defaults {
	switch {
	case s.Launch != nil:
		return s.Launch.Defaults
	case s.Current().State == RunningHealthy:
		return FormerDefaults // The Java operator saves no marker.
	}
	return CurrentDefaults
}
