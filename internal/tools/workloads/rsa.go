package workloads

import (
	"math/big"
	"math/rand/v2"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/std/math/emulated"
	"github.com/consensys/gnark/std/math/emulated/emparams"
)

const (
	rsaBits = 4096
	// rsaSquarings and one more product raise to the public exponent, 2^16 + 1.
	rsaSquarings = 16
)

type rsaInteger = emparams.Mod1e4096

type rsaPower struct{ Modulus, Signature, Message emulated.Element[rsaInteger] }

type rsaCircuit struct{ Powers []rsaPower }

func (c *rsaCircuit) Define(api frontend.API) error {
	f, err := emulated.NewField[rsaInteger](api)
	if err != nil {
		return err
	}
	for i := range c.Powers {
		p := &c.Powers[i]
		power := &p.Signature
		for range rsaSquarings {
			power = f.ModMul(power, power, &p.Modulus)
		}
		f.ModAssertIsEqual(f.ModMul(power, &p.Signature, &p.Modulus), &p.Message, &p.Modulus)
	}
	return nil
}

// RSA raises 4096-bit signatures to the power 65537, each with its own modulus: hints on long integers.
// The moduli are random odd numbers, since checking a signature does not depend on their factors.
func RSA(on ecc.ID, signatures int, rng *rand.ChaCha8) Workload {
	assignment := &rsaCircuit{Powers: make([]rsaPower, signatures)}
	for i := range assignment.Powers {
		modulus := new(big.Int).SetBytes(randomBytes(rng, rsaBits/8))
		modulus.SetBit(modulus, 0, 1).SetBit(modulus, rsaBits-1, 1)
		signature := randomBelow(rng, modulus)
		assignment.Powers[i] = rsaPower{
			Modulus:   emulated.ValueOf[rsaInteger](modulus),
			Signature: emulated.ValueOf[rsaInteger](signature),
			Message:   emulated.ValueOf[rsaInteger](new(big.Int).Exp(signature, big.NewInt(1<<rsaSquarings+1), modulus)),
		}
	}
	return Workload{on, &rsaCircuit{Powers: make([]rsaPower, signatures)}, assignment}
}
