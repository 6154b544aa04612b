package simulator_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/firesteel-operator/firesteel/adapters/simulator"
)

// Two jobs of an hour each need the whole of a queue of four cores.
func ExampleRun() {
	var out bytes.Buffer
	err := simulator.Run(context.Background(), simulator.Options{
		Files: []string{"testdata/queue.yaml", "-"}, Stdin: strings.NewReader("arrival,duration,size\n0,1h,3\n0,1h,3\n"),
		Seed: 1, JSON: true, Stdout: &out,
	})
	var result struct {
		Runs []struct {
			Total struct{ WaitMaxSeconds float64 }
		}
	}
	if err == nil {
		err = json.Unmarshal(out.Bytes(), &result)
	}
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("worst wait: %.0f minutes\n", result.Runs[0].Total.WaitMaxSeconds/60)
	// Output: worst wait: 60 minutes
}
