package circomfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarkfile"
	"github.com/gnitro/gnitro/internal/jsonwitness"
)

// snarkjs writes a point as x, y and z in decimal strings, where z is 1, or 0 at infinity.
type (
	g1JSON []string
	g2JSON [][]string
)

type proofJSON struct {
	A        g1JSON `json:"pi_a"`
	B        g2JSON `json:"pi_b"`
	C        g1JSON `json:"pi_c"`
	Protocol string `json:"protocol"`
	Curve    string `json:"curve"`
}

type keyJSON struct {
	Protocol string   `json:"protocol"`
	Curve    string   `json:"curve"`
	Public   *int     `json:"nPublic"`
	Alpha    g1JSON   `json:"vk_alpha_1"`
	Beta     g2JSON   `json:"vk_beta_2"`
	Gamma    g2JSON   `json:"vk_gamma_2"`
	Delta    g2JSON   `json:"vk_delta_2"`
	Inputs   []g1JSON `json:"IC"`
}

// pointReader keeps the first failure.
type pointReader struct {
	on  curve.Info
	err error
}

func (r *pointReader) read(name string, texts []string, degree int) (p point) {
	if len(texts) != 3*degree {
		r.err = cmp.Or(r.err, fmt.Errorf("%s is missing, or does not have three coordinates", name))
		return infinity(2 * degree)
	}
	for _, text := range texts {
		x, err := jsonwitness.ParseInteger(text, r.on.Base.Modulus)
		if err != nil {
			r.err, x = cmp.Or(r.err, fmt.Errorf("a coordinate of %s %w", name, err)), new(big.Int)
		}
		p = append(p, x)
	}
	switch z := p[2*degree:]; {
	case z.isInfinity():
		return infinity(2 * degree)
	case z[0].Cmp(big.NewInt(1)) != 0 || !z[1:].isInfinity():
		r.err = cmp.Or(r.err, fmt.Errorf("%s is not affine: its third coordinate must be 1", name))
	}
	return p[:2*degree]
}

func (r *pointReader) g1(name string, p g1JSON) point { return r.read(name, p, 1) }

func (r *pointReader) g2(name string, p g2JSON) point {
	if slices.ContainsFunc(p, func(coordinate []string) bool { return len(coordinate) != 2 }) {
		p = nil
	}
	return r.read(name, slices.Concat(p...), 2)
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

func checkProtocol(name string) error {
	if name != "" && name != "groth16" {
		return fmt.Errorf("it is for %.20s, and gnitro knows groth16", name)
	}
	return nil
}

// curveNamed knows the spellings that snarkjs does.
func curveNamed(name string) (curve.Info, error) {
	switch strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(name)) {
	case "bn128", "bn254", "altbn128":
		return curve.ByID(ecc.BN254)
	case "bls12381":
		return curve.ByID(ecc.BLS12_381)
	}
	return curve.Info{}, fmt.Errorf("its curve is %.20q, and %s", name, supported)
}

// DecodeVerifyingKey reads a verification_key.json, and checks its points.
func DecodeVerifyingKey(data []byte) (vk gnarkfile.VerifyingKey, err error) {
	var j keyJSON
	if err := cmp.Or(json.Unmarshal(data, &j), checkProtocol(j.Protocol)); err != nil {
		return vk, err
	}
	r := &pointReader{}
	if r.on, err = curveNamed(j.Curve); err != nil {
		return vk, err
	}
	// Only a prover would need β and δ in G1.
	secrets := [6]point{
		r.g1("vk_alpha_1", j.Alpha), infinity(2), r.g2("vk_beta_2", j.Beta),
		r.g2("vk_gamma_2", j.Gamma), infinity(2), r.g2("vk_delta_2", j.Delta),
	}
	var inputs []point
	for _, p := range j.Inputs {
		inputs = append(inputs, r.g1("IC", p))
	}
	if j.Public != nil && *j.Public != len(inputs)-1 {
		r.err = cmp.Or(r.err, fmt.Errorf("nPublic is %d, and IC has %d points", *j.Public, len(inputs)))
	}
	if r.err != nil {
		return vk, r.err
	}
	return verifyingKey(r.on, secrets, inputs)
}

// DecodeProof reads a proof.json, and checks its points. rapidsnark's names no curve.
func DecodeProof(data []byte, on curve.Info) (p gnarkfile.Proof, err error) {
	var j proofJSON
	if err := cmp.Or(json.Unmarshal(data, &j), checkProtocol(j.Protocol), CheckCurve(on.ID)); err != nil {
		return p, err
	}
	if named, err := curveNamed(j.Curve); j.Curve != "" && named.ID != on.ID {
		return p, cmp.Or(err, fmt.Errorf("it is on %s, and the key on %s", named.ID, on.ID))
	}
	r := &pointReader{on: on}
	raw, err := appendRaw(nil, on, r.g1("pi_a", j.A), r.g2("pi_b", j.B), r.g1("pi_c", j.C))
	if err = cmp.Or(r.err, err); err == nil { // There are no commitments, and no proof of knowledge.
		raw, err = appendRaw(append(raw, 0, 0, 0, 0), on, infinity(2))
	}
	if err != nil {
		return p, err
	}
	return gnarkfile.DecodeProof(raw, on)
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
	var raw bytes.Buffer
	on, err := curve.ByID(proof.CurveID())
	if err = cmp.Or(CheckCurve(proof.CurveID()), err); err == nil {
		_, err = proof.WriteRawTo(&raw)
	}
	if err != nil {
		return nil, err
	}
	a, b, c := nextRaw(&raw, on, 2), nextRaw(&raw, on, 4), nextRaw(&raw, on, 2)
	if binary.BigEndian.Uint32(raw.Next(4)) != 0 {
		return nil, ErrCommitments
	}
	return json.MarshalIndent(proofJSON{a.texts(), slices.Collect(slices.Chunk(b.texts(), 2)), c.texts(), "groth16", curveNames[on.ID]}, "", " ")
}

// DecodePublic reads a public.json. Where a circuit has no public input, rapidsnark writes null.
func DecodePublic(data []byte, on curve.Info) (witness.Witness, error) {
	if !IsPublic(data) {
		return nil, errors.New("it is no JSON array")
	}
	v, err := parseArray(data, on, len(data))
	if err = cmp.Or(CheckCurve(on.ID), err); err != nil {
		return nil, err
	}
	return v.witness(0, v.Len())
}

// IsPublic reports whether data starts as a public.json does.
func IsPublic(data []byte) bool {
	return jsonwitness.IsArray(data) || string(bytes.TrimSpace(data)) == "null"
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
