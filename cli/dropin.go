package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

// acceptRapidsnark lets the root command take rapidsnark's four paths in place of its file flags.
func acceptRapidsnark(command *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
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

// dropIn proves as rapidsnark and snarkjs do: with nothing printed but warnings, with no check of the key's
// points, and with every mistake in the paths a failure.
func (j *proving) dropIn(c *console, args []string, verbose bool) error {
	if j.bundled, j.skipChecks = true, true; !verbose {
		c.quiet, c.progress.terminal = true, false
	}
	*j.format = cmp.Or(*j.format, snarkjsForm)
	err := setPaths(args, &j.keyPath, &j.witnessPath, &j.outPath, &j.publicPath)
	if err == nil {
		err = j.run(c)
	}
	if usage := new(usageError); errors.As(err, usage) {
		return usage.error
	}
	return err
}

// snarkjsCommands are `groth16 prove` and `groth16 verify`, and their short names.
func snarkjsCommands() []*cobra.Command {
	group := &cobra.Command{
		Use: "groth16", Short: "Prove and verify with snarkjs's arguments", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return usagef("choose prove or verify") },
	}
	group.AddCommand(snarkjsProve("prove"), snarkjsVerify("verify"))
	prove, verify := snarkjsProve("g16p"), snarkjsVerify("g16v")
	prove.Hidden, verify.Hidden = true, true
	return []*cobra.Command{group, prove, verify}
}

func snarkjsProve(name string) *cobra.Command {
	j := proving{outPath: "proof.json", publicPath: "public.json", format: new(string)}
	j.keyPath, j.witnessPath = "circuit_final.zkey", "witness.wtns"
	command := &cobra.Command{
		Use:   name + " [circuit_final.zkey] [witness.wtns] [proof.json] [public.json]",
		Short: "Make a proof, check it against the key, and write it", Args: cobra.MaximumNArgs(4),
	}
	command.Flags().Var(&j.circuitPath, "circuit", "the .r1cs, with which an error names the constraint that fails")
	j.solver, j.showValues, j.backends = new(string), addShowValuesFlag(command), addBackendFlags(command.Flags())
	j.force = addForceFlag(command)
	verbose := command.Flags().BoolP("verbose", "v", false, "report the back end and the stages")
	command.RunE = action(func(c *console, args []string) error { return j.dropIn(c, args, *verbose) })
	return command
}

func snarkjsVerify(name string) *cobra.Command {
	v := verifying{vkPath: "verification_key.json", publicPath: "public.json", proofPath: "proof.json"}
	command := &cobra.Command{
		Use: name + " [verification_key.json] [public.json] [proof.json]", Short: "Check a proof", Args: cobra.MaximumNArgs(3),
	}
	command.Flags().BoolP("verbose", "v", false, "has no effect")
	command.RunE = action(func(c *console, args []string) error {
		if err := setPaths(args, &v.vkPath, &v.publicPath, &v.proofPath); err != nil {
			return err
		}
		return v.run(c, "OK! The proof is valid")
	})
	return command
}
