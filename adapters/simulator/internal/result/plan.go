package result

// Plan is the least quota that was found to meet some targets. Its JSON form is the output of "plan -o json".
type Plan struct {
	// Simulation has two runs: under today's queues, and under the plan.
	Simulation
	Targets []Target `json:"targets"`
	// Quota lists every nominal quota that was searched.
	Quota []PlannedQuota `json:"quota"`
	// Proposed is set if the input had no ClusterQueue, so that the plan made them up.
	Proposed bool `json:"proposed,omitempty"`
	// Simulations counts today's, the one without limits, and those of the search.
	Simulations int     `json:"simulations"`
	Trials      []Trial `json:"trials"`
	// Notes say what a reader could take wrongly.
	Notes []string `json:"notes,omitempty"`
	// Manifests is YAML for kubectl apply.
	Manifests string `json:"manifests"`
	// ReserveMax is the plan with elastic quota off, if that was asked for.
	ReserveMax *Plan `json:"reserveMax,omitempty"`
}

// Target is a limit on the waits of some jobs, with what they are today and under the plan.
type Target struct {
	// Queue is empty for all jobs that have one.
	Queue     string  `json:"queue,omitempty"`
	Statistic string  `json:"statistic"`
	Limit     Seconds `json:"limitSeconds"`
	Today     Seconds `json:"todaySeconds"`
	Plan      Seconds `json:"planSeconds"`
}

// PlannedQuota is one nominal quota, today and in the plan, in millicores for cpu.
type PlannedQuota struct {
	ClusterQueue string `json:"clusterQueue"`
	Flavor       string `json:"flavor"`
	Resource     string `json:"resource"`
	Today        int64  `json:"today"`
	Plan         int64  `json:"plan"`
}

// Trial is one simulation of a search.
type Trial struct {
	// Nominal has an amount for each of the plan's Quota, and Waits a figure for each of its Targets.
	Nominal []int64   `json:"nominal"`
	Waits   []Seconds `json:"waitSeconds"`
	Starved int       `json:"starved"`
	Holds   bool      `json:"holds"`
}
