package format

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/consensys/gnark/backend/witness"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/format/ethereum"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/format/jsonwitness"
)

// What a verifier reads is never reduced: a number that is negative, or not below its modulus, is refused.

const (
	noKey   = "it starts neither as gnark's verifying key nor as a JSON object " + jsonEncodings
	noProof = "it starts neither as gnark's proof, nor as calldata or a JSON object " + jsonEncodings
)

// explainUnknown says what a file of no known kind should have been, beside what gnark's layout makes of it.
func explainUnknown[T any](f *File, expected string, parse func([]byte) (T, error)) func([]byte) (T, error) {
	return func(data []byte) (T, error) {
		result, err := parse(data)
		if err != nil && f.Kind == Unknown {
			err = fmt.Errorf("%s. Taken for gnark's: %w", expected, err)
		}
		return result, err
	}
}

// VerifyingKey reads gnark's or snarkjs's, or takes the one out of a .zkey, a prepared file or a combined file.
func (f *File) VerifyingKey() (gnarkfile.VerifyingKey, error) {
	switch {
	case f.IsBundle():
		return f.BundledVerifyingKey()
	case f.Kind.has(isText):
		return f.SnarkjsKey()
	}
	return decodePart(f, gnarkfile.VerifyingKeyPart, func(data []byte, part *gnarkfile.Part) (gnarkfile.VerifyingKey, error) {
		if part == nil {
			return explainUnknown(f, noKey, gnarkfile.DecodeVerifyingKey)(data)
		}
		return gnarkfile.DecodeVerifyingKeyOn(data, part.Curve)
	})
}

// BundledVerifyingKey takes the one out of a .zkey or a prepared file.
func (f *File) BundledVerifyingKey() (gnarkfile.VerifyingKey, error) {
	b, err := f.Bundle()
	if err != nil {
		return gnarkfile.VerifyingKey{}, err
	}
	if b.VerifyingKey == nil {
		return gnarkfile.VerifyingKey{}, fmt.Errorf("%s was prepared with no verifying key", cmp.Or(f.Name, "it"))
	}
	return *b.VerifyingKey, nil
}

// SnarkjsKey reads a verification_key.json.
func (f *File) SnarkjsKey() (gnarkfile.VerifyingKey, error) {
	as := role{name: "snarkjs verifying key", kinds: []Kind{SnarkjsKey, JSONObject}, expected: "it is no JSON object " + jsonEncodings}
	return decode(f, as, circomfile.DecodeVerifyingKey)
}

// Proof is a proof from a file in any form.
type Proof struct {
	gnarkfile.Proof
	// Public is nil but for the forms for Ethereum, which hold the public inputs too.
	Public witness.Witness
}

// Proof reads any form that the command writes, and checks its points.
func (f *File) Proof(vk *gnarkfile.VerifyingKey) (p Proof, err error) {
	switch {
	case f.Kind == Calldata || f.Kind == EthereumJSON:
		return decode(f, role{"proof for Ethereum", []Kind{f.Kind}, noProof, maxProof}, func(data []byte) (Proof, error) {
			return decodeCall(f.Kind, data, vk)
		})
	case f.Kind.has(isText):
		p.Proof, err = f.SnarkjsProof(vk.Curve)
		return p, err
	}
	p.Proof, err = decode(f, role{"gnark proof", []Kind{GnarkProof}, noProof, maxProof},
		explainUnknown(f, noProof, func(data []byte) (gnarkfile.Proof, error) { return gnarkfile.DecodeProof(data, vk.Curve) }))
	return p, err
}

// ProofWithoutKey is Proof where no key is at hand. It takes the curve on which the points lie, and returns that too.
func (f *File) ProofWithoutKey() (Proof, curve.Info, error) {
	if f.Kind == Calldata || f.Kind == EthereumJSON {
		p, err := decode(f, role{"proof for Ethereum", []Kind{f.Kind}, noProof, maxProof}, func(data []byte) (_ Proof, err error) {
			shape := gnarkfile.VerifyingKey{Curve: curve.BN254.Info}
			if shape.Public, shape.Commitments, err = ethereum.Counts(data, f.Kind == Calldata); err != nil {
				return Proof{}, err
			}
			return decodeCall(f.Kind, data, &shape)
		})
		return p, curve.BN254.Info, err
	}
	var first error
	for _, on := range curve.All {
		p, err := f.Proof(&gnarkfile.VerifyingKey{Curve: on})
		if err == nil || f.Kind != GnarkProof && f.Kind != SnarkjsProof && f.Kind != Unknown {
			return p, on, err
		}
		first = cmp.Or(first, fmt.Errorf("it is no proof on any supported curve. On %s: %w", on.ID, err))
	}
	return Proof{}, curve.Info{}, first
}

func decodeCall(kind Kind, data []byte, vk *gnarkfile.VerifyingKey) (p Proof, err error) {
	if err := ethereum.Check(vk.Curve.ID, vk.Public, vk.Commitments); err != nil {
		return p, err
	}
	parse := ethereum.ParseJSON
	if kind == Calldata {
		parse = ethereum.ParseCalldata
	}
	call, err := parse(data, vk.Public, vk.Commitments)
	if err != nil {
		return p, err
	}
	if p.Proof, err = gnarkfile.DecodeProof(call.RawProof(), vk.Curve); err != nil {
		return p, err
	}
	p.Public, err = gnarkfile.NewPublicWitness(call.Inputs(), vk.Curve)
	return p, err
}

// SnarkjsProof reads a proof.json.
func (f *File) SnarkjsProof(on curve.Info) (gnarkfile.Proof, error) {
	as := role{"snarkjs proof", []Kind{SnarkjsProof, JSONObject}, "it is no JSON object " + jsonEncodings, maxProof}
	return decode(f, as, func(data []byte) (gnarkfile.Proof, error) { return circomfile.DecodeProof(data, on) })
}

// ErrNeedsNames is wrapped by the error for public inputs by name, where the names are not known.
var ErrNeedsNames = jsonwitness.ErrNeedsNames

// Public reads the public inputs: gnark's binary witness, public or full, or JSON. named is the circuit,
// which has the names of the inputs, or nil.
func (f *File) Public(vk *gnarkfile.VerifyingKey, named *circuit.Summary) (witness.Witness, error) {
	if f.Kind == JSONArray {
		return f.PublicArray(vk.Curve)
	}
	expected := gnarkfile.ErrNoWitness.Error() + ", nor as JSON " + jsonEncodings
	as := role{"public witness", append([]Kind{GnarkWitness}, jsonObjects...), expected, witnessLimit(vk.Public)}
	// A full witness serves too.
	if h, err := gnarkfile.SplitWitness(f.data); err == nil && h.Public == vk.Public {
		as.limit = witnessSlack + int64(h.Public+h.Secret)*int64(vk.Curve.Scalar.Bytes())
	} else if named != nil {
		as.limit = witnessLimit(named.Public + named.Secret)
	}
	return decode(f, as, func(data []byte) (_ witness.Witness, err error) {
		var values []byte
		switch {
		case f.Kind == Unknown:
			return nil, errors.New(expected)
		case f.Kind == GnarkWitness:
			return gnarkfile.DecodePublicWitness(data, vk.Curve)
		case f.Kind != JSONObject && named == nil:
			return nil, as.refuse(f.Kind)
		case named == nil:
			values, err = jsonwitness.PublicInOrder(data, vk.Curve.Scalar)
		default:
			values, err = publicByName(data, named)
		}
		if err != nil {
			return nil, err
		}
		return gnarkfile.NewPublicWitness(values, vk.Curve)
	})
}

func publicByName(data []byte, of *circuit.Summary) ([]byte, error) {
	names, err := of.Names()
	if err != nil {
		return nil, err
	}
	return jsonwitness.PublicByName(data, of.Curve.Scalar, names, of.Public-1)
}

// PublicArray reads a public.json.
func (f *File) PublicArray(on curve.Info) (witness.Witness, error) {
	as := role{"JSON array of public inputs", []Kind{JSONArray}, "it is no JSON array " + jsonEncodings, maxProof}
	return decode(f, as, func(data []byte) (witness.Witness, error) {
		if f.Kind == Unknown {
			return nil, errors.New(as.expected)
		}
		values, err := jsonwitness.PublicArray(data, on.Scalar)
		if err != nil {
			return nil, err
		}
		return gnarkfile.NewPublicWitness(values, on)
	})
}
