package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/ethereum"
)

func solidityCommand() *cobra.Command {
	var vkPath, outPath path
	command := &cobra.Command{Use: "solidity", Short: "Export gnark's Solidity verifier, which takes --format calldata or json", Args: cobra.NoArgs}
	requirePath(command, &vkPath, "vk", "verifying key, or a prepared or combined file with one")
	var offset offsetFlag
	offset.add(command, "--vk")
	requirePath(command, &outPath, "out", "where to write the contract")
	hash, force := addContractHashFlag(command.Flags()), addForceFlag(command)

	command.RunE = action(func(c *console, _ []string) error {
		if err := hash.forContract(1); err != nil { // gnark's default is refused even where the key has no commitment.
			return err
		}
		if err := c.checkOutputs([]path{outPath}, []path{vkPath}, keepKeys(*force, format.Unknown)); err != nil {
			return err
		}
		offset.applyTo(c, vkPath)
		vk, err := read(c, vkPath, "verifying key", (*format.File).VerifyingKey)
		if err != nil {
			return err
		}
		if err := ethereum.Check(vk.Curve.ID, vk.Public, vk.Commitments); err != nil {
			return fmt.Errorf("%s: %w", vkPath, err)
		}
		if err := hash.choose(vk.Curve.ID); err != nil {
			return err
		}
		source, err := ethereum.Verifier(vk.VerifyingKey, hash.hasher)
		if err != nil {
			return err
		}
		return c.write(c.outputFile(outPath, source))
	})
	return command
}
