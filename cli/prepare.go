package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/prepared"
	"github.com/gnitro/gnitro/setup"
)

func prepareCommand() *cobra.Command {
	var (
		in      inputs
		outPath path
	)
	command := &cobra.Command{
		Use:   "prepare",
		Short: "Check a circuit and its key once, and write a file from which proofs start fast",
		Long: `Check a circuit and its key once, and write a file from which proofs start fast,
on either back end: pass it as --key, with no --circuit. With --vk the file holds
that key too, and every proof from it is verified before it is written.`,
		Args: cobra.NoArgs,
	}
	command.Flags().Var(&in.circuitPath, "circuit", "gnark's constraint system, which its key needs, or circom's .r1cs to include")
	requirePath(command, &in.keyPath, "key", "proving key: gnark's in any encoding, or a .zkey")
	requirePath(command, &outPath, "out", "where to write the file, usually NAME.gnitro")
	command.Flags().Var(&in.vkPath, "vk", "verifying key to include")
	in.addSkipFlag(command)
	backends := addBackendFlags(command.Flags())

	command.RunE = action(func(c *console, _ []string) error {
		if err := checkOutputs([]path{outPath}, []path{in.circuitPath, in.keyPath, in.vkPath}); err != nil {
			return err
		}
		if prepared.Is(string(in.keyPath)) {
			return fmt.Errorf("%s is prepared already: --key takes gnark's proving key or a .zkey", in.keyPath)
		}
		if err := in.checkKind(); err != nil {
			return err
		}
		if in.kind == circomKey && in.vkPath != "" {
			return usagef("%s holds its verifying key: leave out --vk", in.keyPath)
		}
		b, err := backends.open(c)
		if err != nil {
			return err
		}
		opts := []setup.Option{setup.WithBackend(b)}
		if in.skipChecks {
			opts = append(opts, setup.WithoutChecks())
		}
		if in.kind == circomKey {
			err = c.run(step{"prepare", func(ctx context.Context) error {
				return setup.PrepareCircom(ctx, string(outPath), string(in.keyPath), string(in.circuitPath), opts...)
			}})
		} else {
			err = in.prepareGnark(c, b, outPath, opts)
		}
		if err == nil {
			wrote(c, string(outPath))
		}
		return err
	})
	return command
}

func (in *inputs) prepareGnark(c *console, b backend.Backend, outPath path, opts []setup.Option) error {
	if err := c.run(step{"read circuit", in.readCircuit}); err != nil {
		return err
	}
	if err := in.checkHints(); err != nil {
		c.report("warning", err.Error()) // The program that proves may be another.
	}
	if err := in.readVerifyingKey(); err != nil {
		return err
	}
	return c.run(
		step{"read key", func(ctx context.Context) error { return in.readKey(ctx, b, false) }}, // Prepare checks it.
		step{"prepare", func(ctx context.Context) error {
			return in.blame(setup.Prepare(ctx, string(outPath), in.circuit, in.key, in.vk, opts...))
		}},
	)
}
