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
	// extension ends the name of a proof in a batch.
	extension string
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
	compressedForm: {extension: ".bin", proof: func(p groth16.Proof, _ witness.Witness) (io.WriterTo, error) { return p, nil }},
	"raw": {extension: ".bin", proof: func(p groth16.Proof, _ witness.Witness) (io.WriterTo, error) {
		return output.Func(p.WriteRawTo), nil
	}},
	snarkjsForm: {extension: ".json", check: checkSnarkjs, publicAsJSON: true, proof: func(p groth16.Proof, _ witness.Witness) (io.WriterTo, error) {
		text, err := circomfile.EncodeProof(p)
		return bytes.NewReader(text), err
	}},
	calldataForm:        {extension: ".hex", check: checkEthereum, forContract: true, proof: calldata(ethereum.Gnark())},
	snarkjsCalldataForm: {extension: ".hex", check: checkSnarkjsContract, publicAsJSON: true, forContract: true, proof: calldata(ethereum.Snarkjs)},
	"json": {extension: ".json", check: checkEthereum, forContract: true, proof: func(p groth16.Proof, public witness.Witness) (io.WriterTo, error) {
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

// files returns the proof's, and that of the witness's public inputs unless their path is empty.
func (f form) files(c *console, proof groth16.Proof, full witness.Witness, proofPath, publicPath path) ([]output.File, error) {
	public, err := full.Public()
	if err != nil {
		return nil, err
	}
	content, err := f.proof(proof, public)
	if err != nil {
		return nil, err
	}
	files := []output.File{c.outputFile(proofPath, content)}
	if publicPath == "" {
		return files, nil
	}
	content, err = f.public(public)
	return append(files, c.outputFile(publicPath, content)), err
}

func (f form) publicExtension() string {
	if f.publicAsJSON {
		return ".json"
	}
	return ".bin"
}

func (f form) public(w witness.Witness) (io.WriterTo, error) {
	if !f.publicAsJSON {
		return w, nil
	}
	text, err := circomfile.EncodePublic(w)
	return bytes.NewReader(text), err
}
