// Package proofform has the forms in which the command, the service and the C library write a proof and its public inputs.
package proofform

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/format/ethereum"
	"github.com/gnitro/gnitro/internal/support/fieldhash"
	"github.com/gnitro/gnitro/internal/support/output"
)

// The names of the forms.
const (
	Compressed      = "compressed"
	Raw             = "raw"
	Snarkjs         = "snarkjs"
	Calldata        = "calldata"
	JSON            = "json"
	SnarkjsCalldata = "snarkjs-calldata"
)

// Form is a way to write a proof and its public inputs.
type Form struct {
	Name string
	// Extension ends the name of a proof's file: .bin for a binary form, and .json or .hex for text.
	Extension string
	// PublicAsJSON writes the public inputs as snarkjs does, and not as gnark's binary witness.
	PublicAsJSON bool
	// ForContract is set where the proof is a call of a Solidity verifier, and so holds its public inputs too.
	ForContract bool

	// check is nil for a form that holds every circuit's proofs.
	check  func(on ecc.ID, public, commitments int) error
	encode encoder
}

type encoder func(proof groth16.Proof, public witness.Witness) (io.WriterTo, error)

var forms = []Form{
	{Name: Compressed, Extension: ".bin", encode: encodeCompressed},
	{Name: Raw, Extension: ".bin", encode: encodeRaw},
	{Name: Snarkjs, Extension: ".json", PublicAsJSON: true, check: checkSnarkjs, encode: encodeSnarkjs},
	{Name: Calldata, Extension: ".hex", ForContract: true, check: ethereum.Check, encode: calldataFor(ethereum.Gnark())},
	{Name: JSON, Extension: ".json", ForContract: true, check: ethereum.Check, encode: encodeArguments},
	{Name: SnarkjsCalldata, Extension: ".hex", PublicAsJSON: true, ForContract: true, check: checkSnarkjsContract, encode: calldataFor(ethereum.Snarkjs)},
}

// Names returns those of all forms.
func Names() (names []string) {
	for _, f := range forms {
		names = append(names, f.Name)
	}
	return names
}

// ByName returns a form, or an error that lists the names.
func ByName(name string) (Form, error) {
	i := slices.Index(Names(), name)
	if i < 0 {
		return Form{}, fmt.Errorf("no form of a proof is called %.100q: choose from %s", name, strings.Join(Names(), ", "))
	}
	return forms[i], nil
}

// Choose is ByName, where the empty name stands for snarkjs's form with a circom key, and gnark's compressed one otherwise.
func Choose(name string, circomKey bool) (Form, error) {
	if circomKey {
		return ByName(cmp.Or(name, Snarkjs))
	}
	return ByName(cmp.Or(name, Compressed))
}

// Check fails for a circuit whose proofs the form cannot hold. The count of public inputs leaves out the constant 1.
func (f Form) Check(on ecc.ID, public, commitments int) error {
	if f.check == nil {
		return nil
	}
	return f.check(on, public, commitments)
}

// HashToField returns the name of the hash to prove with, given the name that the user asked for or an empty one.
// A form for a contract has keccak256 by default, and refuses a hash that no contract has.
func (f Form) HashToField(asked string, commitments int) (string, error) {
	if !f.ForContract {
		return cmp.Or(asked, fieldhash.Default), nil
	}
	name := cmp.Or(asked, fieldhash.Keccak256)
	return name, fieldhash.CheckContract(name, commitments)
}

// Encode returns the proof of a circuit that passes Check, and the public inputs of its full or public witness.
func (f Form) Encode(proof groth16.Proof, w witness.Witness) (proofData, publicData []byte, err error) {
	public, err := w.Public()
	if err != nil {
		return nil, nil, err
	}
	if proofData, err = f.EncodeProof(proof, public); err != nil {
		return nil, nil, err
	}
	if f.PublicAsJSON {
		publicData, err = circomfile.EncodePublic(public)
	} else {
		publicData, err = public.MarshalBinary()
	}
	return proofData, publicData, err
}

// EncodeProof returns the proof alone. Only a form for a contract reads the public witness, which may otherwise be nil.
func (f Form) EncodeProof(proof groth16.Proof, public witness.Witness) ([]byte, error) {
	content, err := f.encode(proof, public)
	if err != nil {
		return nil, err
	}
	var data bytes.Buffer
	_, err = content.WriteTo(&data)
	return data.Bytes(), err
}

// PublicExtension ends the name of a file of public inputs.
func (f Form) PublicExtension() string {
	if f.PublicAsJSON {
		return ".json"
	}
	return ".bin"
}

func encodeCompressed(proof groth16.Proof, _ witness.Witness) (io.WriterTo, error) { return proof, nil }

func encodeRaw(proof groth16.Proof, _ witness.Witness) (io.WriterTo, error) {
	return output.Func(proof.WriteRawTo), nil
}

func encodeSnarkjs(proof groth16.Proof, _ witness.Witness) (io.WriterTo, error) {
	text, err := circomfile.EncodeProof(proof)
	return bytes.NewReader(text), err
}

func encodeArguments(proof groth16.Proof, public witness.Witness) (io.WriterTo, error) {
	call, err := ethereum.NewCall(proof, public)
	if err != nil {
		return nil, err
	}
	return call.JSON()
}

func calldataFor(contract ethereum.Contract) encoder {
	return func(proof groth16.Proof, public witness.Witness) (io.WriterTo, error) {
		call, err := ethereum.NewCall(proof, public)
		return call.Calldata(contract), err
	}
}

func checkSnarkjs(on ecc.ID, _, commitments int) error {
	if commitments > 0 {
		return circomfile.ErrCommitments
	}
	return circomfile.CheckCurve(on)
}

func checkSnarkjsContract(on ecc.ID, public, commitments int) error {
	if commitments > 0 {
		return errors.New("snarkjs's contract takes no commitments: use the form calldata, with the contract from 'prove solidity'")
	}
	return ethereum.Check(on, public, commitments)
}
