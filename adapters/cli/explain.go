package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/firesteel-operator/firesteel/adapters/kubernetes/commands"
	"github.com/firesteel-operator/firesteel/domain/explain"
	"github.com/firesteel-operator/firesteel/ports"
)

// A server that does not answer must not hang a terminal.
const explainRequestTimeout = 30 * time.Second

// Explainer says why the resources of one cluster are where they are.
type Explainer interface {
	// Explain takes a kind that runs pods.
	Explain(ctx context.Context, kind schema.GroupKind, key ports.Key) (explain.Report, error)
}

func newExplainCommand(newExplainer func(*rest.Config) (Explainer, error)) *cobra.Command {
	var cluster clusterFlags
	var format string
	command := &cobra.Command{
		Use:   "explain [KIND/]NAME",
		Short: "Say why a resource is where it is",
		Long: `Say why a job, a cluster, a server or a schedule is not running, or why it stopped,
what happens next, and what you can do. It applies the operator's own rules to
what it reads, and changes nothing.`,
		Example: `  # Ask about an application or a cluster
  firesteel explain pi -n jobs

  # Name the kind when both have that name, and take the cause as one word
  firesteel explain sparkcluster/shared -o json | jq -r .reason`,
		RunE: func(command *cobra.Command, args []string) error {
			_, object, err := cluster.findOne(command, args, withPods)
			if err != nil {
				return err
			}
			report, err := reportOn(command.Context(), object, &cluster, newExplainer)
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
	cluster.takeNames(command, commands.Everything, false)
	addOutputFlag(command, &format, "text", "json")
	return command
}

func reportOn(ctx context.Context, object *commands.Object, cluster *clusterFlags, newExplainer func(*rest.Config) (Explainer, error)) (explain.Report, error) {
	if object.Type.Class == commands.Schedules {
		return object.ExplainSchedule(time.Now()), nil
	}
	config, _, err := cluster.load()
	if err != nil {
		return explain.Report{}, err
	}
	config.Timeout, config.WarningHandler = cmp.Or(config.Timeout, explainRequestTimeout), rest.NoWarnings{}
	explainer, err := newExplainer(config)
	if err != nil {
		return explain.Report{}, err
	}
	return explainer.Explain(ctx, object.Type.GroupKind(), ports.Key{Namespace: object.GetNamespace(), Name: object.GetName()})
}
