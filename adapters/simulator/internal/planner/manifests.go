package planner

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"sigs.k8s.io/yaml"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/result"
)

// serverFields are what an export has and an apply must not: a stale resourceVersion would be refused.
var serverFields = []string{
	"/status", "/metadata/resourceVersion", "/metadata/uid", "/metadata/generation", "/metadata/creationTimestamp",
	"/metadata/managedFields", "/metadata/selfLink", "/metadata/finalizers",
	"/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration",
}

type operation struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
}

// quotaNames is as much of a ClusterQueue as it takes to find a resource's entry.
type quotaNames struct {
	Spec struct {
		ResourceGroups []struct {
			Flavors []struct{ Resources []struct{ Name string } }
		}
	}
}

// rewrite returns the ClusterQueues whose cells the amounts change. If they change none it returns all
// that have cells, since neither kubectl nor --compare takes an empty file.
func (s *space) rewrite(amounts []int64) ([]manifest.Document, error) {
	var all, changed []string
	for i, c := range s.cells {
		if all = append(all, c.ClusterQueue); amounts[i] != c.Today || s.proposed() {
			changed = append(changed, c.ClusterQueue)
		}
	}
	if len(changed) == 0 {
		changed = all
	}
	var objects [][]byte
	for _, name := range slices.Compact(changed) {
		object, err := s.patch(name, amounts)
		if err != nil {
			return nil, fmt.Errorf("rewrite ClusterQueue %s: %w", name, err)
		}
		objects = append(objects, object)
	}
	return documents(objects)
}

func (s *space) patch(clusterQueue string, amounts []int64) ([]byte, error) {
	docs := slices.Concat(s.objects, s.proposal)
	doc := docs[slices.IndexFunc(docs, func(doc manifest.Document) bool { return doc.Kind == "ClusterQueue" && doc.Name == clusterQueue })]
	var names quotaNames
	if err := json.Unmarshal(doc.JSON, &names); err != nil {
		return nil, err
	}
	// The items of a ClusterQueueList have neither.
	operations := []operation{{"add", "/apiVersion", quoted(doc.APIVersion)}, {"add", "/kind", quoted(doc.Kind)}}
	for _, path := range serverFields {
		operations = append(operations, operation{Op: "remove", Path: path})
	}
	for i, c := range s.cells {
		if c.ClusterQueue != clusterQueue || amounts[i] == c.Today {
			continue
		}
		entries := names.Spec.ResourceGroups[c.group].Flavors[c.flavor].Resources
		entry := slices.IndexFunc(entries, func(r struct{ Name string }) bool { return r.Name == c.Resource })
		path := fmt.Sprintf("/spec/resourceGroups/%d/flavors/%d/resources/%d/", c.group, c.flavor, entry)
		value := json.RawMessage(c.quantity(amounts[i] / c.unit))
		if !json.Valid(value) {
			value = quoted(string(value))
		}
		operations = append(operations, operation{"add", path + "nominalQuota", value})
		if s.quotaOf(c).LendingLimit[c.Resource] > amounts[i] { // Kueue refuses a limit above the quota.
			operations = append(operations, operation{"add", path + "lendingLimit", value})
		}
	}
	encoded, err := json.Marshal(operations)
	if err != nil {
		return nil, err
	}
	patch, err := jsonpatch.DecodePatch(encoded)
	if err != nil {
		return nil, err
	}
	return patch.ApplyWithOptions(doc.JSON, &jsonpatch.ApplyOptions{AllowMissingPathOnRemove: true})
}

func (c cell) quantity(units int64) string {
	suffix, _ := result.Unit(c.Resource)
	return strconv.FormatInt(units, 10) + suffix
}

func quoted(text string) json.RawMessage {
	encoded, _ := json.Marshal(text) // Every string has an encoding.
	return encoded
}

func documents(objects [][]byte) (docs []manifest.Document, err error) {
	for _, object := range objects {
		for doc, err := range (manifest.File{Name: "plan", Text: object}).Documents() {
			if err != nil {
				return nil, err
			}
			docs = append(docs, doc)
		}
	}
	return docs, nil
}

// yaml writes the changed ClusterQueues, after the other objects of a proposal.
func (s *space) yaml(amounts []int64) (string, error) {
	changed, err := s.rewrite(amounts)
	if err != nil {
		return "", err
	}
	others := slices.DeleteFunc(slices.Clone(s.proposal), func(doc manifest.Document) bool {
		return doc.Kind == "ClusterQueue" && slices.ContainsFunc(changed, func(own manifest.Document) bool { return own.Name == doc.Name })
	})
	var parts []string
	for _, doc := range append(others, changed...) {
		text, err := yaml.JSONToYAML(doc.JSON)
		if err != nil {
			return "", fmt.Errorf("write %s %s: %w", doc.Kind, doc.Name, err)
		}
		parts = append(parts, string(text))
	}
	return strings.Join(parts, "---\n"), nil
}
