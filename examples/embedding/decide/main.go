// Decide asks the rules what happens to an application whose driver has just failed.
// It imports only the domain, and so needs no cluster and no Kubernetes package.
package main

import (
	"fmt"
	"time"

	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/restart"
)

func main() {
	now := time.Date(2026, time.March, 25, 8, 0, 0, 0, time.UTC)
	policy := application.DefaultPolicy()
	policy.Finalizer, policy.Restart.When = true, restart.OnFailure
	status := lifecycle.Status{
		History: lifecycle.History{{State: lifecycle.RunningHealthy, At: now.Add(-time.Hour)}},
		Launch:  &lifecycle.Launch{},
		Driver:  lifecycle.Driver{Name: "etl-0-driver", UID: "1"},
	}
	pods := []lifecycle.Pod{{Name: "etl-0-driver", UID: "1", Role: quota.Driver, Phase: lifecycle.PodFailed}}

	observed := application.Observed{Results: plan.Results{}}
	for {
		next := application.Decide(policy, status, observed, now)
		if next.Save {
			status = next.Status
			fmt.Println("save", status.Current().State)
		}
		if len(next.Stage) == 0 {
			fmt.Println("wake in", next.WakeAt.Sub(now))
			return
		}
		for _, effect := range next.Stage {
			fmt.Println("do", effect.Action)
			if effect.Action == plan.DeletePods {
				pods = nil
			}
			observed.Pods, observed.Results[effect.Action] = pods, nil
		}
	}
}
