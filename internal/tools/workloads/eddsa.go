package workloads

import (
	"fmt"
	"math/rand/v2"

	"github.com/consensys/gnark-crypto/ecc"
	edwards "github.com/consensys/gnark-crypto/ecc/twistededwards"
	nativeeddsa "github.com/consensys/gnark-crypto/signature/eddsa"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/std/algebra/native/twistededwards"
	"github.com/consensys/gnark/std/hash/mimc"
	"github.com/consensys/gnark/std/signature/eddsa"
)

// edwardsCurves has the twisted Edwards curve over each curve's scalar field.
var edwardsCurves = map[ecc.ID]edwards.ID{
	ecc.BN254: edwards.BN254, ecc.BLS12_381: edwards.BLS12_381, ecc.BLS12_377: edwards.BLS12_377, ecc.BW6_761: edwards.BW6_761,
}

type signedElement struct {
	Message   frontend.Variable `gnark:",public"`
	Key       eddsa.PublicKey
	Signature eddsa.Signature
}

type eddsaCircuit struct {
	Signed []signedElement

	curve edwards.ID
}

func (c *eddsaCircuit) Define(api frontend.API) error {
	curve, err := twistededwards.NewEdCurve(api, c.curve)
	if err != nil {
		return err
	}
	h, err := mimc.NewMiMC(api)
	if err != nil {
		return err
	}
	for _, s := range c.Signed {
		h.Reset()
		if err := eddsa.Verify(curve, s.Signature, s.Message, s.Key, &h); err != nil {
			return err
		}
	}
	return nil
}

// EdDSA checks signatures on the native twisted Edwards curve: chains of dependent divisions.
func EdDSA(on ecc.ID, signatures int, rng *rand.ChaCha8) (Workload, error) {
	curve, ok := edwardsCurves[on]
	if !ok {
		return Workload{}, fmt.Errorf("the eddsa workload needs a twisted Edwards curve, and %s has none", on)
	}
	h, err := nativeMiMC(on)
	if err != nil {
		return Workload{}, err
	}
	assignment := &eddsaCircuit{Signed: make([]signedElement, signatures)}
	for i := range assignment.Signed {
		key, err := nativeeddsa.New(curve, rng)
		if err != nil {
			return Workload{}, err
		}
		message := randomElement(rng, on)
		signature, err := key.Sign(message, h)
		if err != nil {
			return Workload{}, err
		}
		s := &assignment.Signed[i]
		s.Message = message
		s.Key.Assign(curve, key.Public().Bytes())
		s.Signature.Assign(curve, signature)
	}
	return Workload{on, &eddsaCircuit{make([]signedElement, signatures), curve}, assignment}, nil
}
