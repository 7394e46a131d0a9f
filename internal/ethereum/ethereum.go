// Package ethereum writes proofs as the Solidity verifier of the linked gnark takes them.
package ethereum

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"slices"
	"strings"

	"github.com/consensys/gnark"
	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/solidity"
	"github.com/consensys/gnark/backend/witness"
	"golang.org/x/crypto/sha3"
)

// Check fails for a circuit that gnark's contract cannot verify.
func Check(on ecc.ID, public, commitments int) error {
	switch {
	case on != ecc.BN254:
		return fmt.Errorf("gnark's Solidity verifier is for bn254, and the circuit is on %s", on)
	case commitments > 1:
		return fmt.Errorf("gnark's Solidity verifier takes at most one commitment, and the circuit has %d", commitments)
	case public == 0:
		return errors.New("gnark's Solidity verifier needs at least one public input, and the circuit has none")
	}
	return nil
}

// Verifier returns the contract's source.
func Verifier(vk groth16.VerifyingKey, hashToField hash.Hash) (io.WriterTo, error) {
	var source bytes.Buffer
	return &source, vk.ExportSolidity(&source, solidity.WithHashToFieldFunction(hashToField))
}

const wordBytes = 32

// Call is the arguments of verifyProof, each a run of words.
type Call struct{ points, commitments, knowledge, inputs []byte }

// NewCall takes a proof of a circuit that passes Check.
func NewCall(proof groth16.Proof, public witness.Witness) (c Call, err error) {
	var raw bytes.Buffer
	if _, err := proof.WriteRawTo(&raw); err != nil {
		return c, err
	}
	c.points = raw.Next(8 * wordBytes)
	if c.commitments = raw.Next(int(binary.BigEndian.Uint32(raw.Next(4))) * 2 * wordBytes); len(c.commitments) > 0 {
		c.knowledge = raw.Next(2 * wordBytes)
	}
	inputs, err := public.MarshalBinary()
	if err != nil {
		return c, err
	}
	c.inputs = inputs[12:] // After the three counts.
	return c, nil
}

// Calldata returns the whole call in hexadecimal, selector included.
func (c Call) Calldata() io.WriterTo {
	array := func(words []byte) string { return fmt.Sprintf("uint256[%d]", len(words)/wordBytes) }
	word := func(n int) []byte { return binary.BigEndian.AppendUint64(make([]byte, wordBytes-8), uint64(n)) }
	proof := slices.Concat(c.points, c.commitments, c.knowledge)
	types := []string{"bytes", array(c.inputs)}
	arguments := slices.Concat(word(wordBytes+len(c.inputs)), c.inputs, word(len(proof)), proof)
	if gnark.Version.Minor < 15 { // Its contract takes each part as an array.
		types, arguments = nil, slices.Concat(proof, c.inputs)
		for _, part := range [][]byte{c.points, c.commitments, c.knowledge, c.inputs} {
			if len(part) > 0 {
				types = append(types, array(part))
			}
		}
	}
	selector := sha3.NewLegacyKeccak256()
	fmt.Fprintf(selector, "verifyProof(%s)", strings.Join(types, ","))
	return strings.NewReader(fmt.Sprintf("0x%x%x\n", selector.Sum(nil)[:4], arguments))
}

// JSON returns the arguments for a client library: "proof" and "input" for the contracts of gnark
// v0.15 on, and the parts of the proof for earlier ones.
func (c Call) JSON() (io.WriterTo, error) {
	words := func(data []byte) []string {
		list := []string{}
		for word := range slices.Chunk(data, wordBytes) {
			list = append(list, fmt.Sprintf("0x%x", word))
		}
		return list
	}
	text, err := json.MarshalIndent(struct {
		Proof       string   `json:"proof"`
		Input       []string `json:"input"`
		Points      []string `json:"points"`
		Commitments []string `json:"commitments"`
		Knowledge   []string `json:"commitment_pok"`
	}{
		fmt.Sprintf("0x%x%x%x", c.points, c.commitments, c.knowledge),
		words(c.inputs), words(c.points), words(c.commitments), words(c.knowledge),
	}, "", "  ")
	return bytes.NewReader(append(text, '\n')), err
}
