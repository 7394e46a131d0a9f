package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/internal/ethereum"
	"github.com/gnitro/gnitro/internal/gnarkfile"
)

func solidityCommand() *cobra.Command {
	var vkPath, outPath path
	command := &cobra.Command{Use: "solidity", Short: "Export gnark's Solidity verifier for a key", Args: cobra.NoArgs}
	requirePath(command, &vkPath, "vk", "verifying key, or a prepared file with one")
	requirePath(command, &outPath, "out", "where to write the contract")
	hash := addHashFlag(command.Flags(), "keccak256", "sha256")

	command.RunE = action(func(c *console, _ []string) error {
		if err := checkOutputs([]path{outPath}, []path{vkPath}); err != nil {
			return err
		}
		vk, err := readVerifyingKey(vkPath)
		if err != nil {
			return err
		}
		if err := ethereum.Check(vk.Curve.ID, vk.Public, vk.Commitments); err != nil {
			return fmt.Errorf("%s: %w", vkPath, err)
		}
		source, err := ethereum.Verifier(vk.VerifyingKey, hash.hasher())
		if err != nil {
			return err
		}
		return write(c, gnarkfile.Output{Path: string(outPath), Content: source})
	})
	return command
}
