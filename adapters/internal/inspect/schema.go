package inspect

import (
	"fmt"
	"slices"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/internal/platform"
	"github.com/firesteel-operator/firesteel/adapters/internal/registry"
)

// known lists the kinds that run pods, and then the others.
var known = func() []*kinds.Kind {
	all := append(slices.Clone(registry.Kinds), platform.DefaultsKind)
	for _, kind := range registry.Schedules {
		all = append(all, kind.Kind)
	}
	return all
}()

type schema = specjson.Schema

type definition struct {
	Spec struct {
		Versions []struct {
			Name   string `json:"name"`
			Schema struct {
				Root *schema `json:"openAPIV3Schema"`
			} `json:"schema"`
		} `json:"versions"`
	} `json:"spec"`
}

// schemas holds the schema of each kind, by version.
var schemas = sync.OnceValue(func() map[*kinds.Kind]map[string]*schema {
	loaded := map[*kinds.Kind]map[string]*schema{}
	for _, kind := range known {
		var crd definition
		if err := yaml.Unmarshal(kind.CRD, &crd); err != nil {
			panic(fmt.Errorf("read the CRD of %s: %w", kind.Kind, err)) // It is compiled in, and tests read it.
		}
		loaded[kind] = map[string]*schema{}
		for _, version := range crd.Spec.Versions {
			// The API server takes these for granted.
			for _, implicit := range []string{"apiVersion", "kind"} {
				version.Schema.Root.Properties[implicit] = &schema{Type: "string"}
			}
			loaded[kind][version.Name] = version.Schema.Root
		}
	}
	return loaded
})
