package input

import (
	"fmt"
	"maps"
	"slices"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/findings"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/workload"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/ports"
)

type actionSpec struct {
	At  scalar `json:"at"`
	Do  string `json:"do"`
	Job scalar `json:"job"`
}

type faultSpec struct {
	From        scalar   `json:"from"`
	Until       scalar   `json:"until"`
	Status      scalar   `json:"status"`
	Target      string   `json:"target"`
	Job         scalar   `json:"job"`
	Probability *float64 `json:"probability"`
}

var verbs = []string{
	string(workload.Suspend), string(workload.Resume), string(workload.Delete), string(workload.Preempt), string(workload.Deactivate),
	string(workload.Activate), string(workload.EvictDriver), string(workload.LoseNode), string(workload.RestartOperator),
}

var faultTargets = map[string]workload.Fault{
	"all":             {},
	"status":          {Method: "Store.SaveStatus"},
	"pods":            {Method: "Drivers."},
	"workloads":       {Method: "Quota."},
	"statefulsets":    {Part: ports.StatefulSets},
	"services":        {Part: ports.Services},
	"networkpolicies": {Part: ports.NetworkPolicy},
	"autoscaling":     {Part: ports.Autoscaler},
	"policy":          {Part: ports.DisruptionBudget},
}

var faultStatuses = map[string]error{
	"403": plan.ErrDenied, "409": plan.ErrConflict, "422": plan.ErrRejected,
	"429": plan.ErrTransient, "500": plan.ErrTransient, "503": plan.ErrUnreachable, "504": plan.ErrUnreachable,
}

func (s *scenario) required(path, value string, choices ...string) string {
	if value == "" {
		s.found.Refuse("%s: is missing", findings.At(s.doc, path))
	} else if len(choices) > 0 {
		s.found.OneOf(s.doc, path, value, choices...)
	}
	return value
}

func (s *scenario) actions() []workload.Action {
	var all []workload.Action
	for i, spec := range s.spec.Actions {
		path := fmt.Sprintf("spec.actions[%d]", i)
		s.required(path+".at", string(spec.At))
		action := workload.Action{At: s.offset(path+".at", spec.At), Verb: workload.Verb(s.required(path+".do", spec.Do, verbs...)), Source: findings.At(s.doc, path)}
		if action.Verb != workload.RestartOperator && s.required(path+".job", string(spec.Job)) != "" {
			action.Job = s.find(findings.At(s.doc, path+".job"), string(spec.Job)).public()
		}
		all = append(all, action)
	}
	return all
}

func (s *scenario) faults() []workload.Fault {
	var all []workload.Fault
	for i, spec := range s.spec.Faults {
		path := fmt.Sprintf("spec.faults[%d].", i)
		fault := faultTargets[s.required(path+"target", spec.Target, slices.Sorted(maps.Keys(faultTargets))...)]
		if class := faultStatuses[s.required(path+"status", string(spec.Status), slices.Sorted(maps.Keys(faultStatuses))...)]; class != nil {
			fault.Err = fmt.Errorf("%w: injected %s on %s", class, spec.Status, spec.Target)
		}
		if spec.Status == "504" {
			fault.When = memory.After
		}
		fault.From, fault.Until = s.offset(path+"from", spec.From), memory.Forever
		if spec.Until != "" {
			if fault.Until = s.offset(path+"until", spec.Until); fault.Until <= fault.From {
				s.found.Refuse("%s: must be later than from", findings.At(s.doc, path+"until"))
			}
		}
		if spec.Job != "" {
			fault.Job = s.find(findings.At(s.doc, path+"job"), string(spec.Job)).public()
		}
		fault.Probability = s.fraction(path+"probability", spec.Probability, 1)
		all = append(all, fault)
	}
	return all
}
