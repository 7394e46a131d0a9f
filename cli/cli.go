// Package cli is the prove command. A circuit with hints of its own needs a build that has them:
//
//	func main() {
//		solver.RegisterHint(myHint)
//		cli.Main()
//	}
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/consensys/gnark/logger"
	"github.com/spf13/cobra"

	_ "github.com/gnitro/gnitro/stdhints" // Circuits from files bring no hints with them.
)

// Exit codes.
const (
	exitSuccess = 0
	exitFailure = 1
	exitUsage   = 2
)

// Run runs the command and returns its exit code: 0 for success, 1 for a failure or an invalid
// proof, 2 for a usage error. A nil writer discards. It disables gnark's global logger, which would
// print wire values.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	logger.Disable()
	if stdout == nil {
		stdout = io.Discard
	}
	if stderr == nil {
		stderr = io.Discard
	}
	if ctx == nil {
		fmt.Fprintf(stderr, "prove: the context is nil\n")
		return exitUsage
	}
	root := proveCommand()
	root.AddCommand(batchCommand(), verifyCommand(), setupCommand(), prepareCommand(), inspectCommand(), solidityCommand(),
		convertCommand(), verifierCommand(), crosscheckCommand(), devicesCommand(), benchCommand(), serveCommand(), workerCommand(), phase2Command())
	root.AddCommand(snarkjsCommands()...)
	root.PersistentFlags().Bool(jsonFlag, false, "print the result as JSON")
	addVersionFlag(root)
	root.SetArgs(respell(args))
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SilenceErrors, root.SilenceUsage = true, true

	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitSuccess
	}
	if errors.As(err, new(printedError)) {
		return exitFailure
	}
	fmt.Fprintf(stderr, "%s: %v\n", root.Name(), err)
	if errors.As(err, new(failure)) {
		return exitFailure
	}
	fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", command.CommandPath())
	return exitUsage
}

// failure marks an error as a command's own. All others are cobra's or a usageError.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// printedError is a failure that its command has printed already, in another program's words.
type printedError struct{ error }

// usageError is a mistake in the arguments that only the command can see.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// action adapts a command's body to cobra.
func action(body func(*console, []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		c := newConsole(command)
		err := body(c, args)
		for _, cleanup := range c.cleanups {
			err = errors.Join(err, cleanup())
		}
		err = errors.Join(err, c.finish(err))
		if err == nil || errors.As(err, new(usageError)) {
			return err
		}
		return failure{err}
	}
}
