package cli

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
)

// verifying is the files of a verification.
type verifying struct {
	vkPath, proofPath, publicPath, circuitPath path
	hash                                       hashFlag
	offset                                     offsetFlag

	vkFile *format.File
}

func verifyCommand() *cobra.Command {
	var v verifying
	command := &cobra.Command{Use: "verify", Short: "Check a proof with gnark's verifier", Args: cobra.NoArgs}
	requirePath(command, &v.vkPath, "vk", "verifying key: gnark's or snarkjs's, or a .zkey, a prepared or a combined file with one")
	v.offset.add(command, "--vk")
	requirePath(command, &v.proofPath, "proof", "proof, in any form that 'prove' writes")
	command.Flags().Var(&v.publicPath, "public", "public inputs: gnark's binary witness, or JSON (required unless the proof holds them)")
	command.Flags().Var(&v.circuitPath, "circuit", "gnark's constraint system, which has the names that a JSON object goes by")
	v.hash = addHashFlag(command.Flags())
	command.RunE = action(func(c *console, _ []string) error { return v.run(c, "the proof is valid") })
	return command
}

func (v *verifying) run(c *console, verdict string) error {
	vk, named, err := v.readKey(c)
	if err != nil {
		return err
	}
	proof, err := read(c, v.proofPath, "proof", func(f *format.File) (format.Proof, error) { return f.Proof(&vk) })
	if err != nil {
		return err
	}
	public := proof.Public
	if public != nil {
		if err := v.hash.forContract(0); err != nil {
			return err
		}
	} else if v.publicPath == "" {
		return usagef("%s does not hold its public inputs, so --public is required", v.proofPath)
	}
	if err := v.hash.choose(vk.Curve.ID); err != nil {
		return err
	}
	if v.publicPath != "" {
		if public, err = v.readPublicFile(c, &vk, named); err != nil {
			return err
		}
	}
	err = v.check(&vk, proof, public)
	if c.set("valid", err == nil); err != nil {
		return fmt.Errorf("the proof is invalid: %w", err)
	}
	c.result("%s", verdict)
	return nil
}

// readKey also returns the circuit, where that is at hand and has names for its inputs.
func (v *verifying) readKey(c *console) (vk gnarkfile.VerifyingKey, named *circuit.Summary, err error) {
	v.offset.applyTo(c, v.vkPath)
	if v.vkFile, err = c.open(v.vkPath, "verifying key"); err != nil {
		return vk, nil, err
	}
	if vk, err = v.vkFile.VerifyingKey(); err != nil {
		return vk, nil, err
	}
	switch {
	case v.circuitPath != "":
		system, err := read(c, v.circuitPath, "circuit", (*format.File).GnarkCircuit)
		if err != nil {
			return vk, nil, err
		}
		return vk, &system.Summary, checkFit(string(v.vkPath), &vk, &system.Summary)
	case v.vkFile.IsBundle():
		bundle, err := v.vkFile.Bundle()
		return vk, bundle.Circuit, err
	}
	return vk, nil, nil
}

func (v *verifying) readPublicFile(c *console, vk *gnarkfile.VerifyingKey, named *circuit.Summary) (witness.Witness, error) {
	public, err := read(c, v.publicPath, "public inputs", func(f *format.File) (witness.Witness, error) {
		return v.readPublic(f, vk, named)
	})
	if errors.Is(err, format.ErrNeedsNames) {
		return nil, fmt.Errorf("%w: add --circuit, or give the values as a JSON array", err)
	}
	return public, err
}

// readPublic decodes the circuit of a combined file only where the inputs come by name.
func (v *verifying) readPublic(f *format.File, vk *gnarkfile.VerifyingKey, named *circuit.Summary) (witness.Witness, error) {
	if named != nil || !f.IsJSONObject() || !v.vkFile.HasParts() || v.vkFile.Check(gnarkfile.CircuitPart) != nil {
		return f.Public(vk, named)
	}
	system, err := v.vkFile.GnarkCircuit()
	if err != nil {
		return nil, err
	}
	if err := checkFit("the verifying key in "+string(v.vkPath), vk, &system.Summary); err != nil {
		return nil, err
	}
	return f.Public(vk, &system.Summary)
}

// checkSameInputs compares those that a proof for Ethereum holds with --public.
func (v *verifying) checkSameInputs(proof format.Proof, public witness.Witness) error {
	if proof.Public != nil && !reflect.DeepEqual(proof.Public.Vector(), public.Vector()) {
		return fmt.Errorf("%s holds other public inputs than %s", v.proofPath, v.publicPath)
	}
	return nil
}

func (v *verifying) check(vk *gnarkfile.VerifyingKey, proof format.Proof, public witness.Witness) error {
	if proof.Commitments != vk.Commitments {
		return fmt.Errorf("%s has %d commitments, and %s takes %d", v.proofPath, proof.Commitments, v.vkPath, vk.Commitments)
	}
	if err := v.checkSameInputs(proof, public); err != nil {
		return err
	}
	err := groth16.Verify(proof.Proof.Proof, vk.VerifyingKey, public, v.hash.forVerifier())
	if err != nil && vk.Commitments > 0 {
		err = fmt.Errorf("%w; its commitments were hashed with %s here: if the prover had another --hash-to-field, pass the same", err, v.hash.name())
	}
	switch {
	case err == nil:
		return nil
	case v.publicPath == "":
		return fmt.Errorf("%s refuses %s: %w", v.vkPath, v.proofPath, err)
	}
	return fmt.Errorf("%s refuses %s with %s: %w", v.vkPath, v.proofPath, v.publicPath, err)
}
