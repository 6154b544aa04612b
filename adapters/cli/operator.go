package cli

import (
	"context"

	"github.com/spf13/cobra"
)

// OperatorOptions holds the flags of the operator command. An empty field was not given.
type OperatorOptions struct {
	// Kubeconfig is the file to use in place of KUBECONFIG or the pod's service account.
	Kubeconfig string
	// ConfigFile is the properties file.
	ConfigFile string
	// Settings holds each --set as KEY=VALUE, in the order given.
	Settings []string
	// MetricsBindAddress and HealthProbeBindAddress are HOST:PORT, or "0" for off.
	MetricsBindAddress, HealthProbeBindAddress string
}

func newOperatorCommand(run func(context.Context, OperatorOptions) error) *cobra.Command {
	var options OperatorOptions
	command := &cobra.Command{
		Use:   "operator",
		Short: "Run the operator",
		Long:  "Run the operator until it gets SIGINT or SIGTERM. Logs go to standard error.",
		Example: `  # Serve two namespaces of the cluster in KUBECONFIG
  firesteel operator --set spark.kubernetes.operator.watchedNamespaces=jobs,adhoc

  # Take the settings from a file, and open no port
  firesteel operator --config operator.properties --metrics-bind-address 0 --health-probe-bind-address 0`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			return run(command.Context(), options)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.Kubeconfig, "kubeconfig", "", "kubeconfig `FILE` (default: KUBECONFIG, or the pod's service account)")
	addSettingsFlags(command, &options.ConfigFile, &options.Settings)
	flags.StringVar(&options.MetricsBindAddress, "metrics-bind-address", "", "`HOST:PORT` for metrics, or 0 for none (default: the port in the settings)")
	flags.StringVar(&options.HealthProbeBindAddress, "health-probe-bind-address", "", "`HOST:PORT` for /healthz and /readyz, or 0 for none (default: the port in the settings)")
	return command
}
