// Package crds checks that the installed CRDs can hold what the operator stores.
package crds

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
)

const (
	applyCommand = "kubectl apply -f deploy/helm/firesteel/crds/"

	// The server publishes a schema a moment after it accepts the CRD.
	publicationDelay = 10 * time.Second
	pollInterval     = 250 * time.Millisecond
)

// Check fails unless both CRDs have every field of our types.
// It reads the OpenAPI document, for which, unlike the CRDs, no right is needed.
func Check(ctx context.Context, server rest.Interface) error {
	deadline := time.Now().Add(publicationDelay)
	for {
		err := check(ctx, server)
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

func check(ctx context.Context, server rest.Interface) error {
	var document struct {
		Components struct {
			Schemas map[string]json.RawMessage `json:"schemas"`
		} `json:"components"`
	}
	body, err := server.Get().AbsPath("/openapi/v3/apis", v1.GroupVersion.String()).SetHeader("Accept", "application/json").DoRaw(ctx)
	if err == nil {
		err = json.Unmarshal(body, &document)
	}
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("read the schema of %s: %w", v1.GroupVersion, err)
	}

	for _, kind := range []reflect.Type{reflect.TypeFor[v1.SparkApplication](), reflect.TypeFor[v1.SparkCluster]()} {
		published, found := document.Components.Schemas["org.apache.spark.v1."+kind.Name()]
		if !found {
			return unfit(kind.Name() + " is not installed")
		}
		var root schema
		if err := json.Unmarshal(published, &root); err != nil {
			return fmt.Errorf("read the schema of %s: %w", kind.Name(), err)
		}
		if field := firstMissing(kind, &root, ""); field != "" {
			return unfit(fmt.Sprintf("%s lacks %s, so it is the Java operator's or an older release's", kind.Name(), field))
		}
	}
	return nil
}

func unfit(why string) error {
	return fmt.Errorf("the installed CRDs do not fit this operator: %s. "+
		"Stored resources are kept when you run this in a Firesteel checkout or release:\n\n  %s", why, applyCommand)
}

// firstMissing returns the path of a field of our own types that published lacks.
func firstMissing(goType reflect.Type, published *schema, path string) string {
	if published == nil {
		return strings.TrimPrefix(path, ".")
	}
	switch goType.Kind() {
	case reflect.Pointer:
		return firstMissing(goType.Elem(), published, path)
	case reflect.Slice:
		return firstMissing(goType.Elem(), published.Items, path)
	case reflect.Map:
		return firstMissing(goType.Elem(), published.AdditionalProperties, path)
	}
	if goType.Kind() != reflect.Struct || goType.PkgPath() != reflect.TypeFor[v1.Status]().PkgPath() {
		return ""
	}
	for field := range goType.Fields() {
		fieldSchema, fieldPath := published, path
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "-" {
			continue
		}
		if name != "" {
			fieldSchema, fieldPath = published.Properties[name], path+"."+name
		}
		if missing := firstMissing(field.Type, fieldSchema, fieldPath); missing != "" {
			return missing
		}
	}
	return ""
}
