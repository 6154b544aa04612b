package result

import (
	"maps"
	"math"
	"slices"
)

// PodTime is the seconds of the pods of one size that a job reserved, and those that it needed.
type PodTime struct {
	Footprint      map[string]int64
	Reserved, Used float64
}

// Usage is what some jobs took of a resource, in hours of a core, a GiB or a device.
type Usage struct {
	Resource string  `json:"resource"`
	Reserved float64 `json:"reservedHours"`
	// Used leaves out the executors that were reserved and not asked for.
	Used float64 `json:"usedHours"`
}

// JobsCost is the price of a Tally's usage.
type JobsCost struct {
	Reserved float64 `json:"reserved"`
	Used     float64 `json:"used"`
}

// QuotaCost is the price of all nominal quota of a set-up, used or not.
type QuotaCost struct {
	// Period is the same for all runs of a result, so that none costs less for ending early.
	Period  Seconds `json:"periodSeconds"`
	PerHour float64 `json:"perHour"`
	Total   float64 `json:"total"`
}

func usageOf(jobs []*Job) []Usage {
	sums := map[string]*Usage{}
	for _, job := range jobs {
		for _, pods := range job.Pods {
			for resource, each := range pods.Footprint {
				sum := sums[resource]
				if sum == nil {
					sum = &Usage{}
					sums[resource] = sum
				}
				// The conversions forbid a fused multiply-add, as in Means.
				sum.Reserved += float64(float64(each) * pods.Reserved)
				sum.Used += float64(float64(each) * pods.Used)
			}
		}
	}
	usage := []Usage{}
	for _, resource := range slices.Sorted(maps.Keys(sums)) {
		_, size := Unit(resource)
		hour := 3600 * float64(size)
		usage = append(usage, Usage{resource, Round(sums[resource].Reserved / hour), Round(sums[resource].Used / hour)})
	}
	return usage
}

// Round drops the digits that are only the noise of a sum.
func Round(n float64) float64 { return math.Round(n*1e6) / 1e6 }
