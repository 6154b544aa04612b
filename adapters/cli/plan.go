package cli

import (
	"github.com/spf13/cobra"

	"github.com/firesteel-operator/firesteel/adapters/simulator"
)

func newPlanCommand() *cobra.Command {
	var options simulator.PlanOptions
	var format string
	command := &cobra.Command{
		Use:   "plan -f FILE --wait p95=10m",
		Short: "Find the least quota with which a workload meets a target",
		Long: `Plan searches for the least nominal quota with which every job is admitted and
each target for waiting holds, and prints it beside today's. It checks its answer
by simulating it, and needs no cluster.

It reads what "simulate" reads. If the input has no ClusterQueue, it proposes one
for each of the jobs' queues.`,
		Example: `  # How much quota does the example day need, and what does that cost?
  firesteel plan -f examples/simulate --wait p95=10m --price cpu=0.04,memory=0.005

  # Plan for more jobs, hold one queue to more, and write the changed ClusterQueues
  firesteel plan -f examples/simulate --wait p95=10m --wait analytics:max=1m --growth 30% -o yaml

  # Propose queues for what ran without Kueue
  firesteel plan -f ran.yaml --queue-by namespace --wait '*:p95=10m' -o yaml > queues.yaml`,
		RunE: func(command *cobra.Command, _ []string) error {
			options.JSON, options.YAML = format == "json", format == "yaml"
			return runSimulator(command, &options.Options, options.Validate(), func() error { return simulator.RunPlan(command.Context(), options) })
		},
	}
	addFilesFlag(command, &options.Files)
	addOutputFlag(command, &format, "text", "yaml", "json")
	addSimulatorFlags(command, &options.Options)
	command.Flags().Var(waitTargets{&options.Targets}, "wait", "`TARGET` for waits: p50, p95 or max, as p95=10m for all jobs, QUEUE:p95=10m, or '*:p95=10m' for each queue; repeatable")
	completeFlag(command, "wait", cobra.FixedCompletions([]string{"p50=", "p95=", "max="}, cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace))
	return command
}
