// Package crds checks that the installed CRDs can hold what the operator stores.
package crds

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
)

const (
	// The server publishes a schema a moment after it accepts the CRD.
	publicationDelay = 10 * time.Second
	pollInterval     = 250 * time.Millisecond
)

// Check fails unless the installed CRD of a kind has every field of ours.
// It reads the OpenAPI document, for which, unlike the CRDs, no permission is needed.
func Check(ctx context.Context, server rest.Interface, kind *kinds.Kind) error {
	deadline := time.Now().Add(publicationDelay)
	for {
		err := check(ctx, server, kind)
		if err == nil || time.Now().After(deadline) {
			return err
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return err
		}
	}
}

// schema is the part of an OpenAPI schema that says which fields exist.
type schema struct {
	Properties           map[string]*schema `json:"properties"`
	Items                *schema            `json:"items"`
	AdditionalProperties *schema            `json:"additionalProperties"`
}

func check(ctx context.Context, server rest.Interface, kind *kinds.Kind) error {
	var document struct {
		Components struct {
			Schemas map[string]json.RawMessage `json:"schemas"`
		} `json:"components"`
	}
	body, err := server.Get().AbsPath("/openapi/v3/apis", kind.GroupVersion().String()).SetHeader("Accept", "application/json").DoRaw(ctx)
	if err == nil {
		err = json.Unmarshal(body, &document)
	}
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("read the schema of %s: %w", kind.GroupVersion(), err)
	}

	reversed := strings.Split(kind.Group, ".")
	slices.Reverse(reversed)
	published, found := document.Components.Schemas[strings.Join(append(reversed, kind.Version, kind.Kind), ".")]
	if !found {
		return unfit(kind, "is not installed")
	}
	var installed schema
	var ours struct {
		Spec struct {
			Versions []struct {
				Name   string
				Schema struct{ OpenAPIV3Schema schema }
			}
		}
	}
	if err := errors.Join(json.Unmarshal(published, &installed), yaml.Unmarshal(kind.CRD, &ours)); err != nil {
		return fmt.Errorf("read the schema of %s: %w", kind.Kind, err)
	}
	for _, version := range ours.Spec.Versions {
		if field := firstMissing(&version.Schema.OpenAPIV3Schema, &installed, ""); version.Name == kind.Version && field != "" {
			return unfit(kind, fmt.Sprintf("lacks %s, so it is %s or an older release's", field, origin(kind)))
		}
	}
	return nil
}

func unfit(kind *kinds.Kind, why string) error {
	return fmt.Errorf("the installed CRDs do not fit this operator: %s %s. "+
		"Stored resources are kept when you run this in a Firesteel checkout or release:\n\n  %s", kind.Title(), why, applyCommand(kind))
}

func origin(kind *kinds.Kind) string {
	if kind.Group == wellknown.KubeflowGroup {
		return "Kubeflow's own"
	}
	return "the Java operator's"
}

func applyCommand(kind *kinds.Kind) string {
	if kind.Group == wellknown.KubeflowGroup {
		return "kubectl apply -f deploy/kubeflow/crds/"
	}
	return "kubectl apply -f deploy/helm/firesteel/crds/"
}

// firstMissing returns the path of a field of ours that the installed schema lacks.
func firstMissing(ours, installed *schema, path string) string {
	switch {
	case ours == nil:
		return ""
	case installed == nil:
		return strings.TrimPrefix(path, ".")
	}
	for _, name := range slices.Sorted(maps.Keys(ours.Properties)) {
		if missing := firstMissing(ours.Properties[name], installed.Properties[name], path+"."+name); missing != "" {
			return missing
		}
	}
	return cmp.Or(firstMissing(ours.Items, installed.Items, path), firstMissing(ours.AdditionalProperties, installed.AdditionalProperties, path))
}
