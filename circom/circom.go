// Package circom does snarkjs's Groth16 work on the contents of its files, on BN254 and BLS12-381: it calculates
// and checks witnesses, proves and verifies. It also converts between snarkjs's JSON and gnark's types. Everything
// in it is safe for concurrent use.
//
// The prover itself is package prover's: prover.Open takes a .zkey. setup.Circom makes one for development, and
// setup.PrepareCircom writes a file that starts faster.
package circom

import (
	"context"
	"errors"
	"fmt"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/engine"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/support/arguments"
	"github.com/gnitro/gnitro/prover"
)

// Prove turns a .wtns file or a JSON array of all wires into the contents of proof.json and public.json. Where
// the prover has a generator, it takes an input.json too. The proof has been checked against the key.
func Prove(ctx context.Context, p *prover.Prover, wtns []byte) (proof, public []byte, err error) {
	made, inputs, err := p.ProveBytes(ctx, wtns)
	if err != nil {
		return nil, nil, err
	}
	if proof, err = MarshalProof(made); err != nil {
		return nil, nil, err
	}
	public, err = MarshalPublic(inputs)
	return proof, public, err
}

// Verify returns nil for a valid proof. It takes the contents of verification_key.json, public.json
// and proof.json, and runs gnark's verifier.
func Verify(verifyingKey, public, proof []byte) error {
	vk, err := UnmarshalVerifyingKey(verifyingKey)
	if err != nil {
		return err
	}
	inputs, err := UnmarshalPublic(public, vk.CurveID())
	if err != nil {
		return err
	}
	decoded, err := UnmarshalProof(proof, vk.CurveID())
	if err != nil {
		return err
	}
	return groth16.Verify(decoded, vk, inputs)
}

// CheckWitness returns nil if a .wtns file or a JSON array of all wires satisfies every constraint of a .r1cs
// file. Otherwise the error wraps witness.ErrInvalidWitness, unless the .r1cs is at fault, and names the first
// constraint that fails.
func CheckWitness(r1cs, wtns []byte) error {
	rows, err := format.Read(format.Bytes(r1cs), ".r1cs file", (*format.File).CircomCircuit)
	if err != nil {
		return fmt.Errorf("read the .r1cs: %w", err)
	}
	w, err := format.Circom.DecodeWitness(wtns, &rows.Summary)
	if err != nil {
		return err
	}
	return engine.CheckCircom(context.Background(), rows, w, false)
}

// ExportVerifyingKey returns the verification_key.json of a .zkey or a prepared file, byte for byte as snarkjs writes it.
func ExportVerifyingKey(key []byte) ([]byte, error) {
	vk, err := format.Read(format.Bytes(key), "key", (*format.File).BundledVerifyingKey)
	if err != nil {
		return nil, fmt.Errorf("read the key: %w", err)
	}
	return circomfile.EncodeVerifyingKey(vk.VerifyingKey)
}

// MarshalProof returns a proof.json. A gnark circuit's proof serves too, if it has no commitments.
func MarshalProof(proof groth16.Proof) ([]byte, error) {
	if arguments.IsNil(proof) {
		return nil, errors.New("the proof is nil")
	}
	return circomfile.EncodeProof(proof)
}

// MarshalPublic returns the public.json of a full or a public witness.
func MarshalPublic(w witness.Witness) ([]byte, error) {
	if arguments.IsNil(w) {
		return nil, errors.New("the witness is nil")
	}
	return circomfile.EncodePublic(w)
}

// UnmarshalVerifyingKey reads a verification_key.json, and checks its points.
func UnmarshalVerifyingKey(data []byte) (groth16.VerifyingKey, error) {
	vk, err := format.Read(format.Bytes(data), "verifying key", (*format.File).SnarkjsKey)
	if err != nil {
		return nil, fmt.Errorf("read the verifying key: %w", err)
	}
	return vk.VerifyingKey, nil
}

// UnmarshalProof reads a proof.json, and checks its points.
func UnmarshalProof(data []byte, id ecc.ID) (groth16.Proof, error) {
	on, err := curve.ByID(id)
	if err != nil {
		return nil, err
	}
	proof, err := format.Read(format.Bytes(data), "proof", func(f *format.File) (gnarkfile.Proof, error) { return f.SnarkjsProof(on) })
	if err != nil {
		return nil, fmt.Errorf("read the proof: %w", err)
	}
	return proof.Proof, nil
}

// UnmarshalPublic reads a public.json. It refuses a number that is negative or not below the modulus.
func UnmarshalPublic(data []byte, id ecc.ID) (witness.Witness, error) {
	on, err := curve.ByID(id)
	if err != nil {
		return nil, err
	}
	if err := circomfile.CheckCurve(id); err != nil {
		return nil, fmt.Errorf("read the public inputs: %w", err)
	}
	public, err := format.Read(format.Bytes(data), "public inputs", func(f *format.File) (witness.Witness, error) { return f.PublicArray(on) })
	if err != nil {
		return nil, fmt.Errorf("read the public inputs: %w", err)
	}
	return public, nil
}
