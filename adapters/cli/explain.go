package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/registry"
	"github.com/firesteel-operator/firesteel/domain/explain"
	"github.com/firesteel-operator/firesteel/ports"
)

// A server that does not answer must not hang a terminal.
const explainRequestTimeout = 30 * time.Second

// Explainer says why the resources of one cluster are where they are.
type Explainer interface {
	// Explain looks among the given kinds, or among all if there are none.
	Explain(ctx context.Context, among []schema.GroupKind, key ports.Key) (explain.Report, error)
}

func newExplainCommand(newExplainer func(*rest.Config) (Explainer, error)) *cobra.Command {
	var cluster clusterFlags
	var format string
	command := &cobra.Command{
		Use:   "explain [KIND/]NAME",
		Short: "Say why a resource is where it is",
		Long: `Say why a SparkApplication or SparkCluster is not running, or why it stopped,
what happens next, and what you can do. It applies the operator's own rules to
what it reads, and changes nothing.`,
		Example: `  # Ask about an application or a cluster
  firesteel explain pi -n jobs

  # Name the kind when both have that name, and take the cause as one word
  firesteel explain sparkcluster/shared -o json | jq -r .reason`,
		RunE: func(command *cobra.Command, args []string) error {
			kind, name, err := parseTarget(strings.Join(args, "/"))
			if err != nil {
				return err
			}
			config, namespace, err := cluster.load()
			if err != nil {
				return err
			}
			config.Timeout, config.WarningHandler = cmp.Or(config.Timeout, explainRequestTimeout), rest.NoWarnings{}
			explainer, err := newExplainer(config)
			if err != nil {
				return err
			}
			report, err := explainer.Explain(command.Context(), kind, ports.Key{Namespace: namespace, Name: name})
			if err != nil {
				return err
			}
			if format == "json" {
				return printJSON(command.OutOrStdout(), report)
			}
			return printReport(command.OutOrStdout(), report, time.Now())
		},
	}
	cluster.addTo(command)
	cluster.takeNames(command, withPods, false)
	addOutputFlag(command, &format, "text", "json")
	return command
}

// parseTarget takes the spellings that kubectl takes. There are no kinds if none is given.
func parseTarget(target string) (among []schema.GroupKind, name string, err error) {
	var forms []string
	for _, kind := range registry.Kinds {
		if form := kind.ShortName() + "/NAME"; !slices.Contains(forms, form) {
			forms = append(forms, form)
		}
	}
	word, name, hasKind := strings.Cut(target, "/")
	if !hasKind {
		word, name = "", word
	}
	for _, kind := range registry.Called(word) {
		among = append(among, kind.GroupKind())
	}
	if hasKind && among == nil {
		return nil, "", usageErrorf("unknown kind %q: give one name, or %s", word, problem.OneOf(forms))
	}
	if name == "" || strings.Contains(name, "/") {
		return nil, "", usageErrorf("%q is not a name: give NAME, %s", target, problem.OneOf(forms))
	}
	return among, name, nil
}
