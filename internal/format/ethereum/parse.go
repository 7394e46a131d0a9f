package ethereum

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/consensys/gnark-crypto/ecc"

	"github.com/gnitro/gnitro/internal/format/jsonwitness"
)

// ParseCalldata reads a call to any of the contracts, for a key with so many inputs and commitments.
func ParseCalldata(text []byte, public, commitments int) (Call, error) {
	data, err := parseHex(string(text))
	if err != nil {
		return Call{}, err
	}
	if c, found := findCall(data, public, commitments); found {
		return c, c.checkWords()
	}
	return Call{}, fmt.Errorf("it is no call of verifyProof with %d public inputs and %d commitments, as the key has", public, commitments)
}

func findCall(data []byte, public, commitments int) (_ Call, found bool) {
	proofBytes, inputBytes := proofSize(commitments), public*wordBytes
	for _, to := range []Contract{gnarkArrays, gnarkBytes, Snarkjs} {
		proofAt, inputsAt := selectorBytes, selectorBytes+proofBytes
		if to == gnarkBytes { // An offset comes before the inputs, and a length before the proof.
			proofAt, inputsAt = selectorBytes+2*wordBytes+inputBytes, selectorBytes+wordBytes
		}
		if len(data) < max(proofAt+proofBytes, inputsAt+inputBytes) || to == Snarkjs && commitments > 0 {
			continue
		}
		// Encoding it again checks the selector, the offset and the lengths at once.
		if c := split(data[proofAt:][:proofBytes], data[inputsAt:][:inputBytes]); bytes.Equal(c.encode(to), data) {
			return c, true
		}
	}
	return Call{}, false
}

// ParseJSON reads what Call.JSON writes. The parts of the proof may be absent, and must otherwise agree with it.
func ParseJSON(text []byte, public, commitments int) (c Call, err error) {
	var members map[string]json.RawMessage
	var proofText string
	if err := json.Unmarshal(text, &members); err != nil {
		return c, fmt.Errorf("its JSON is malformed or cut short: %w", err)
	}
	if json.Unmarshal(members["proof"], &proofText) != nil || members["input"] == nil {
		return c, errors.New(`it needs a string "proof" and an array "input"`)
	}
	proof, err := parseHex(proofText)
	if err != nil {
		return c, fmt.Errorf(`in "proof", %w`, err)
	}
	inputs, err := parseWords("input", members["input"])
	if err != nil {
		return c, err
	}
	if len(proof) != proofSize(commitments) || len(inputs) != public*wordBytes {
		return c, fmt.Errorf("it has a proof of %d bytes and %d public inputs, and the key takes %d and %d",
			len(proof), len(inputs)/wordBytes, proofSize(commitments), public)
	}
	c = split(proof, inputs)
	for name, want := range map[string][]byte{"points": c.points, "commitments": c.commitments, "commitment_pok": c.knowledge} {
		if members[name] == nil {
			continue
		}
		if part, err := parseWords(name, members[name]); err != nil {
			return c, err
		} else if !bytes.Equal(part, want) {
			return c, fmt.Errorf(`%q differs from that part of "proof"`, name)
		}
	}
	return c, c.checkWords()
}

// Counts returns the numbers of public inputs and commitments of a call, where no key tells them.
// The text is calldata, whose selector depends on both, or else JSON.
func Counts(text []byte, isCalldata bool) (public, commitments int, err error) {
	if !isCalldata {
		var call struct {
			Proof string
			Input []json.RawMessage
		}
		if json.Unmarshal(text, &call) != nil || call.Input == nil {
			return 1, 0, nil //nolint:nilerr // ParseJSON says what is wrong, whatever the counts.
		}
		if proof, _ := parseHex(call.Proof); len(proof) > proofSize(0) {
			commitments = 1
		}
		return len(call.Input), commitments, nil
	}
	data, err := parseHex(string(text))
	if err != nil {
		return 0, 0, err
	}
	for commitments := range 2 {
		for _, framing := range []int{0, 2 * wordBytes} { // A proof as bytes comes with an offset and a length.
			public := (len(data) - selectorBytes - framing - proofSize(commitments)) / wordBytes
			if _, found := findCall(data, max(public, 1), commitments); found {
				return public, commitments, nil
			}
		}
	}
	return 0, 0, errors.New("it is no call of verifyProof")
}

// RawProof returns the proof in gnark's raw encoding.
func (c Call) RawProof() []byte {
	count := binary.BigEndian.AppendUint32(nil, uint32(len(c.commitments)/(2*wordBytes)))
	return slices.Concat(c.points, count, c.commitments, c.knowledge, make([]byte, 2*wordBytes-len(c.knowledge)))
}

// Inputs returns the public inputs as big-endian numbers.
func (c Call) Inputs() []byte { return c.inputs }

// proofSize counts two words for a commitment, and two for its proof of knowledge. There is at most one.
func proofSize(commitments int) int { return (pointWords + 4*commitments) * wordBytes }

func split(proof, inputs []byte) Call {
	points, rest := proof[:pointWords*wordBytes], proof[pointWords*wordBytes:]
	return Call{points, rest[:len(rest)/2], rest[len(rest)/2:], inputs}
}

// checkWords refuses what the contracts do. gnark would take a coordinate's top bits for flags.
func (c Call) checkWords() error {
	for word := range slices.Chunk(c.proof(), wordBytes) {
		if new(big.Int).SetBytes(word).Cmp(ecc.BN254.BaseField()) >= 0 {
			return errors.New("a coordinate is not below the field's modulus")
		}
	}
	for word := range slices.Chunk(c.inputs, wordBytes) {
		if new(big.Int).SetBytes(word).Cmp(ecc.BN254.ScalarField()) >= 0 {
			return errors.New("a public input is not below the field's modulus")
		}
	}
	return nil
}

func parseHex(text string) ([]byte, error) {
	data, err := hex.DecodeString(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "0x"))
	if err != nil {
		return nil, errors.New("it is not whole bytes in hexadecimal")
	}
	return data, nil
}

func parseWords(name string, array []byte) (words []byte, err error) {
	if array[0] != '[' {
		return nil, fmt.Errorf("%q is no array", name)
	}
	err = jsonwitness.WalkArray(array, func(i int, text string) error {
		value, err := jsonwitness.ParseUnsigned(text, ecc.BN254.BaseField())
		if err != nil {
			return fmt.Errorf("item %d of %q %w", i, name, err)
		}
		words = append(words, value.FillBytes(make([]byte, wordBytes))...)
		return nil
	})
	return words, err
}
