package circomfile

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/curve"
)

// proofJSON is snarkjs's. A point is x, y and z in decimal strings, where z is 1, or 0 at infinity.
type proofJSON struct {
	A        []string   `json:"pi_a"`
	B        [][]string `json:"pi_b"`
	C        []string   `json:"pi_c"`
	Protocol string     `json:"protocol"`
	Curve    string     `json:"curve"`
}

func (p point) texts() (texts []string) {
	degree := len(p) / 2
	one := append(point{big.NewInt(1)}, infinity(degree-1)...)
	coordinates := slices.Concat(p, one)
	if p.isInfinity() {
		coordinates = slices.Concat(infinity(degree), one, infinity(degree))
	}
	for _, x := range coordinates {
		texts = append(texts, x.String())
	}
	return texts
}

// CheckCurve fails for a curve that snarkjs lacks.
func CheckCurve(id ecc.ID) error {
	if curveNames[id] == "" {
		return fmt.Errorf("the circuit is on %s, and %s", id, supported)
	}
	return nil
}

// ErrCommitments is the error for a proof that snarkjs's form cannot hold.
var ErrCommitments = errors.New("snarkjs's proofs have no commitments")

// EncodeProof returns a proof.json.
func EncodeProof(proof groth16.Proof) ([]byte, error) {
	if err := CheckCurve(proof.CurveID()); err != nil {
		return nil, err
	}
	on, _ := curve.ByID(proof.CurveID())
	var raw bytes.Buffer
	if _, err := proof.WriteRawTo(&raw); err != nil {
		return nil, err
	}
	a, b, c := nextRaw(&raw, on, 2), nextRaw(&raw, on, 4), nextRaw(&raw, on, 2)
	if binary.BigEndian.Uint32(raw.Next(4)) != 0 {
		return nil, ErrCommitments
	}
	return json.MarshalIndent(proofJSON{a.texts(), slices.Collect(slices.Chunk(b.texts(), 2)), c.texts(), "groth16", curveNames[on.ID]}, "", " ")
}

// PublicInputs returns those of a full or a public witness, in decimal.
func PublicInputs(w witness.Witness) ([]string, error) {
	public, err := w.Public()
	if err != nil {
		return nil, err
	}
	data, err := public.MarshalBinary()
	if err != nil {
		return nil, err
	}
	texts := make([]string, binary.BigEndian.Uint32(data))
	for i, values := 0, data[12:]; i < len(texts); i++ {
		size := len(values) / len(texts)
		texts[i] = new(big.Int).SetBytes(values[i*size:][:size]).String()
	}
	return texts, nil
}

// EncodePublic returns a public.json.
func EncodePublic(w witness.Witness) ([]byte, error) {
	texts, err := PublicInputs(w)
	if err != nil {
		return nil, err
	}
	return json.MarshalIndent(texts, "", " ")
}
