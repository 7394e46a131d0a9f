package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gnitro/gnitro/internal/format/proofform"
)

// acceptRapidsnark lets the root command take rapidsnark's four paths in place of its file flags, or its verifier's three.
func acceptRapidsnark(command *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return nil
	case isVerifierLine(args):
		var given []string
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			delete(flag.Annotations, cobra.BashCompOneRequiredFlag)
			if flag.Changed && flag.Name != jsonFlag {
				given = append(given, flag.Name)
			}
		})
		if len(given) > 0 {
			return fmt.Errorf("three paths check a proof, so leave out --%s", given[0])
		}
		return nil
	case len(args) == 4:
		for _, name := range []string{"key", "witness", "out", "public"} {
			flag := command.Flags().Lookup(name)
			if flag.Changed {
				return fmt.Errorf("the four paths stand for --key, --witness, --out and --public, so leave out --%s", name)
			}
			delete(flag.Annotations, cobra.BashCompOneRequiredFlag)
		}
		return nil
	case strings.HasSuffix(args[0], ".json"):
		return failure{errors.New(verifierUsage)}
	case strings.HasSuffix(args[0], ".zkey") || isFile(args[0]):
		return failure{errors.New("expected four paths: circuit.zkey witness.wtns proof.json public.json")}
	}
	message := fmt.Sprintf("unknown command %q", args[0])
	command.SuggestionsMinimumDistance = 2
	if similar := command.SuggestionsFor(args[0]); len(similar) > 0 {
		message += ": did you mean " + strings.Join(similar, " or ") + "?"
	}
	return errors.New(message)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// setPaths fills paths from arguments, of which there may be fewer.
func setPaths(args []string, paths ...*path) error {
	for i, arg := range args {
		if err := paths[i].Set(arg); err != nil {
			return err
		}
	}
	return nil
}

// dropIn runs a command as rapidsnark and snarkjs do: its arguments replace the paths, nothing is printed but
// warnings, and every mistake in the paths is a failure.
func (c *console) dropIn(args []string, paths []*path, verbose bool, run func(*console) error) error {
	if !verbose {
		c.quiet, c.progress.terminal = true, false
	}
	err := setPaths(args, paths...)
	if err == nil {
		err = run(c)
	}
	if usage := new(usageError); errors.As(err, usage) {
		return usage.error
	}
	return err
}

func (j *proving) rapidsnarkPaths() []*path {
	return []*path{&j.keyPath, &j.witnessPath, &j.outPath, &j.publicPath}
}

// runForCircom proves as rapidsnark and snarkjs do, with no check of the key's points.
func (j *proving) runForCircom(c *console) error {
	j.bundled, j.skipChecks = true, true
	*j.format = cmp.Or(*j.format, proofform.Snarkjs)
	return j.run(c)
}
