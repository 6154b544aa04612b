package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// addFilesFlag adds the required, repeatable -f. Pass its values to manifest.Read.
func addFilesFlag(command *cobra.Command, files *[]string) {
	command.Flags().StringArrayVarP(files, "filename", "f", nil, "`FILE` or folder to read, or - for standard input; repeatable")
	command.Args = func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) > 0:
			return fmt.Errorf("unexpected argument %q: put -f before each file, or give -f their folder", args[0])
		case len(*files) == 0:
			return errors.New("nothing to read: give -f a file, a folder, or - for standard input")
		}
		return nil
	}
	command.ValidArgsFunction = cobra.NoFileCompletions
}

// addOutputFlag adds -o, whose default is the first of formats.
func addOutputFlag(command *cobra.Command, format *string, formats ...string) {
	*format = formats[0]
	command.Flags().VarP(choice{format, formats}, "output", "o", "output `FORMAT`: "+strings.Join(formats, " or "))
	completeFlag(command, "output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
}

// addSettingsFlags adds --config and --set, which mean the same on every command.
func addSettingsFlags(command *cobra.Command, file *string, settings *[]string) {
	command.Flags().StringVar(file, "config", "", "properties `FILE` with the operator's settings")
	command.Flags().Var(assignments{settings}, "set", "one operator setting as `KEY=VALUE`, with its full key; repeatable, and wins over --config")
	completeFlag(command, "set", cobra.NoFileCompletions)
}

func completeFlag(command *cobra.Command, name string, complete cobra.CompletionFunc) {
	if err := command.RegisterFlagCompletionFunc(name, complete); err != nil {
		panic(err) // Only a misspelt or repeated flag name gets here.
	}
}

// choice is a flag value from a fixed list.
type choice struct {
	value   *string
	allowed []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return "string" }

func (c choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("use %s", strings.Join(c.allowed, " or "))
	}
	*c.value = value
	return nil
}

// assignments is a repeatable KEY=VALUE flag. Commas stay in the value.
type assignments struct{ values *[]string }

func (a assignments) String() string { return strings.Join(*a.values, " ") }
func (a assignments) Type() string   { return "stringArray" }

func (a assignments) Set(value string) error {
	if key, _, found := strings.Cut(value, "="); !found || strings.TrimSpace(key) == "" {
		return errors.New("write it as KEY=VALUE")
	}
	*a.values = append(*a.values, value)
	return nil
}
