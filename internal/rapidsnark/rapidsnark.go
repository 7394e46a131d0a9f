// Package rapidsnark has what the command and the C library must do exactly as rapidsnark does: its JSON, and its
// distinction between an invalid proof and one that cannot be read.
package rapidsnark

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/format/jsonwitness"
)

// PublicSize is the buffer size that rapidsnark asks for, for so many public inputs.
func PublicSize(inputs int) int { return 82*inputs + 4 }

// Encode returns JSON with no spaces. The proof names no curve, and an empty list of public inputs is null.
func Encode(proof groth16.Proof, public witness.Witness) (proofText, publicText []byte, err error) {
	if proofText, err = circomfile.EncodeCompactProof(proof); err != nil {
		return nil, nil, err
	}
	inputs, err := circomfile.PublicInputs(public)
	if err != nil {
		return nil, nil, err
	}
	if len(inputs) == 0 {
		inputs = nil
	}
	publicText, err = json.Marshal(inputs)
	return proofText, publicText, err
}

// ErrInvalid is wrapped by the error for files that are well formed, and do not make a valid proof.
var ErrInvalid = errors.New("the proof is invalid")

// Verify returns nil for a valid proof. As in rapidsnark, an empty list of public inputs is an error.
func Verify(keyFile, publicFile, proofFile *format.File) error {
	vk, err := keyFile.VerifyingKey()
	if err != nil {
		return explain(keyFile, "verifying key", err)
	}
	proof, err := proofFile.SnarkjsProof(vk.Curve)
	if err != nil {
		return classify(explain(proofFile, "proof", err))
	}
	public, err := publicFile.PublicArray(vk.Curve)
	if err != nil {
		return classify(explain(publicFile, "public inputs", err))
	}
	inputs, err := circomfile.PublicInputs(public)
	switch {
	case err != nil:
		return err
	case len(inputs) != vk.Public:
		return fmt.Errorf("there are %d public inputs, and the verifying key takes %d", len(inputs), vk.Public)
	case len(inputs) == 0:
		return errors.New("there are no public inputs, which rapidsnark's verifier refuses: use 'prove verify'")
	case vk.Commitments > 0:
		return circomfile.ErrCommitments
	}
	if err := groth16.Verify(proof.Proof, vk.VerifyingKey, public); err != nil {
		return fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return nil
}

// explain says which text an error is about, where no file name does.
func explain(f *format.File, noun string, err error) error {
	if f.Name != "" {
		return err
	}
	return fmt.Errorf("read the %s: %w", noun, err)
}

// classify counts a wrong number in well-formed JSON as an invalid proof. Our readers refuse such numbers, and
// rapidsnark's pass them on to the pairing.
func classify(err error) error {
	if errors.Is(err, circomfile.ErrPoint) || errors.Is(err, jsonwitness.ErrNotReduced) {
		return fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return err
}
