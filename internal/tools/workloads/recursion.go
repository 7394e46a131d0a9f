package workloads

import (
	"math/big"
	"math/rand/v2"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark-crypto/ecc/bn254"
	nativegroth16 "github.com/consensys/gnark/backend/groth16/bn254"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/std/algebra/emulated/sw_bn254"
	"github.com/consensys/gnark/std/math/emulated"
	"github.com/consensys/gnark/std/recursion/groth16"
)

type (
	innerScalar = sw_bn254.ScalarField
	innerG1     = sw_bn254.G1Affine
	innerG2     = sw_bn254.G2Affine
	innerGT     = sw_bn254.GTEl
)

type recursionCircuit struct {
	Inputs []emulated.Element[innerScalar] `gnark:",public"`
	Proofs []groth16.Proof[innerG1, innerG2]

	key *nativegroth16.VerifyingKey
}

func (c *recursionCircuit) Define(api frontend.API) error {
	key, err := groth16.ValueOfVerifyingKeyFixed[innerG1, innerG2, innerGT](c.key)
	if err != nil {
		return err
	}
	verifier, err := groth16.NewVerifier[innerScalar, innerG1, innerG2, innerGT](api)
	if err != nil {
		return err
	}
	for i, proof := range c.Proofs {
		if err := verifier.AssertProof(key, proof, groth16.Witness[innerScalar]{Public: c.Inputs[i : i+1]}); err != nil {
			return err
		}
	}
	return nil
}

// Recursion verifies BN254 Groth16 proofs against one constant key: pairings in emulated arithmetic.
func Recursion(on ecc.ID, proofs int, rng *rand.ChaCha8) (Workload, error) {
	secret := newTrapdoor(rand.NewChaCha8([32]byte{}))
	blank := func() *recursionCircuit {
		return &recursionCircuit{
			Inputs: make([]emulated.Element[innerScalar], proofs),
			Proofs: make([]groth16.Proof[innerG1, innerG2], proofs),
			key:    secret.verifyingKey(),
		}
	}
	assignment := blank()
	for i := range proofs {
		input := randomBelow(rng, bn254.ID.ScalarField())
		proof, err := groth16.ValueOfProof[innerG1, innerG2](secret.simulate(input, rng))
		if err != nil {
			return Workload{}, err
		}
		assignment.Inputs[i], assignment.Proofs[i] = emulated.ValueOf[innerScalar](input), proof
	}
	return Workload{on, blank(), assignment}, nil
}

// trapdoor holds the discrete logarithms of a verifying key with one public input. Proofs made with it
// look like any others, and can be seeded, which gnark's setup and prover cannot.
type trapdoor struct{ alpha, beta, gamma, delta, constant, input *big.Int }

func newTrapdoor(rng *rand.ChaCha8) trapdoor {
	next := func() *big.Int { return randomBelow(rng, bn254.ID.ScalarField()) }
	return trapdoor{next(), next(), next(), next(), next(), next()}
}

func (t trapdoor) verifyingKey() *nativegroth16.VerifyingKey {
	key := new(nativegroth16.VerifyingKey)
	key.G1.Alpha.ScalarMultiplicationBase(t.alpha)
	key.G2.Beta.ScalarMultiplicationBase(t.beta)
	key.G2.Gamma.ScalarMultiplicationBase(t.gamma)
	key.G2.Delta.ScalarMultiplicationBase(t.delta)
	key.G1.K = make([]bn254.G1Affine, 2)
	key.G1.K[0].ScalarMultiplicationBase(t.constant)
	key.G1.K[1].ScalarMultiplicationBase(t.input)
	return key
}

// simulate picks a and b, and solves a·b = α·β + γ·(constant + x·input) + δ·c for c.
func (t trapdoor) simulate(x *big.Int, rng *rand.ChaCha8) *nativegroth16.Proof {
	order := bn254.ID.ScalarField()
	a, b := randomBelow(rng, order), randomBelow(rng, order)
	public := new(big.Int).Mul(x, t.input)
	public.Add(public, t.constant).Mul(public, t.gamma)
	c := new(big.Int).Mul(a, b)
	c.Sub(c, new(big.Int).Mul(t.alpha, t.beta)).Sub(c, public)
	c.Mul(c, new(big.Int).ModInverse(t.delta, order)).Mod(c, order)

	proof := new(nativegroth16.Proof)
	proof.Ar.ScalarMultiplicationBase(a)
	proof.Bs.ScalarMultiplicationBase(b)
	proof.Krs.ScalarMultiplicationBase(c)
	return proof
}
