package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/firesteel-operator/firesteel/adapters/simulator"
)

func newSimulateCommand() *cobra.Command {
	var options simulator.Options
	var format string
	command := &cobra.Command{
		Use:   "simulate -f FILE",
		Short: "Run a workload on a fake cluster, to see what a quota would do",
		Long: `Simulate runs jobs through the operator's own code and a model of Kueue, on a
virtual clock. It needs no cluster.

It reads Kueue's manifests, and jobs from any of these: a CSV file with the
columns arrival, duration, size, queue, priority and outcome; SparkApplication
and SparkCluster manifests; the output of "kubectl get sparkapp -o yaml"; or
Spark's event logs and the saved JSON of its History Server.
A Simulation object adds timed actions and faults.`,
		Example: `  # Run the example day
  firesteel simulate -f examples/simulate

  # Replay what ran under another quota, and compare
  kubectl get sparkapp -A -o yaml > ran.yaml
  firesteel simulate -f ran.yaml -f queues.yaml --compare smaller.yaml --report report.html`,
		RunE: func(command *cobra.Command, _ []string) error {
			options.JSON = format == "json"
			return runSimulator(command, &options, options.Validate(), func() error { return simulator.Run(command.Context(), options) })
		},
	}
	addFilesFlag(command, &options.Files)
	addOutputFlag(command, &format, "text", "json")
	addSimulatorFlags(command, &options)
	flags := command.Flags()
	flags.StringArrayVar(&options.Compare, "compare", nil, "`FILE` or folder of Kueue objects that replace or add to those of -f, for a second run; repeatable")
	flags.StringVar(&options.Timeline, "timeline", "", "list every step of the job called `NAME` or NAMESPACE/NAME")
	completeFlag(command, "timeline", cobra.NoFileCompletions)
	return command
}

// addSimulatorFlags adds the flags that simulate and plan share.
func addSimulatorFlags(command *cobra.Command, options *simulator.Options) {
	flags := command.Flags()
	flags.StringVar(&options.QueueBy, "queue-by", "", "give a queue to the jobs that name none, by this `RULE`: namespace or label:KEY")
	flags.StringArrayVar(&options.Columns, "column", nil, "read a table's own title as a column: `COLUMN=TITLE`, such as arrival=START_TS; repeatable")
	flags.BoolVar(&options.ReserveMax, "reserve-max", false, "reserve each job's maximum of executors, as the operator does with elastic quota off")
	flags.BoolVar(&options.CompareElastic, "compare-elastic", false, "show what elastic quota saves against --reserve-max")
	flags.Var(percentage{&options.Growth}, "growth", "add this `SHARE` of jobs, such as 30%")
	flags.Var(prices{&options.Prices}, "price", "`PRICES` of an hour of a core, a GiB or a device, such as cpu=0.04,memory=0.005,gpu=2.5; repeatable")
	flags.Uint64Var(&options.Seed, "seed", 1, "`NUMBER` that fixes the pods' delays and the random faults")
	flags.StringVar(&options.Report, "report", "", "write one offline HTML page with charts to `FILE`")
	completeFlag(command, "queue-by", cobra.FixedCompletions([]string{"namespace", "label:"}, cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace))
	for _, name := range []string{"column", "growth", "price", "seed"} {
		completeFlag(command, name, cobra.NoFileCompletions)
	}
}

// runSimulator gives the options the command's streams, and prints each problem of the input on its own line.
func runSimulator(command *cobra.Command, options *simulator.Options, misuse error, run func() error) error {
	if misuse != nil {
		return usageError{misuse}
	}
	if ending := strings.ToLower(filepath.Ext(options.Report)); slices.Contains([]string{".csv", ".tsv", ".yaml", ".yml", ".json"}, ending) {
		return usageErrorf("--report writes an HTML page, and would overwrite %s; end its name in .html", options.Report)
	}
	findings := findingPrinter{stream: command.ErrOrStderr(), colors: paletteFor(command.ErrOrStderr())}
	options.Stdin, options.Stdout = command.InOrStdin(), command.OutOrStdout()
	options.Warn = func(message string) { findings.print("", true, message) }
	if file, ok := command.ErrOrStderr().(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		options.Progress = file
	}
	err := run()
	if err == nil {
		return nil
	}
	if command.Context().Err() != nil {
		return errInterrupted
	}
	for _, line := range strings.Split(err.Error(), "\n") {
		findings.print("", false, line)
	}
	return errReported
}
