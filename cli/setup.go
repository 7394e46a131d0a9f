package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/setup"
)

func setupCommand() *cobra.Command {
	var j inputs
	command := &cobra.Command{
		Use:   "setup",
		Short: "Make a proving key and a verifying key, for development",
		Long: `Make a proving key and a verifying key, for development.

This is a one-party setup: whoever ran it could have kept its secrets, and could
then prove anything. Keys for production come from a ceremony.`,
		Args: cobra.NoArgs,
	}
	requirePath(command, &j.circuitPath, "circuit", "gnark constraint system")
	requirePath(command, &j.keyPath, "key", "where to write the proving key")
	requirePath(command, &j.vkPath, "vk", "where to write the verifying key")
	encoding := addChoice(command.Flags(), "format", "of the proving key: compressed is half the size",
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
		if err := c.run(step{"read circuit", j.readCircuit}, step{"setup", func(ctx context.Context) (err error) {
			j.key, j.vk, err = setup.SetupContext(ctx, j.circuit, setup.WithBackend(b))
			return err
		}}); err != nil {
			return err
		}
		c.warn("these keys come from a one-party setup, and are for development only")
		return c.write(c.outputFile(j.keyPath, gnarkfile.KeyFormats[*encoding](j.key)), c.outputFile(j.vkPath, j.vk))
	})
	return command
}
