package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/firesteel-operator/firesteel/adapters/kubernetes/commands"
)

type listFlags struct {
	cluster              clusterFlags
	all, noHeaders       bool
	selector, by, format string
}

func newListCommand() *cobra.Command {
	var f listFlags
	command := &cobra.Command{
		Use:   "list [KIND]",
		Short: "Show what runs, waits and failed, and what it used",
		Long: `List jobs, clusters, servers and schedules, and why each waits or failed.
Usage is what the pods have requested up to now, over all attempts.`,
		Example: `  # Everything in every namespace, with messages
  firesteel list -A -o wide

  # What each team has used
  firesteel list -A --by team`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) (words []string, _ cobra.ShellCompDirective) {
			if len(args) == 0 {
				words = kindWords()
			}
			return words, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: f.run,
	}
	flags := command.Flags()
	flags.BoolVarP(&f.all, "all-namespaces", "A", false, "list every namespace")
	flags.StringVarP(&f.selector, "selector", "l", "", "label `SELECTOR`, such as team=ml")
	flags.StringVar(&f.by, "by", "", "sum by the values of a `LABEL`")
	flags.BoolVar(&f.noHeaders, "no-headers", false, "leave out the headers of a table")
	completeFlag(command, "selector", cobra.NoFileCompletions)
	completeFlag(command, "by", cobra.NoFileCompletions)
	addOutputFlag(command, &f.format, "table", "wide", "json")
	f.cluster.addTo(command)
	return command
}

func (f *listFlags) parse(command *cobra.Command, args []string) ([]*commands.Type, error) {
	if _, err := labels.Parse(f.selector); err != nil {
		return nil, usageErrorf("--selector: %w", err)
	}
	if command.Flag("by").Changed && len(validation.IsQualifiedName(f.by)) > 0 {
		return nil, usageErrorf("--by: %q is not the key of a label: give one such as team", f.by)
	}
	if len(args) > 0 {
		return parseKind(args[0])
	}
	return commands.Types(), nil
}

func (f *listFlags) run(command *cobra.Command, args []string) error {
	among, err := f.parse(command, args)
	if err != nil {
		return err
	}
	client, namespace, err := f.cluster.connect(command)
	if err != nil {
		return err
	}
	if f.all {
		namespace = ""
	}
	now, stdout := time.Now(), command.OutOrStdout()
	items, err := client.List(command.Context(), among, namespace, f.selector, now)
	options := printers.PrintOptions{NoHeaders: f.noHeaders, Wide: f.format == "wide", WithNamespace: f.all && f.by == ""}
	switch {
	case err != nil:
		return err
	case f.format == "json" && f.by != "":
		return printJSON(stdout, listOf[commands.Total]{f.by, commands.Totals(items, f.by)})
	case f.format == "json":
		return printJSON(stdout, listOf[commands.Item]{Items: items})
	case len(items) == 0 && f.all:
		fmt.Fprintln(command.ErrOrStderr(), "No resources found.")
		return nil
	case len(items) == 0:
		fmt.Fprintf(command.ErrOrStderr(), "No resources found in namespace %s.\n", plain(namespace))
		return nil
	case f.by != "":
		return printTables(stdout, options, totalsTable(f.by, commands.Totals(items, f.by)))
	}
	return printTables(stdout, options, jobsTable(items, now), schedulesTable(items, now))
}

type listOf[T any] struct {
	By    string `json:"by,omitempty"`
	Items []T    `json:"items"`
}
