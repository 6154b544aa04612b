// Command mutants shows that the fault simulation can fail. It puts known bugs
// back into the rules and the fake cluster, one at a time, and requires the random seeds to catch
// each. The bugs reach only the compiler, through an overlay: no source file
// is changed. Run it from the repository's root; arguments pick bugs by a part of their name.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
)

const maxTries = 20

var failedSeed = regexp.MustCompile(`: seed (\d+) `)

func main() {
	var hunts errgroup.Group
	hunts.SetLimit(runtime.GOMAXPROCS(0))
	for i, each := range slices.Concat(mutants, dispatchMutants, scheduleMutants) {
		test := "TestRandomFaults"
		if i >= len(mutants)+len(dispatchMutants) {
			test = "TestSchedules"
		} else if i >= len(mutants) {
			test = "TestMultiKueue"
		}
		if len(os.Args) > 1 && !slices.ContainsFunc(os.Args[1:], func(part string) bool { return strings.Contains(each.name, part) }) {
			continue
		}
		hunts.Go(func() error {
			finding, err := each.hunt(test)
			if err != nil {
				fmt.Printf("MISSED  %s: %v\n", each.name, err)
				return err
			}
			fmt.Printf("caught  %s\n        %s\n", each.name, finding)
			return nil
		})
	}
	if hunts.Wait() != nil {
		os.Exit(1)
	}
}

// hunt returns the line with which the simulation reports the bug.
func (m mutant) hunt(test string) (string, error) {
	folder, err := os.MkdirTemp("", "mutant")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(folder)
	overlay, err := m.writeOverlay(folder)
	if err != nil {
		return "", err
	}
	var output []byte
	// A bug can show in other ways before it shows in the one that is asked for.
	for tries, seed := 0, 1; tries < maxTries; tries++ {
		// With one worker, the run ends at the first seed that fails.
		output, err = exec.Command("go", "test", "-vet=off", "-overlay", overlay, "./test/chaos", "-run", test, "-cpu", "1", "-seed", strconv.Itoa(seed), "-seeds", "20000").CombinedOutput()
		if err == nil {
			return "", fmt.Errorf("every seed from %d passed", seed)
		}
		if finding := regexp.MustCompile(`seed \d+ .*(` + m.symptom + `).*`).Find(output); finding != nil {
			return string(finding), nil
		}
		failed := failedSeed.FindSubmatch(output)
		if failed == nil {
			break
		}
		seed, _ = strconv.Atoi(string(failed[1]))
		seed++
	}
	return "", fmt.Errorf("it failed for another reason:\n%s", output)
}

func (m mutant) writeOverlay(folder string) (string, error) {
	source, err := os.ReadFile(m.file)
	if err != nil {
		return "", err
	}
	if strings.Count(string(source), m.old) != 1 {
		return "", fmt.Errorf("%s must hold %q exactly once; update the mutant", m.file, m.old)
	}
	mutated := filepath.Join(folder, "mutated.go")
	if err := os.WriteFile(mutated, []byte(strings.Replace(string(source), m.old, m.new, 1)), 0o600); err != nil {
		return "", err
	}
	overlay := struct{ Replace map[string]string }{map[string]string{m.file: mutated}}
	text, err := json.Marshal(overlay)
	if err != nil {
		return "", err
	}
	path := filepath.Join(folder, "overlay.json")
	return path, os.WriteFile(path, text, 0o600)
}
