package cli

import (
	"bytes"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/format/proofform"
	"github.com/gnitro/gnitro/internal/support/output"
)

// proofFiles returns the proof's file, and that of the witness's public inputs unless their path is empty.
func (c *console) proofFiles(f proofform.Form, proof groth16.Proof, w witness.Witness, proofPath, publicPath path) ([]output.File, error) {
	proofData, publicData, err := f.Encode(proof, w)
	if err != nil {
		return nil, err
	}
	files := []output.File{c.outputFile(proofPath, bytes.NewReader(proofData))}
	if publicPath != "" {
		files = append(files, c.outputFile(publicPath, bytes.NewReader(publicData)))
	}
	return files, nil
}
