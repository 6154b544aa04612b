package lifecycle_test

import (
	"fmt"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

// The terminal guard: a failed cluster stays as it is.
func ExampleStatus_Append() {
	var status lifecycle.Status
	for _, state := range []lifecycle.State{lifecycle.Submitted, lifecycle.Failed, lifecycle.Failed} {
		fmt.Println(state, status.Append(lifecycle.Cluster, lifecycle.Entry{State: state}))
	}
	fmt.Println(len(status.History), "entries")
	// Output:
	// Submitted <nil>
	// Failed <nil>
	// Failed the resource has ended
	// 2 entries
}
