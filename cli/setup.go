package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/keys"
	"github.com/gnitro/gnitro/setup"
)

func setupCommand() *cobra.Command {
	var j inputs
	command := &cobra.Command{
		Use:   "setup",
		Short: "Make a proving key and a verifying key, for development",
		Long: `Make a proving key and a verifying key, for development.

This is a one-party setup: whoever ran it could have kept its secrets, and could
then prove anything. Keys for production come from a ceremony.

For circom's .r1cs it writes a .zkey and a verification_key.json, which snarkjs
takes too. It needs no .ptau file.
A ceremony starts with 'prove groth16 setup'.`,
		Args: cobra.NoArgs,
	}
	requirePath(command, &j.circuitPath, "circuit", "gnark's constraint system, or circom's .r1cs")
	requirePath(command, &j.keyPath, "key", "where to write the proving key")
	requirePath(command, &j.vkPath, "vk", "where to write the verifying key")
	encoding := addChoice(command.Flags(), "format", "of gnark's proving key: compressed is half the size",
		slices.Sorted(maps.Keys(gnarkfile.KeyFormats))...)
	j.offset.add(command, "--circuit")
	force := command.Flags().Bool("force", false, "replace existing keys")
	backends := addBackendFlags(command.Flags())

	command.RunE = action(func(c *console, _ []string) error {
		if err := c.checkOutputs([]path{j.keyPath, j.vkPath}, []path{j.circuitPath}, func(p path, found format.Kind) error {
			if found != format.Empty && !*force {
				return fmt.Errorf("%s exists, and a key cannot be made again: pass --force to replace it", p)
			}
			return nil
		}); err != nil {
			return err
		}
		b, err := backends.open(c)
		if err != nil {
			return err
		}
		j.offset.applyTo(c, j.circuitPath)
		if j.circuitFile, err = c.open(j.circuitPath, "circuit"); err != nil {
			return err
		}
		var key, vk io.WriterTo
		switch {
		case j.circuitFile.Kind != format.CircomCircuit:
			key, vk, err = j.setUpGnark(c, b, *encoding)
		case command.Flags().Changed("format"):
			err = usagef("a circom key is always a .zkey: leave out --format")
		default:
			key, vk, err = j.setUpCircom(c, b)
		}
		if err != nil {
			return err
		}
		c.warn("these keys come from a one-party setup, and are for development only")
		return c.write(c.outputFile(j.keyPath, key), c.outputFile(j.vkPath, vk))
	})
	return command
}

func (in *inputs) setUpGnark(c *console, b backend.Backend, encoding string) (key, vk io.WriterTo, err error) {
	if err := c.run(step{"read circuit", in.readCircuit}, step{"setup", func(ctx context.Context) (err error) {
		in.key, in.vk, err = setup.SetupContext(ctx, in.circuit, setup.WithBackend(b))
		return err
	}}); err != nil {
		return nil, nil, err
	}
	return gnarkfile.KeyFormats[encoding](in.key), in.vk, nil
}

func (in *inputs) setUpCircom(c *console, b backend.Backend) (key, vk io.WriterTo, err error) {
	var made keys.CircomKeys
	err = c.run(step{"setup", func(ctx context.Context) (err error) {
		made, err = keys.GenerateCircom(ctx, b, in.circuitFile)
		return err
	}})
	return made.Zkey, bytes.NewReader(made.VerifyingKey), err
}
