//go:build kubeflowpeer && cluster

package kubeflowpeer_test

import (
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// tree is an object of JSON.
type tree = map[string]any

// input is a manifest for the operator of a profile.
type input struct {
	Profile  profile
	Manifest *unstructured.Unstructured
}

const baseSpec = `type: Scala, mode: cluster, image: "example.com/spark:1", mainClass: org.example.Main, mainApplicationFile: "local:///app/main.jar",
	driver: {serviceAccount: spark}, executor: {}`

// application lays the parts over the base spec.
func application(t *testing.T, name string, parts ...string) *unstructured.Unstructured {
	spec := tree{"sparkVersion": release}
	for _, part := range append([]string{baseSpec}, parts...) {
		var layer tree
		require.NoError(t, yaml.UnmarshalStrict([]byte("{"+strings.NewReplacer("K.", "spark.kubernetes.", "NAME-", name+"-", "\n", " ", "\t", "").Replace(part)+"}"), &layer), part)
		overlay(spec, layer)
	}
	return convert[*unstructured.Unstructured](t, tree{"apiVersion": group + "/v1beta2", "kind": "SparkApplication", "metadata": tree{"name": name}, "spec": spec})
}

// overlay is a merge patch that appends to lists.
func overlay(base, layer tree) {
	for key, value := range layer {
		switch typed := value.(type) {
		case nil:
			delete(base, key)
		case tree:
			if base[key] == nil {
				base[key] = tree{}
			}
			overlay(base[key].(tree), typed)
		case []any:
			before, _ := base[key].([]any)
			base[key] = append(before, typed...)
		default:
			base[key] = value
		}
	}
}

func allFeatures() []feature {
	all := slices.Clone(jobFeatures)
	for _, role := range [][2]string{{"driver", "K.driverEnv."}, {"executor", "spark.executorEnv."}} {
		for _, alternatives := range roleFeatures {
			var filled feature
			for _, alternative := range alternatives {
				filled = append(filled, strings.NewReplacer("ROLE", role[0], "ENV.", role[1]).Replace(alternative))
			}
			all = append(all, filled)
		}
	}
	return all
}

func goesWith(earlier []string, part string) bool {
	return !slices.ContainsFunc(conflicts, func(pair [2]string) bool {
		return strings.Contains(strings.Join(earlier, " "), pair[0]) && strings.Contains(part, pair[1])
	})
}

// randomInput draws a third of the features. Each goes through its alternatives in turn, for each
// profile, so that every one is in some spec.
func randomInput(t *testing.T, number uint64) input {
	count := uint64(len(profiles))
	var parts []string
	for _, alternatives := range allFeatures() {
		// A source of its own keeps the other features where they are when one is added.
		hash := fnv.New64()
		hash.Write([]byte(alternatives[0]))
		const block = 18 // specs of one profile that share a shuffle; a third of them covers most features
		order := rand.New(rand.NewPCG(*seed+hash.Sum64(), number%count+count*(number/count/block))).Perm(block)
		if place := order[number/count%block]; place < max(block/3, len(alternatives)) {
			if part := alternatives[place%len(alternatives)]; goesWith(parts, part) {
				parts = append(parts, part)
			}
		}
	}
	manifest := application(t, fmt.Sprintf("random-%d", number), parts...)
	if number%2 == 0 {
		manifest.SetLabels(map[string]string{"team": "metadata", "app.kubernetes.io/part-of": "reports", "kueue.x-k8s.io/priority-class": "high"})
		manifest.SetAnnotations(map[string]string{"example.com/owner": "metadata"})
	}
	return input{profiles[number%count], manifest}
}

var (
	placeholder   = regexp.MustCompile(`\{IMAGE_[A-Z]+\}`)
	versionField  = regexp.MustCompile(`sparkVersion: .*`)
	documentBreak = regexp.MustCompile(`(?m)^---$`)
)

// exampleInputs has Kubeflow's examples of a kind, named after their files.
func exampleInputs(t *testing.T, kind string) (inputs []input) {
	files, err := filepath.Glob(filepath.Join(examples, "*.yaml"))
	require.NoError(t, err)
	for _, file := range files {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		text := versionField.ReplaceAllString(placeholder.ReplaceAllString(string(content), "example"), "sparkVersion: "+release)
		for _, document := range documentBreak.Split(text, -1) {
			manifest := &unstructured.Unstructured{}
			require.NoError(t, yaml.Unmarshal([]byte(document), &manifest.Object), file)
			if manifest.GetKind() != kind {
				continue
			}
			manifest.SetName(strings.TrimSuffix(filepath.Base(file), ".yaml"))
			manifest.SetNamespace("")
			inputs = append(inputs, input{byHost, manifest})
		}
	}
	require.NotEmpty(t, inputs, "KUBEFLOW_EXAMPLES has no %s", kind)
	return inputs
}

func allInputs(t *testing.T) []input {
	inputs := slices.Concat(exampleInputs(t, "SparkApplication"), exampleInputs(t, "SparkConnect"))
	for _, name := range slices.Sorted(maps.Keys(edges)) {
		inputs = append(inputs, input{byHost, application(t, name, edges[name])})
	}
	for number := range *specs {
		inputs = append(inputs, randomInput(t, number))
	}
	return inputs
}
