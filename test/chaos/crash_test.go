package chaos_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/test/internal/story"
)

var singleFaults = []memory.Fault{
	{Crash: true, When: memory.Before},
	{Crash: true, When: memory.Midway},
	{Crash: true, When: memory.After},
	{Err: plan.ErrUnreachable, When: memory.After},
	{Err: plan.ErrConflict},
}

func TestAFaultAtAnySingleCallChangesNoStory(t *testing.T) {
	for _, each := range story.All() {
		t.Run(each.Name, func(t *testing.T) {
			t.Parallel()
			var calls []memory.Call
			want := milestones(each.Run(func(call memory.Call) memory.Fault {
				calls = append(calls, call)
				return memory.Fault{}
			}))
			require.NotEmpty(t, calls)
			for target, call := range calls {
				for _, fault := range singleFaults {
					if !call.Write && fault.Crash && fault.When != memory.Before {
						continue // a read has no effect to be cut short
					}
					seen := -1
					stage := each.Run(func(memory.Call) memory.Fault {
						if seen++; seen == target {
							return fault
						}
						return memory.Fault{}
					})
					if stage.First != nil {
						t.Fatalf("%+v at call %d, %s:\n%s", fault, target, call.Method, stage.Report())
					}
					require.Equal(t, want, milestones(stage), "%+v at call %d, %s", fault, target, call.Method)
				}
			}
		})
	}
}

// milestones leaves out the states that only show progress, which an operator
// that was down may never see.
func milestones(stage *story.Stage) map[string][]lifecycle.State {
	states := stage.States()
	for name := range states {
		states[name] = slices.DeleteFunc(states[name], lifecycle.State.Running)
	}
	return states
}
