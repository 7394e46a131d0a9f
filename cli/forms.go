package cli

import (
	"bytes"
	"errors"
	"io"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/format/ethereum"
	"github.com/gnitro/gnitro/internal/support/output"
)

// form is a value of --format: a way to write a proof and its public inputs.
type form struct {
	// check fails for a circuit whose proofs the form cannot hold. It is nil where it holds all.
	check func(*circuit.Summary) error
	proof func(groth16.Proof, witness.Witness) (io.WriterTo, error)
	// publicAsJSON writes the public inputs as snarkjs does, and not as gnark's binary witness.
	publicAsJSON bool
	// forContract hashes commitments with keccak256 by default, as the contract from 'prove solidity' does.
	forContract bool
}

const (
	compressedForm      = "compressed"
	snarkjsForm         = "snarkjs"
	calldataForm        = "calldata"
	snarkjsCalldataForm = "snarkjs-calldata"
)

var formNames = []string{compressedForm, "raw", snarkjsForm, calldataForm, "json", snarkjsCalldataForm}

var forms = map[string]form{
	compressedForm: {proof: func(p groth16.Proof, _ witness.Witness) (io.WriterTo, error) { return p, nil }},
	"raw":          {proof: func(p groth16.Proof, _ witness.Witness) (io.WriterTo, error) { return output.Func(p.WriteRawTo), nil }},
	snarkjsForm: {check: checkSnarkjs, publicAsJSON: true, proof: func(p groth16.Proof, _ witness.Witness) (io.WriterTo, error) {
		text, err := circomfile.EncodeProof(p)
		return bytes.NewReader(text), err
	}},
	calldataForm:        {check: checkEthereum, forContract: true, proof: calldata(ethereum.Gnark())},
	snarkjsCalldataForm: {check: checkSnarkjsContract, publicAsJSON: true, forContract: true, proof: calldata(ethereum.Snarkjs)},
	"json": {check: checkEthereum, forContract: true, proof: func(p groth16.Proof, public witness.Witness) (io.WriterTo, error) {
		call, err := ethereum.NewCall(p, public)
		if err != nil {
			return nil, err
		}
		return call.JSON()
	}},
}

func calldata(to ethereum.Contract) func(groth16.Proof, witness.Witness) (io.WriterTo, error) {
	return func(p groth16.Proof, public witness.Witness) (io.WriterTo, error) {
		call, err := ethereum.NewCall(p, public)
		return call.Calldata(to), err
	}
}

func checkSnarkjs(s *circuit.Summary) error {
	if len(s.Commitments) > 0 {
		return circomfile.ErrCommitments
	}
	return circomfile.CheckCurve(s.Curve.ID)
}

func checkEthereum(s *circuit.Summary) error {
	return ethereum.Check(s.Curve.ID, s.Public-1, len(s.Commitments))
}

func checkSnarkjsContract(s *circuit.Summary) error {
	if len(s.Commitments) > 0 {
		return errors.New("snarkjs's contract takes no commitments: use --format calldata, with the contract from 'prove solidity'")
	}
	return checkEthereum(s)
}

func (f form) public(w witness.Witness) (io.WriterTo, error) {
	if !f.publicAsJSON {
		return w, nil
	}
	text, err := circomfile.EncodePublic(w)
	return bytes.NewReader(text), err
}
