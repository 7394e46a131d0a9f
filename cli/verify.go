package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/internal/circomfile"
	"github.com/gnitro/gnitro/internal/fieldhash"
	"github.com/gnitro/gnitro/internal/gnarkfile"
	"github.com/gnitro/gnitro/internal/jsonwitness"
	"github.com/gnitro/gnitro/internal/prepared"
)

// verifying is the files of a verification, each gnark's or snarkjs's.
type verifying struct {
	vkPath, proofPath, publicPath path
	hash                          hashFlag
}

func verifyCommand() *cobra.Command {
	var v verifying
	command := &cobra.Command{Use: "verify", Short: "Check a proof with gnark's verifier", Args: cobra.NoArgs}
	requirePath(command, &v.vkPath, "vk", "verifying key: gnark's or snarkjs's, or a .zkey or a prepared file with one")
	requirePath(command, &v.proofPath, "proof", "proof: compressed, raw or snarkjs's")
	requirePath(command, &v.publicPath, "public", "public inputs: gnark's binary witness, or a JSON array")
	v.hash = addHashFlag(command.Flags(), fieldhash.Names...)
	command.RunE = action(func(c *console, _ []string) error { return v.run(c, "the proof is valid") })
	return command
}

func (v *verifying) run(c *console, verdict string) error {
	vk, err := readVerifyingKey(v.vkPath)
	if err != nil {
		return err
	}
	proof, err := readEither(v.proofPath, "proof", jsonwitness.Is,
		func(data []byte) (gnarkfile.Proof, error) { return circomfile.DecodeProof(data, vk.Curve) },
		func(data []byte) (gnarkfile.Proof, error) { return gnarkfile.DecodeProof(data, vk.Curve) })
	if err != nil {
		return err
	}
	public, err := readEither(v.publicPath, "witness", circomfile.IsPublic,
		func(data []byte) (witness.Witness, error) { return circomfile.DecodePublic(data, vk.Curve) },
		func(data []byte) (witness.Witness, error) { return gnarkfile.DecodePublicWitness(data, vk.Curve) })
	if err != nil {
		return err
	}
	if proof.Commitments != vk.Commitments {
		err = fmt.Errorf("%s has %d commitments, and %s takes %d", v.proofPath, proof.Commitments, v.vkPath, vk.Commitments)
	} else if err = groth16.Verify(proof.Proof, vk.VerifyingKey, public, v.hash.forVerifier()); err != nil {
		err = fmt.Errorf("%s refuses %s with %s: %w", v.vkPath, v.proofPath, v.publicPath, err)
	}
	if c.set("valid", err == nil); err != nil {
		return fmt.Errorf("the proof is invalid: %w", err)
	}
	c.result("%s", verdict)
	return nil
}

// readEither reads a file once, so that it may be a pipe, and decodes it as snarkjs's or as gnark's.
func readEither[T any](from path, kind string, isJSON func([]byte) bool, fromJSON, fromBinary func([]byte) (T, error)) (result T, err error) {
	data, err := os.ReadFile(string(from))
	if err != nil {
		return result, fmt.Errorf("read the %s: %w", kind, err)
	}
	if !isJSON(data) {
		return gnarkfile.Decode(string(from), kind, data, fromBinary)
	}
	if result, err = fromJSON(data); err != nil {
		err = fmt.Errorf("read %s as a snarkjs %s: %w", from, kind, err)
	}
	return result, err
}

// readVerifyingKey also takes the key out of a .zkey or a prepared file.
func readVerifyingKey(from path) (vk gnarkfile.VerifyingKey, err error) {
	if circomfile.KindAt(string(from)) == circomfile.KeyKind {
		zkey, err := circomfile.OpenKey(string(from))
		if err != nil {
			return vk, err
		}
		if vk, err = zkey.VerifyingKey(); err != nil {
			err = fmt.Errorf("%s: %w", from, err)
		}
		return vk, errors.Join(err, zkey.Close())
	}
	if !prepared.Is(string(from)) {
		return readEither(from, "verifying key", jsonwitness.Is, circomfile.DecodeVerifyingKey, gnarkfile.DecodeVerifyingKey)
	}
	file, err := prepared.Open(string(from))
	if err != nil {
		return vk, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	vk.Curve, vk.Public, vk.Commitments = file.Circuit.Curve, file.Circuit.Public-1, len(file.Circuit.Commitments)
	if vk.VerifyingKey, err = file.VerifyingKey(); err != nil {
		return vk, fmt.Errorf("%s: %w", from, err)
	} else if vk.VerifyingKey == nil {
		return vk, fmt.Errorf("%s was prepared with no verifying key", from)
	}
	return vk, nil
}
