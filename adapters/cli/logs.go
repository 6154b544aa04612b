package cli

import (
	"github.com/spf13/cobra"

	"github.com/firesteel-operator/firesteel/adapters/kubernetes/commands"
)

// withPods are the kinds that have a log and a UI.
const withPods = commands.Applications | commands.Clusters | commands.Servers

func newLogsCommand() *cobra.Command {
	var cluster clusterFlags
	var options commands.LogOptions
	var tail int64
	command := &cobra.Command{
		Use:   "logs [KIND/]NAME",
		Short: "Print the log of a driver, a master or an executor",
		Long: `Print the log of a job's driver, a cluster's master or a server. For a pod that
is gone, print the cause that the status holds.`,
		Example: `  # Follow the driver, across attempts, until the job ends
  firesteel logs -f etl -n jobs

  # The last lines of executor 2
  firesteel logs etl --executor 2 --tail 100`,
		RunE: func(command *cobra.Command, args []string) error {
			if tail >= 0 {
				options.Tail = &tail
			}
			client, object, err := cluster.findOne(command, args, withPods)
			if err != nil {
				return err
			}
			err = client.Logs(command.Context(), object, options, command.OutOrStdout())
			if options.Follow && command.Context().Err() != nil {
				return nil // Ctrl-C is the usual end.
			}
			return err
		},
	}
	flags := command.Flags()
	flags.BoolVarP(&options.Follow, "follow", "f", false, "go on as the log grows; for a job's driver, across attempts")
	flags.StringVar(&options.Executor, "executor", "", "`ID` of an executor, or the number of a cluster's worker")
	flags.StringVarP(&options.Container, "container", "c", "", "`NAME` of a container (default: Spark's)")
	flags.Int64Var(&tail, "tail", -1, "start with the last `LINES`, or -1 for all")
	for _, name := range []string{"executor", "container", "tail"} {
		completeFlag(command, name, cobra.NoFileCompletions)
	}
	cluster.addTo(command)
	cluster.takeNames(command, withPods, false)
	return command
}
