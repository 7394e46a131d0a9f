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
	"github.com/gnitro/gnitro/internal/gnarktypes"
)

// proofJSON is snarkjs's. A point is x, y and z in decimal strings, where z is 1, or 0 at infinity.
type proofJSON struct {
	A        []string   `json:"pi_a"`
	B        [][]string `json:"pi_b"`
	C        []string   `json:"pi_c"`
	Protocol string     `json:"protocol"`
	Curve    string     `json:"curve,omitempty"`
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

func inGroups[T any](values []T, size int) [][]T { return slices.Collect(slices.Chunk(values, size)) }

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
	text, err := newProofJSON(proof)
	if err != nil {
		return nil, err
	}
	return json.MarshalIndent(text, "", " ")
}

// EncodeCompactProof returns a proof.json as rapidsnark writes it: with no spaces, and no curve.
func EncodeCompactProof(proof groth16.Proof) ([]byte, error) {
	text, err := newProofJSON(proof)
	if err != nil {
		return nil, err
	}
	text.Curve = ""
	return json.Marshal(text)
}

func newProofJSON(proof groth16.Proof) (*proofJSON, error) {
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
	return &proofJSON{a.texts(), inGroups(b.texts(), 2), c.texts(), "groth16", curveNames[on.ID]}, nil
}

// verifyingKeyJSON is snarkjs's, with the members in its order.
type verifyingKeyJSON struct {
	Protocol  string       `json:"protocol"`
	Curve     string       `json:"curve"`
	Public    int          `json:"nPublic"`
	Alpha     []string     `json:"vk_alpha_1"`
	Beta      [][]string   `json:"vk_beta_2"`
	Gamma     [][]string   `json:"vk_gamma_2"`
	Delta     [][]string   `json:"vk_delta_2"`
	AlphaBeta [][][]string `json:"vk_alphabeta_12"`
	Inputs    [][]string   `json:"IC"`
}

// EncodeVerifyingKey returns a verification_key.json.
func EncodeVerifyingKey(vk groth16.VerifyingKey) ([]byte, error) {
	if err := CheckCurve(vk.CurveID()); err != nil {
		return nil, err
	}
	if vk.CurveID() == ecc.BN254 {
		return encodeVerifyingKey(curve.BN254, vk)
	}
	return encodeVerifyingKey(curve.BLS12381, vk)
}

func encodeVerifyingKey[F, G1, G2 comparable](on *curve.Curve[F, G1, G2], key groth16.VerifyingKey) ([]byte, error) {
	vk, ok := gnarktypes.ViewVerifyingKey(on, key)
	if !ok {
		return nil, fmt.Errorf("expected gnark's own type of verifying key, found %T", key)
	}
	if len(vk.Commitments) > 0 {
		return nil, errors.New("snarkjs's verifying keys have no commitments")
	}
	r := newPointReader(on.Info)
	first := func(p G1) []string { return r.read(curve.Bytes([]G1{p})).texts() }
	second := func(p G2) [][]string { return inGroups(r.read(curve.Bytes([]G2{p})).texts(), 2) }
	text := verifyingKeyJSON{
		Protocol: "groth16", Curve: curveNames[on.ID], Public: len(vk.G1.K) - 1,
		Alpha: first(vk.G1.Alpha), Beta: second(vk.G2.Beta), Gamma: second(vk.G2.Gamma), Delta: second(vk.G2.Delta),
	}
	for _, p := range vk.G1.K {
		text.Inputs = append(text.Inputs, first(p))
	}
	pairing, err := on.Pair([]G1{vk.G1.Alpha}, []G2{vk.G2.Beta})
	if err != nil {
		return nil, err
	}
	var coordinates []string
	for _, x := range r.read(pairing) {
		coordinates = append(coordinates, x.String())
	}
	text.AlphaBeta = inGroups(inGroups(coordinates, 2), 3) // Fp12 is two of Fp6, and that is three of Fp2.
	return json.MarshalIndent(text, "", " ")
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
