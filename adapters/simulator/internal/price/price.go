// Package price puts prices on what a simulation found.
package price

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/result"
)

const (
	// anyGPU stands for every resource whose name ends in "/gpu".
	anyGPU = "gpu"
	most   = 1e9
)

// List has, by resource, the price of an hour of a core, a GiB or a device.
type List map[string]float64

// Validate refuses what cannot be a resource or a price.
func (l List) Validate() error {
	for _, resource := range slices.Sorted(maps.Keys(l)) {
		if !slices.Contains([]string{"cpu", "memory", "ephemeral-storage", anyGPU}, resource) && !strings.HasPrefix(resource, "hugepages-") && !strings.Contains(resource, "/") {
			return fmt.Errorf("%q is not a resource; use cpu, memory, gpu, or a full name such as nvidia.com/gpu", resource)
		}
		if price := l[resource]; price >= 0 && price <= most {
			continue
		}
		return fmt.Errorf("the price of %s must be from 0 to %.0f", resource, float64(most))
	}
	return nil
}

// entry returns the name under which a resource's price would stand.
func (l List) entry(resource string) string {
	if _, listed := l[resource]; !listed && strings.HasSuffix(resource, "/"+anyGPU) {
		return anyGPU
	}
	return resource
}

// Apply fills in the costs of runs that are to be compared, and warns of what they leave out. An empty list does nothing.
func (l List) Apply(runs ...*result.Run) (warnings []string) {
	if len(l) == 0 {
		return nil
	}
	var period result.Seconds
	resources := map[string]bool{}
	for _, run := range runs {
		period = max(period, run.Duration)
		for _, usage := range run.Total.Usage {
			resources[usage.Resource] = true
		}
	}
	for _, run := range runs {
		run.QuotaCost = l.ofQuota(run, period)
		run.Total.Cost = l.ofJobs(run.Total.Usage)
		for i := range run.Queues {
			run.Queues[i].Cost = l.ofJobs(run.Queues[i].Usage)
		}
	}
	for _, resource := range slices.Sorted(maps.Keys(resources)) {
		if _, listed := l[l.entry(resource)]; !listed {
			warnings = append(warnings, fmt.Sprintf("--price has no price for %s, so the costs leave it out", resource))
		}
	}
	return warnings
}

func (l List) ofQuota(run *result.Run, period result.Seconds) *result.QuotaCost {
	if len(run.Quota) == 0 {
		return nil
	}
	hours, total := time.Duration(period).Hours(), 0.0
	for i, q := range run.Quota {
		_, size := result.Unit(q.Resource)
		perHour := l[l.entry(q.Resource)] * float64(q.Nominal) / float64(size)
		run.Quota[i].Cost, total = new(result.Round(perHour*hours)), total+perHour
	}
	return &result.QuotaCost{Period: period, PerHour: result.Round(total), Total: result.Round(total * hours)}
}

func (l List) ofJobs(usage []result.Usage) *result.JobsCost {
	var reserved, used float64
	for _, u := range usage {
		price := l[l.entry(u.Resource)]
		reserved, used = reserved+float64(price*u.Reserved), used+float64(price*u.Used)
	}
	return &result.JobsCost{Reserved: result.Round(reserved), Used: result.Round(used)}
}
