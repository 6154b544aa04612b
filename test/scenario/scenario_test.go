// Package scenario_test plays each lifecycle story and compares its transcript
// with the one in testdata. After a deliberate change, run it with -update and
// read the diff.
package scenario_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/test/internal/story"
)

var update = flag.Bool("update", false, "rewrite the transcripts")

func TestStories(t *testing.T) {
	for _, each := range story.All() {
		t.Run(each.Name, func(t *testing.T) {
			stage := each.Run(nil)
			text := transcript(stage)

			// These hold whatever -update has written.
			if stage.First != nil {
				t.Fatal(stage.Report())
			}
			got := map[string]string{}
			for name, states := range stage.States() {
				got[name] = strings.Trim(fmt.Sprint(states), "[]")
			}
			require.Equal(t, each.Want, got, text)
			writes := stage.Writes()
			stage.RunFor(3 * time.Hour)
			assert.Equal(t, writes, stage.Writes(), "a settled resource causes no writes")

			path := filepath.Join("testdata", strings.NewReplacer(" ", "-", "'", "").Replace(each.Name)+".txt")
			if *update {
				require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
			}
			want, err := os.ReadFile(path)
			require.NoError(t, err)
			assert.Equal(t, string(want), text)
		})
	}
}

// transcript lists the changes, then the conditions that each resource is left
// with. An event that only repeats a state is left out.
func transcript(stage *story.Stage) string {
	var text strings.Builder
	states := map[string]bool{}
	for _, change := range stage.Transcript() {
		if change.Subject == memory.OfStatus {
			states[change.Verb] = true
		}
		if change.Subject != memory.OfEvent || !states[change.Verb] {
			fmt.Fprintln(&text, change)
		}
	}
	for _, snapshot := range stage.Snapshots() {
		status := snapshot.Resource.Status
		fmt.Fprintf(&text, "\n%s: %+v, %d pods, holds quota: %t\n", snapshot.Resource.Key.Name, status.Attempt, len(snapshot.Pods), snapshot.HoldsQuota)
		for _, c := range status.Conditions {
			fmt.Fprintln(&text, strings.TrimRight(fmt.Sprintf("  %s=%t %s %s", c.Type, c.True, c.Reason, c.Message), " "))
		}
	}
	return text.String()
}
