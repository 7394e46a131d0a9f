package cli

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/internal/gnarkfile"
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
	format := addChoice(command.Flags(), "format", "of the proving key: compressed is half the size",
		slices.Sorted(maps.Keys(gnarkfile.KeyFormats))...)
	force := command.Flags().Bool("force", false, "replace existing keys")
	backends := addBackendFlags(command.Flags())

	command.RunE = action(func(c *console, _ []string) error {
		outputs := []path{j.keyPath, j.vkPath}
		if err := checkOutputs(outputs, []path{j.circuitPath}); err != nil {
			return err
		}
		for _, output := range outputs {
			if info, err := os.Stat(string(output)); err == nil && info.Size() > 0 && !*force {
				return fmt.Errorf("%s exists, and a key cannot be made again: pass --force to replace it", output)
			}
		}
		b, err := backends.open(c)
		if err != nil {
			return err
		}
		if err := c.run(step{"read circuit", j.readCircuit}, step{"setup", func(context.Context) (err error) {
			j.key, j.vk, err = setup.Setup(j.circuit, setup.WithBackend(b))
			return err
		}}); err != nil {
			return err
		}
		c.report("warning", "these keys come from a one-party setup, and are for development only")
		return write(c,
			gnarkfile.Output{Path: string(j.keyPath), Content: gnarkfile.KeyFormats[*format](j.key)},
			gnarkfile.Output{Path: string(j.vkPath), Content: j.vk})
	})
	return command
}
