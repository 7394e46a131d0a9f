package cli

import (
	"context"
	"encoding/hex"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/internal/ceremony/mpc"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/support/output"
)

func phase2Command() *cobra.Command {
	command := group("phase2", "Make a gnark circuit's keys in a ceremony, with the files of gnark's mpcsetup", "init, contribute, verify or seal",
		phase2InitCommand(), phase2ContributeCommand(), phase2VerifyCommand(), phase2SealCommand())
	command.Long = `Make a gnark circuit's keys in a ceremony, with the files of gnark's mpcsetup.

A coordinator runs init, each participant runs contribute on the file before, and
anyone can run verify and seal on all the files. The keys are sound if one
participant of each phase was honest.`
	return command
}

func phase2InitCommand() *cobra.Command {
	var (
		j                                phase2Job
		out, evaluationsPath, phase1Path path
	)
	command := &cobra.Command{
		Use:   "init OUT",
		Short: "Compute the initial parameters from a circuit and phase 1",
		Long: `Compute the initial parameters from a circuit and phase 1. No secret is involved.

A .ptau is cut to the circuit's domain. gnark's own phase 1 is used whole, as gnark
uses it, unless --cut is given: a larger domain slows down every proof.`,
		Args: cobra.ExactArgs(1),
	}
	j.addFlags(command)
	cobra.CheckErr(command.MarkFlagRequired("circuit"))
	command.Flags().Var(&evaluationsPath, "evaluations", "where to write what seal would otherwise compute again")
	command.Flags().Var(&phase1Path, "save-phase1", "where to write the phase 1 that was used, as gnark's SrsCommons")
	cut := command.Flags().Bool("cut", false, "cut gnark's phase 1 to the circuit's domain")
	force := addForceFlag(command)

	command.RunE = action(func(c *console, args []string) error {
		if err := setPaths(args, &out); err != nil {
			return usageError{err}
		}
		if err := c.checkOutputs([]path{out, evaluationsPath, phase1Path}, j.inputPaths(), keepKeys(*force, format.Empty)); err != nil {
			return err
		}
		if err := j.start(c); err != nil {
			return err
		}
		size := mpc.Size{Least: j.summary.Rows, Cut: *cut || j.firstOfPhase1.Kind == format.Ptau}
		if err := j.readPhase1(c, size); err != nil {
			return err
		}
		if j.Domain() > size.LeastDomain() {
			c.warn("phase 1 has a domain of %d points, and with --cut the keys would have %d", j.Domain(), size.LeastDomain())
		}
		if err := c.run(step{"initialise", j.initialize}); err != nil {
			return err
		}
		files := []output.File{c.outputFile(out, j.Phase2File(c.ctx))}
		if evaluationsPath != "" {
			files = append(files, c.outputFile(evaluationsPath, j.EvaluationsFile(c.ctx)))
		}
		if phase1Path != "" {
			files = append(files, c.outputFile(phase1Path, j.Phase1File(c.ctx)))
		}
		return c.writePhase2(j.Ceremony, files...)
	})
	return command
}

func phase2ContributeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "contribute IN OUT",
		Short: "Add a contribution to the latest file, and print its hash",
		Long: `Add a contribution to the latest file, and print its hash. Keep that, and look for
it in what verify prints at the end of the ceremony.

The secrets come from the system's random generator, mixed with text that you
give, and are never written. The contribution is verified before it is written.`,
		Args: cobra.ExactArgs(2),
	}
	var entropy entropyFlag
	entropy.add(command)
	backends := addBackendFlags(command.Flags())
	force := addForceFlag(command)

	command.RunE = action(func(c *console, args []string) error {
		var in, out path
		if err := setPaths(args, &in, &out); err != nil {
			return usageError{err}
		}
		if err := c.checkOutputs([]path{out}, []path{in}, keepKeys(*force, format.Empty)); err != nil {
			return err
		}
		ceremony, err := resumePhase2(c, backends, in)
		if err != nil {
			return err
		}
		text, err := entropy.read(c)
		if err != nil {
			return err
		}
		if err := c.run(step{"contribute", func(ctx context.Context) error { return ceremony.Contribute(ctx, text) }}); err != nil {
			return err
		}
		return c.writePhase2(ceremony, c.outputFile(out, ceremony.Phase2File(c.ctx)))
	})
	return command
}

// writePhase2 writes files, and prints the hash of the latest parameters.
func (c *console) writePhase2(ceremony mpc.Ceremony, files ...output.File) error {
	if err := c.write(files...); err != nil {
		return err
	}
	c.result("hash %x", ceremony.Hash())
	c.set("hash", hex.EncodeToString(ceremony.Hash()))
	return nil
}

func phase2VerifyCommand() *cobra.Command {
	var (
		j     phase2Job
		after path
	)
	command := &cobra.Command{
		Use:   "verify FILE...",
		Short: "Verify all contributions, in order, and print their hashes",
		Long: `Verify all contributions, in order, against a circuit and phase 1, and print their
hashes. The file from init may come first: to check it is faster than to compute it.

With --after it verifies only that they follow a file that was verified before.`,
		Args: cobra.MinimumNArgs(1),
	}
	j.addFlags(command)
	command.Flags().Var(&after, "after", "the verified file that the first one follows, in place of --circuit and --phase1")
	command.MarkFlagsOneRequired("circuit", "after")
	command.MarkFlagsMutuallyExclusive("circuit", "after")

	command.RunE = action(func(c *console, args []string) (err error) {
		if after == "" {
			err = j.verifyAll(c, args, false)
		} else if j.Ceremony, err = resumePhase2(c, j.backends, after); err == nil {
			err = j.appendAll(c, nil, args)
		}
		if err == nil {
			c.result("valid")
		}
		return err
	})
	return command
}

func phase2SealCommand() *cobra.Command {
	var (
		j      phase2Job
		beacon hexBytes
	)
	command := &cobra.Command{
		Use:   "seal FILE...",
		Short: "Verify all contributions, apply a beacon, and write the keys",
		Long: `Verify all contributions as verify does, apply a beacon, and write the keys. The
beacon is a public random value that nobody could know before the last
contribution. Whoever repeats this command gets the same keys.`,
		Args: cobra.MinimumNArgs(1),
	}
	j.addFlags(command)
	command.Flags().Var(&beacon, "beacon", "phase 2's beacon (required)")
	cobra.CheckErr(command.MarkFlagRequired("circuit"))
	cobra.CheckErr(command.MarkFlagRequired("beacon"))
	command.Flags().Var(&j.evaluationsPath, "evaluations", "the evaluations from init, which are then checked and not computed")
	requirePath(command, &j.keyPath, "key", "where to write the proving key")
	requirePath(command, &j.vkPath, "vk", "where to write the verifying key")
	encoding := addChoice(command.Flags(), "format", "of the proving key: compressed is half the size", slices.Sorted(maps.Keys(gnarkfile.KeyFormats))...)
	force := addForceFlag(command)

	command.RunE = action(func(c *console, args []string) error {
		if err := c.checkOutputs([]path{j.keyPath, j.vkPath}, j.inputPaths(args...), keepKeys(*force, format.Empty)); err != nil {
			return err
		}
		if err := j.verifyAll(c, args, true); err != nil {
			return err
		}
		var keys mpc.Keys
		if err := c.run(step{"seal", func(ctx context.Context) (err error) {
			keys, err = j.Seal(ctx, beacon)
			return err
		}}); err != nil {
			return err
		}
		return c.write(c.outputFile(j.keyPath, keys.File(*encoding)), c.outputFile(j.vkPath, keys.Verifying))
	})
	return command
}

// hexBytes is a value in hexadecimal, with or without 0x, or nil where it is not given. The empty value is spelt 0x,
// so that an unset shell variable cannot pass for it.
type hexBytes []byte

func (h *hexBytes) String() string { return hex.EncodeToString(*h) }
func (*hexBytes) Type() string     { return "hex" }

func (h *hexBytes) Set(value string) error {
	decoded, err := hex.DecodeString(strings.TrimPrefix(strings.ToLower(value), "0x"))
	if err != nil || value == "" {
		return errors.New("expected pairs of hexadecimal digits")
	}
	*h = append([]byte{}, decoded...)
	return nil
}
