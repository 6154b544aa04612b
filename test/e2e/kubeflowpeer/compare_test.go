//go:build kubeflowpeer && cluster

package kubeflowpeer_test

import (
	"flag"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const (
	page   = "migrate-kubeflow.md"
	absent = "(none)"
)

// allowance is a difference that docs/migrate-kubeflow.md lists. Its patterns must match the whole of
// the case's name, the fact's path and the two values. An empty one matches all.
type allowance struct {
	// documented is a phrase of that page.
	documented             string
	in, path, theirs, ours string
	// given must match some "path=value" of the manifest.
	given string
}

var patterns sync.Map

func matches(pattern, text string) bool {
	if pattern == "" {
		return true
	}
	compiled, known := patterns.Load(pattern)
	if !known {
		compiled = regexp.MustCompile(`(?s)^(?:` + pattern + `)$`)
		patterns.Store(pattern, compiled)
	}
	return compiled.(*regexp.Regexp).MatchString(text)
}

func (f facts) at(path string) string {
	if value, found := f[path]; found {
		return value
	}
	return absent
}

func (f facts) has(pattern string) bool {
	for path, value := range f {
		if matches(pattern, path+"="+value) {
			return true
		}
	}
	return pattern == ""
}

// comparison holds the facts of both operators against a list of allowances.
type comparison struct {
	allowances []allowance
	used       sync.Map
}

// compareWith also fails t for an allowance that the page lacks, or that a whole run did not need.
func compareWith(t *testing.T, allowances []allowance) *comparison {
	c := &comparison{allowances: allowances}
	t.Cleanup(func() {
		text, err := os.ReadFile(cluster.Path("docs", page))
		require.NoError(t, err)
		whole := !t.Failed() && *specs >= defaultSpecs && !strings.Contains(flag.Lookup("test.run").Value.String(), "/")
		for i, allowed := range allowances {
			assert.True(t, strings.Contains(string(text), allowed.documented), "the migration page lacks %q", allowed.documented)
			if _, used := c.used.Load(i); whole && !used {
				t.Errorf("No case differs in %s (%q). Remove the allowance.", allowed.path, allowed.documented)
			}
		}
	})
	return c
}

func (c *comparison) assertAlike(t *testing.T, name string, spec, theirs, ours facts) {
	paths := slices.Concat(slices.Collect(maps.Keys(theirs)), slices.Collect(maps.Keys(ours)))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if theirs.at(path) == ours.at(path) {
			continue
		}
		allowed := slices.IndexFunc(c.allowances, func(a allowance) bool {
			return matches(a.in, name) && matches(a.path, path) && matches(a.theirs, theirs.at(path)) && matches(a.ours, ours.at(path)) && spec.has(a.given)
		})
		if allowed < 0 {
			t.Errorf("%s: Kubeflow %.300q, Firesteel %.300q", path, theirs.at(path), ours.at(path))
		}
		c.used.Store(allowed, true)
	}
}
