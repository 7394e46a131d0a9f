// Package ethereum writes and reads proofs as the Solidity verifiers of gnark and of snarkjs take them.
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

// Check fails for a circuit that no contract can verify. snarkjs's also takes no commitment.
func Check(on ecc.ID, public, commitments int) error {
	switch {
	case on != ecc.BN254:
		return fmt.Errorf("a Solidity verifier is for bn254, and the circuit is on %s", on)
	case commitments > 1:
		return fmt.Errorf("gnark's Solidity verifier takes at most one commitment, and the circuit has %d", commitments)
	case public == 0:
		return errors.New("a Solidity verifier needs at least one public input, and the circuit has none")
	}
	return nil
}

// Verifier returns the contract's source.
func Verifier(vk groth16.VerifyingKey, hashToField hash.Hash) (io.WriterTo, error) {
	var source bytes.Buffer
	return &source, vk.ExportSolidity(&source, solidity.WithHashToFieldFunction(hashToField))
}

const (
	wordBytes     = 32
	selectorBytes = 4
	// pointWords is A, B and C.
	pointWords = 8
)

// Call is the arguments of verifyProof, each a run of words.
type Call struct{ points, commitments, knowledge, inputs []byte }

// NewCall takes a proof of a circuit that passes Check.
func NewCall(proof groth16.Proof, public witness.Witness) (c Call, err error) {
	var raw bytes.Buffer
	if _, err := proof.WriteRawTo(&raw); err != nil {
		return c, err
	}
	c.points = raw.Next(pointWords * wordBytes)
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

// Contract is a signature of verifyProof.
type Contract int

// gnark's contract takes each part of the proof as an array up to v0.14, and then all of them as bytes.
const (
	gnarkArrays Contract = iota
	gnarkBytes
	// Snarkjs is the contract from `snarkjs zkey export solidityverifier`.
	Snarkjs
)

// Gnark is the contract that Verifier returns.
func Gnark() Contract {
	if gnark.Version.Minor < 15 {
		return gnarkArrays
	}
	return gnarkBytes
}

// Calldata returns the whole call in hexadecimal, selector included.
func (c Call) Calldata(to Contract) io.WriterTo {
	return strings.NewReader(fmt.Sprintf("0x%x\n", c.encode(to)))
}

func (c Call) proof() []byte { return slices.Concat(c.points, c.commitments, c.knowledge) }

func (c Call) encode(to Contract) []byte {
	array := func(words []byte) string { return fmt.Sprintf("uint256[%d]", len(words)/wordBytes) }
	word := func(n int) []byte { return binary.BigEndian.AppendUint64(make([]byte, wordBytes-8), uint64(n)) }
	types, arguments := []string{array(c.points)}, slices.Concat(c.proof(), c.inputs)
	switch {
	case to == Snarkjs:
		types = []string{"uint256[2]", "uint256[2][2]", "uint256[2]"}
	case to == gnarkBytes:
		types, arguments = []string{"bytes"}, slices.Concat(word(wordBytes+len(c.inputs)), c.inputs, word(len(c.proof())), c.proof())
	case len(c.commitments) > 0:
		types = append(types, array(c.commitments), array(c.knowledge))
	}
	selector := sha3.NewLegacyKeccak256()
	fmt.Fprintf(selector, "verifyProof(%s,%s)", strings.Join(types, ","), array(c.inputs))
	return slices.Concat(selector.Sum(nil)[:selectorBytes], arguments)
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
		fmt.Sprintf("0x%x", c.proof()),
		words(c.inputs), words(c.points), words(c.commitments), words(c.knowledge),
	}, "", "  ")
	return bytes.NewReader(append(text, '\n')), err
}
