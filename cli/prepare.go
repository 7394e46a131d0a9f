package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/keys"
)

func prepareCommand() *cobra.Command {
	var (
		in                     inputs
		outPath, generatorPath path
	)
	command := &cobra.Command{
		Use:   "prepare",
		Short: "Check a circuit and its key once, and write a file from which proofs start fast",
		Long: `Check a circuit and its key once, and write a file from which proofs start fast,
on either back end: pass it as --key, with no --circuit. With a verifying key,
from --vk or a combined file, it also checks that the two keys and the circuit
come from one setup. The file then holds that key too, and every proof from it is
verified before it is written.

With a .zkey and --generator, it compiles the witness generator into the file,
which then takes an input.json as its witness.`,
		Args: cobra.NoArgs,
	}
	command.Flags().Var(&in.circuitPath, "circuit", "gnark's constraint system, unless --key holds it, or circom's .r1cs to include")
	requirePath(command, &in.keyPath, "key", "proving key: gnark's, alone or combined with its circuit, or a .zkey")
	requirePath(command, &outPath, "out", "where to write the file, usually NAME.gnitro")
	command.Flags().Var(&in.vkPath, "vk", "verifying key to include")
	command.Flags().Var(&generatorPath, "generator", generatorUsage+" to compile and include")
	in.addKeyFlags(command)
	backends := addBackendFlags(command.Flags())
	force := addForceFlag(command)

	command.RunE = action(func(c *console, _ []string) error {
		if err := c.checkOutputs([]path{outPath}, []path{in.circuitPath, in.keyPath, in.vkPath, generatorPath}, keepKeys(*force, format.Prepared)); err != nil {
			return err
		}
		err := in.open(c)
		switch {
		case in.keyFile != nil && in.keyFile.Kind == format.Prepared:
			return fmt.Errorf("%s is prepared already: --key takes gnark's proving key or a .zkey", in.keyPath)
		case err != nil:
			return err
		case in.bundled && in.keyFile.Kind == format.Zkey && in.vkPath != "":
			return usagef("%s holds its verifying key: leave out --vk", in.keyPath)
		case !in.bundled && generatorPath != "":
			return usagef("%s: %w", in.keyPath, format.ErrGeneratorForGnark)
		}
		var generator *format.File
		if generatorPath != "" {
			if generator, err = c.open(generatorPath, "witness generator"); err != nil {
				return err
			}
		}
		b, err := backends.open(c)
		if err != nil {
			return err
		}
		content, err := in.prepare(c, keys.Config{Backend: b, Unchecked: in.skipChecks}, generator)
		if err != nil {
			return err
		}
		return c.write(c.outputFile(outPath, content))
	})
	return command
}

func (in *inputs) prepare(c *console, config keys.Config, generator *format.File) (content io.WriterTo, err error) {
	if in.bundled {
		err = c.run(step{"prepare", func(ctx context.Context) (err error) {
			content, err = keys.PrepareCircom(format.ReportMethod(ctx, c.reportGenerator), config, in.keyFile, in.circuitFile, generator)
			return err
		}})
		return content, err
	}
	if err := c.run(step{"read circuit", in.readCircuit}); err != nil {
		return nil, err
	}
	if err := in.checkHints(); err != nil {
		c.warn("%v", err) // The program that proves may be another.
	}
	if err := in.readVerifyingKey(c); err != nil {
		return nil, err
	}
	err = c.run(
		step{"read key", func(ctx context.Context) error { return in.readKey(ctx, config.Backend, false) }}, // The next step checks it.
		step{"prepare", func(ctx context.Context) (err error) {
			content, err = keys.PrepareGnark(ctx, config, in.circuit, in.key, in.vk)
			return in.blame(err)
		}},
	)
	return content, err
}
