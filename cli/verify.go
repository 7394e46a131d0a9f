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
	requirePath(command, &vkPath, "vk", "verifying key, or a prepared file with one")
	requirePath(command, &proofPath, "proof", "proof: compressed or raw")
	requirePath(command, &publicPath, "public", "public witness in gnark's binary form")
	hash := addHashFlag(command.Flags(), "gnark", "keccak256", "sha256")

	command.RunE = action(func(c *console, _ []string) error {
		vk, err := readVerifyingKey(vkPath)
		if err != nil {
			return err
		}
		proof, err := gnarkfile.ReadProof(string(proofPath), vk.Curve)
		if err != nil {
			return err
		}
		public, err := gnarkfile.ReadPublicWitness(string(publicPath), vk.Curve)
		if err != nil {
			return err
		}
		if proof.Commitments != vk.Commitments {
			err = fmt.Errorf("%s has %d commitments, and %s takes %d", proofPath, proof.Commitments, vkPath, vk.Commitments)
		} else if err = groth16.Verify(proof.Proof, vk.VerifyingKey, public, hash.forVerifier()); err != nil {
			err = fmt.Errorf("%s refuses %s with %s: %w", vkPath, proofPath, publicPath, err)
		}
		if c.set("valid", err == nil); err != nil {
			return fmt.Errorf("the proof is invalid: %w", err)
		}
		c.result("the proof is valid")
		return nil
	})
	return command
}
