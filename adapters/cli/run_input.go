package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/inspect"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/commands"
)

// runInput reads one job, and the objects that go with it.
type runInput struct {
	files    []string
	validate bool
	// namespace is for the objects that name none. If it was given, they may name no other.
	namespace      string
	namespaceGiven bool

	job    *unstructured.Unstructured
	others []*unstructured.Unstructured
}

// read prints every finding to standard error. The defaults are those in the cluster.
func (in *runInput) read(command *cobra.Command, defaults []json.RawMessage) error {
	findings := &findingPrinter{stream: command.ErrOrStderr(), colors: paletteFor(command.ErrOrStderr())}
	inspector := &inspect.Inspector{Settings: config.Defaults(), Namespace: in.namespace}
	inspector.Settings.KueueEnabled = true // A queue label is taken at its word.
	for _, stored := range defaults {
		inspector.LearnDefaults(stored)
	}
	for file, err := range withDefaults(manifest.Read(in.files, command.InOrStdin()), inspector) {
		if err != nil {
			findings.unreadable(err)
			continue
		}
		for document, err := range file.Documents() {
			if err != nil {
				findings.unreadable(err)
				continue
			}
			before := findings.errors
			if in.validate {
				printForRun(findings, document, inspector.Inspect(document))
			}
			if err := in.add(document); err != nil && findings.errors == before {
				findings.print(fmt.Sprintf("%s:%d: ", document.File, document.Line("")), false, subject(document)+err.Error())
			}
		}
	}
	switch {
	case command.Context().Err() != nil:
		return errInterrupted
	case findings.errors > 0:
		return fmt.Errorf("nothing was created, because the input has %s", counted(findings.errors, "error"))
	case in.job == nil:
		return errors.New("the input holds no job: add a SparkApplication, or create these objects with kubectl apply")
	}
	return nil
}

// sparkImage matches the settings and the fields that name Spark's image.
var sparkImage = regexp.MustCompile(`\.container\.image\]$|^spec\.(driver\.|executor\.)?image$`)

// printForRun only warns of a missing image, since the operator's defaults cannot be seen from here.
func printForRun(findings *findingPrinter, document manifest.Document, result inspect.Result) {
	for _, finding := range result.Findings {
		if !finding.Warning && finding.Value == "" && sparkImage.MatchString(finding.Field.String()) {
			finding.Warning, finding.Reason, finding.Fix = true, "is not set, so the operator's defaults must give the image", ""
		}
		findings.print(fmt.Sprintf("%s:%d: ", document.File, finding.Line), finding.Warning, subject(document)+finding.String())
	}
}

func (in *runInput) add(document manifest.Document) error {
	object := &unstructured.Unstructured{}
	if document.Kind == "" || document.APIVersion == "" {
		return errors.New("apiVersion and kind are required")
	}
	if err := object.UnmarshalJSON(document.JSON); err != nil {
		return redact.New(nil).Error(err)
	}
	switch named := object.GetNamespace(); {
	case named == "":
		object.SetNamespace(in.namespace)
	case in.namespaceGiven && named != in.namespace:
		return fmt.Errorf("metadata.namespace: %q: differs from -n %s; leave out one of them", named, in.namespace)
	}
	switch {
	case !commands.IsJob(object):
		in.others = append(in.others, object)
	case in.job != nil:
		return errors.New("is a second job, and run follows only one; give each a file of its own, or use kubectl apply")
	default:
		in.job = object
	}
	return nil
}
