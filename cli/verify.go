package cli

import (
	"fmt"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/internal/gnarkfile"
)

func verifyCommand() *cobra.Command {
	var vkPath, proofPath, publicPath path
	command := &cobra.Command{Use: "verify", Short: "Check a proof with gnark's verifier", Args: cobra.NoArgs}
	requirePath(command, &vkPath, "vk", "verifying key")
	requirePath(command, &proofPath, "proof", "proof: compressed or raw")
	requirePath(command, &publicPath, "public", "public witness in gnark's binary form")

	command.RunE = action(func(c *console, _ []string) error {
		vk, on, err := gnarkfile.ReadVerifyingKey(string(vkPath))
		if err != nil {
			return err
		}
		proof, err := gnarkfile.ReadProof(string(proofPath), on)
		if err != nil {
			return err
		}
		w, err := gnarkfile.ReadWitness(string(publicPath), on)
		if err != nil {
			return err
		}
		public, err := w.Public() // A full witness serves as well.
		if err != nil {
			return err
		}
		if err := groth16.Verify(proof, vk, public); err != nil {
			return fmt.Errorf("the proof is invalid: %w", err)
		}
		c.result("the proof is valid")
		return nil
	})
	return command
}
