package circomfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/consensys/gnark-crypto/ecc"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/format/jsonwitness"
)

// DecodeVerifyingKey reads a verification_key.json, and checks its points.
func DecodeVerifyingKey(data []byte) (vk gnarkfile.VerifyingKey, err error) {
	o, err := parseObject(data)
	if err != nil {
		return vk, err
	}
	if o.on, err = curveNamed(o.text("curve")); err != nil {
		return vk, err
	}
	// Only a prover would need β and δ in G1.
	secrets := [6]point{o.g1("vk_alpha_1"), infinity(2), o.g2("vk_beta_2"), o.g2("vk_gamma_2"), infinity(2), o.g2("vk_delta_2")}
	var inputs []point
	for _, coordinates := range member[[][]scalar](o, "IC") {
		inputs = append(inputs, o.point("IC", coordinates, 1))
	}
	if o.err != nil {
		return vk, o.err
	}
	if public := o.text("nPublic"); public != "" && public != strconv.Itoa(len(inputs)-1) {
		return vk, fmt.Errorf("nPublic is %.20s, and IC has %d points", public, len(inputs))
	}
	return verifyingKey(o.on, secrets, inputs)
}

// DecodeProof reads a proof.json, and checks its points. rapidsnark's names no curve.
func DecodeProof(data []byte, on curve.Info) (p gnarkfile.Proof, err error) {
	o, err := parseObject(data)
	if err != nil {
		return p, err
	}
	if err := CheckCurve(on.ID); err != nil {
		return p, err
	}
	o.on = on
	if name := o.text("curve"); name != "" {
		if named, err := curveNamed(name); err != nil {
			return p, err
		} else if named.ID != on.ID {
			return p, fmt.Errorf("it is on %s, and the key on %s", named.ID, on.ID)
		}
	}
	raw := appendRaw(nil, on, o.g1("pi_a"), o.g2("pi_b"), o.g1("pi_c"))
	if o.err != nil {
		return p, o.err
	}
	// There are no commitments, and no proof of knowledge.
	if p, err = gnarkfile.DecodeProof(appendRaw(append(raw, 0, 0, 0, 0), on, infinity(2)), on); err != nil {
		return p, pointError{err}
	}
	return p, nil
}

// ErrPoint is matched by the error for a well-formed proof.json with a point that is not in its group.
var ErrPoint = errors.New("a point is not in its group")

// pointError wraps ErrPoint, and leaves the message as it is.
type pointError struct{ error }

func (e pointError) Unwrap() []error { return []error{e.error, ErrPoint} }

// object is a JSON object whose members go by their exact names, as in JavaScript. A struct would also
// take "PI_A" for "pi_a", and so read another proof than snarkjs does. It keeps the first failure.
type object struct {
	members map[string]json.RawMessage
	on      curve.Info
	err     error
}

func parseObject(data []byte) (*object, error) {
	o := &object{}
	if err := json.Unmarshal(data, &o.members); err != nil {
		return nil, fmt.Errorf("its JSON is malformed or cut short: %w", err)
	}
	// Early versions of snarkjs called the protocol "groth".
	if name := o.text("protocol"); !slices.Contains([]string{"", "groth", "groth16"}, strings.ToLower(name)) {
		return nil, fmt.Errorf("it is for %.20s, and gnitro knows groth16", name)
	}
	return o, nil
}

// scalar is the text of a JSON string or number.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if *s = scalar(data); data[0] == '"' || data[0] == 'n' {
		*s = ""
		return json.Unmarshal(data, (*string)(s))
	}
	return nil
}

// member returns the zero value for one that is absent.
func member[T any](o *object, name string) (value T) {
	if data, present := o.members[name]; present && json.Unmarshal(data, &value) != nil {
		o.fail("%s is not nested as snarkjs writes it", name)
	}
	return value
}

func (o *object) fail(format string, args ...any) {
	if o.err == nil {
		o.err = fmt.Errorf(format, args...)
	}
}

func (o *object) text(name string) string { return string(member[scalar](o, name)) }

func (o *object) g1(name string) point { return o.point(name, member[[]scalar](o, name), 1) }

func (o *object) g2(name string) point {
	coordinates := member[[][]scalar](o, name)
	if slices.ContainsFunc(coordinates, func(coordinate []scalar) bool { return len(coordinate) != 2 }) {
		o.fail("a coordinate of %s is not a pair of numbers", name)
	}
	return o.point(name, slices.Concat(coordinates...), 2)
}

// point takes x and y, with or without z.
func (o *object) point(name string, numbers []scalar, degree int) (p point) {
	if len(numbers) != 2*degree && len(numbers) != 3*degree {
		o.fail("%s is missing, or does not have two or three coordinates", name)
		return infinity(2 * degree)
	}
	for _, number := range numbers {
		x, err := jsonwitness.ParseUnsigned(string(number), o.on.Base.Modulus)
		if err != nil {
			o.fail("a coordinate of %s %w", name, err)
			return infinity(2 * degree)
		}
		p = append(p, x)
	}
	switch z := p[2*degree:]; {
	case len(z) == 0:
	case z.isInfinity():
		return infinity(2 * degree)
	case z[0].Cmp(big.NewInt(1)) != 0 || !z[1:].isInfinity():
		o.fail("%s is not affine: its third coordinate must be 1", name)
	}
	return p[:2*degree]
}

// curveNamed knows the spellings that snarkjs does.
func curveNamed(name string) (curve.Info, error) {
	switch strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(name)) {
	case "bn128", "bn254", "altbn128":
		return curve.ByID(ecc.BN254)
	case "bls12381":
		return curve.ByID(ecc.BLS12_381)
	}
	return curve.Info{}, fmt.Errorf("its curve is %.20q, and %s", name, supported)
}
