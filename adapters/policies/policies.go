// Package policies turns manifests into the policies that the domain's rules and the fake cluster take.
// It checks them as "firesteel validate" does, and sizes them with the operator's own code.
package policies

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	kubejson "sigs.k8s.io/json"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/inspect"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/registry"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/cluster"
	"github.com/firesteel-operator/firesteel/ports"
)

// Options say which operator reads the manifests. The zero value is one with the default settings and Kueue on.
type Options struct {
	Settings *config.Settings
	// Namespace is given to resources that name none. It defaults to "default".
	Namespace string
}

// Resource is one manifest's policy: Application is set or else Cluster.
type Resource struct {
	Key         ports.Key
	Application *application.Policy
	Cluster     *cluster.Policy
}

// Read returns the resources in a text of YAML or JSON, in their order. A SparkDefaults in it applies to them,
// and other kinds and sentinels are passed over. The error has a line for each problem, which starts with name.
func Read(name string, text io.Reader, options Options) ([]Resource, error) {
	documents, err := documentsOf(name, text)
	if err != nil {
		return nil, err
	}
	settings := config.Defaults()
	settings.KueueEnabled = true
	inspector := &inspect.Inspector{Settings: *cmp.Or(options.Settings, &settings), Namespace: cmp.Or(options.Namespace, "default")}
	for _, document := range documents {
		inspector.Learn(document)
	}
	var resources []Resource
	var problems []error
	for _, document := range documents {
		refuse := func(line int, why error) {
			problems = append(problems, fmt.Errorf("%s:%d: %s: %w", name, line, strings.TrimSpace(document.Kind+" "+document.Name), why))
		}
		result, warnings := inspector.Inspect(document), []string(nil)
		for _, finding := range result.Findings {
			if finding.Warning {
				warnings = append(warnings, finding.String())
			} else {
				refuse(finding.Line, problem.List{finding.Problem})
			}
		}
		if kind := registry.Find(document.APIVersion, document.Kind); kind != nil && result.Ours && !result.Refused() {
			resource, err := translate(inspector, kind, document, warnings)
			if resources = append(resources, resource); err != nil {
				refuse(document.Line(""), err)
			}
		}
	}
	switch {
	case len(problems) > 0:
		return nil, errors.Join(problems...)
	case len(resources) == 0:
		return nil, fmt.Errorf("%s: holds no %s", name, registry.Names())
	}
	return resources, nil
}

func documentsOf(name string, text io.Reader) (documents []manifest.Document, _ error) {
	var problems []error
	for file, err := range manifest.Read([]string{"-"}, text) {
		if unread, is := errors.AsType[*manifest.Error](err); is {
			unread.File = name
			return nil, unread
		}
		file.Name = name
		for document, err := range file.Documents() {
			documents, problems = append(documents, document), append(problems, err)
		}
	}
	return documents, errors.Join(problems...)
}

// translate takes the inspector's warnings in place of the renderer's, since they are redacted.
func translate(inspector *inspect.Inspector, kind *kinds.Kind, document manifest.Document, warnings []string) (Resource, error) {
	object := kind.New()
	if err := kubejson.UnmarshalCaseSensitivePreserveInts(document.JSON, object); err != nil {
		return Resource{}, fmt.Errorf("cannot be read: %w", err)
	}
	object.SetNamespace(cmp.Or(object.GetNamespace(), inspector.Namespace))
	object.SetName(cmp.Or(object.GetName(), strings.TrimSuffix(object.GetGenerateName(), "-")))
	options := kinds.OptionsFor(inspector.Settings)
	options.Defaults = inspector.Defaults()
	findings, key := kinds.Inspect(object, options), kinds.Identify(object).Key
	findings.Warnings = warnings
	if object, is := object.(kinds.Cluster); is {
		policy := kind.ClusterPolicy(object, findings)
		policy.Name, policy.Settings = key.Name, inspector.Settings.Rules()
		return Resource{Key: key, Cluster: &policy}, nil
	}
	merged, err := options.Inheritance(object).Apply(object.(kinds.Application))
	policy := kind.ApplicationPolicy(merged, findings, options)
	policy.Namespace, policy.Name, policy.Settings = key.Namespace, key.Name, inspector.Settings.Rules()
	return Resource{Key: key, Application: &policy}, err
}
