// Package cli is the firesteel command line.
//
// Results go to standard output and all else to standard error. The exit code
// is 0 for success, 1 for bad input or failure, and 2 for bad usage.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
)

const (
	exitSuccess = 0
	exitFailure = 1
	exitUsage   = 2
)

// Dependencies is what the commands need from the program around them.
type Dependencies struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// RunOperator runs the operator until ctx ends, and returns nil after a
	// clean stop. Without it there is no operator command.
	RunOperator func(ctx context.Context, options OperatorOptions) error
	// NewExplainer connects to a cluster. Without it there is no explain command.
	NewExplainer func(*rest.Config) (Explainer, error)
}

// Run carries out a command line and returns its exit code. As in os.Args,
// args[0] is the name of the program.
func Run(ctx context.Context, args []string, deps Dependencies) int {
	deps.Stdin = interruptible{ctx, cmp.Or[io.Reader](deps.Stdin, os.Stdin)}
	root, rest := newRoot(deps), []string{}
	if len(args) > 0 {
		rest = append(rest, args[1:]...)
		rest = adaptToKubectl(root, args[0], rest)
	}
	root.SetArgs(rest)

	command, err := root.ExecuteContextC(ctx)
	var failed failure
	switch {
	case err == nil:
		return exitSuccess
	case errors.Is(err, errReported):
		return exitFailure
	case errors.As(err, &failed):
		printError(deps.Stderr, err)
		return exitFailure
	default:
		printError(deps.Stderr, err)
		fmt.Fprintf(deps.Stderr, "Run '%s --help' for usage.\n", command.CommandPath())
		return exitUsage
	}
}

func newRoot(deps Dependencies) *cobra.Command {
	root := &cobra.Command{
		Use:   "firesteel",
		Short: "Run Apache Spark on Kubernetes",
		Long:  "Firesteel is a Kubernetes operator for Apache Spark. It serves SparkApplication\nand SparkCluster of the spark.apache.org API.",
		Example: `  # Check manifests before applying them
  firesteel validate -f jobs/

  # Run a job and follow its log
  firesteel run -f etl.yaml -n jobs

  # Ask why a job is not running
  firesteel explain pi -n jobs`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(deps.Stdin)
	root.SetOut(deps.Stdout)
	root.SetErr(deps.Stderr)

	root.AddCommand(newValidateCommand(), newRenderCommand())
	root.AddCommand(newRunCommand(), newListCommand(), newLogsCommand(), newUICommand())
	root.AddCommand(newSuspendCommand(), newResumeCommand(), newKillCommand(), newRerunCommand())
	if deps.NewExplainer != nil {
		root.AddCommand(newExplainCommand(deps.NewExplainer))
	}
	if deps.RunOperator != nil {
		root.AddCommand(newOperatorCommand(deps.RunOperator))
	}

	root.AddCommand(newSimulateCommand(), newPlanCommand())
	root.AddCommand(newVersionCommand())

	for _, command := range root.Commands() {
		markFailures(command)
	}
	refuseUnknownTopics(root)
	return root
}

// adaptToKubectl makes help speak of "kubectl NAME" when the program is
// installed as kubectl-NAME, and answers kubectl's completion requests when it
// is installed as kubectl_complete-NAME.
func adaptToKubectl(root *cobra.Command, program string, args []string) []string {
	program = strings.TrimSuffix(filepath.Base(program), ".exe")
	if strings.HasPrefix(program, "kubectl_complete-") {
		return append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	if name, isPlugin := strings.CutPrefix(program, "kubectl-"); isPlugin {
		display := "kubectl " + name
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: display}
		for _, command := range append(root.Commands(), root) {
			command.Example = strings.ReplaceAll(command.Example, " firesteel ", " "+display+" ")
		}
	}
	return args
}

// refuseUnknownTopics makes "help nonsense" and "completion nonsense" bad
// usage. Left alone, cobra prints help for both and reports success.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "completion":
			command.RunE = func(*cobra.Command, []string) error {
				return usageErrorf("name a shell: bash, zsh, fish or powershell")
			}
		case "help":
			command.Args = func(_ *cobra.Command, topic []string) error {
				_, _, err := root.Find(topic)
				return err
			}
		}
	}
}
