package input

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/findings"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/workload"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// gateOnlyGrowth leaves gates on the pod sets that grow. No pod here outgrows a fixed reservation, so the
// gates of any other would cost time and change nothing.
func (l *loader) gateOnlyGrowth(demand *quota.Demand) {
	for i := range demand.PodSets {
		if set := &demand.PodSets[i]; l.reserveMax || set.Base == 0 {
			set.Gates, set.Base = false, 0
		}
	}
}

type stepSpec struct {
	At    scalar `json:"at"`
	Count scalar `json:"count"`
}

// scriptExecutors gives a job the executors that a Simulation lists for it.
func (s *scenario) scriptExecutors(j *job, path string, specs []stepSpec) {
	at := slices.IndexFunc(j.Policy.Demand.PodSets, func(set quota.PodSet) bool { return set.Elastic })
	if at < 0 {
		s.found.Refuse("%s: needs an application with dynamic allocation, or an autoscaled cluster", findings.At(s.doc, path))
		return
	}
	set := j.Policy.Demand.PodSets[at]
	most := set.Count
	if j.unbounded {
		most = maxPods - 1
	}
	steps := []workload.Step{{Executors: max(set.ReadyAt, j.Policy.Executors.Requested)}}
	for i, spec := range specs {
		path := fmt.Sprintf("%s[%d].", path, i)
		step := workload.Step{At: s.duration(path+"at", scalar(s.required(path+"at", string(spec.At))), 0)}
		count, err := strconv.ParseInt(string(spec.Count), 10, 32)
		if step.Executors = int32(count); err != nil || step.Executors < set.ReadyAt || step.Executors > most {
			s.found.Refuse("%s: must be a whole number from %d to %d, the least and the most that the job allows", findings.At(s.doc, path+"count"), set.ReadyAt, most)
		}
		if i > 0 && step.At <= steps[i].At {
			s.found.Refuse("%s: must be later than the one before", findings.At(s.doc, path+"at"))
		}
		steps = append(steps, step)
	}
	for r := range j.Runs {
		j.Runs[r].Steps = steps
	}
}

// warnOfUnknownDemand names the elastic jobs whose need for executors had to be guessed.
func (l *loader) warnOfUnknownDemand() {
	if at := slices.IndexFunc(l.jobs, func(j *job) bool { return j.unbounded && !j.Specless && j.Policy.Demand.Queue != "" }); at >= 0 && l.reserveMax {
		l.found.Warn("exported applications with no maximum (such as %s) reserve the most executors that their event logs show, or else their initial number", l.jobs[at].Ref.Key)
	}
	for unbounded, guess := range []string{"their maximum", "their initial number, as they have no maximum,"} {
		guessed := slices.DeleteFunc(slices.Clone(l.jobs), func(j *job) bool {
			return j.Policy.Demand.Queue == "" || !j.Flexible().Elastic || j.unbounded != (unbounded == 1) ||
				slices.ContainsFunc(j.Runs, func(run workload.Run) bool { return len(run.Steps) > 0 })
		})
		if len(guessed) > 0 {
			l.found.Warn("elastic jobs with no record of their executors (%d, such as %s) ask for %s throughout; add their event logs, or list the executors in a Simulation",
				len(guessed), guessed[0].Ref.Key, guess)
		}
	}
}
