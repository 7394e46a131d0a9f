// Recursion proves on BLS12-377, and then proves on BW6-761 that the first proof is valid:
//
//	go run -tags cuda ./examples/recursion
package main

import (
	"fmt"
	"log"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs/r1cs"
	inner "github.com/consensys/gnark/std/algebra/native/sw_bls12377"
	recursive "github.com/consensys/gnark/std/recursion/groth16"

	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/setup"
)

// factors is the inner circuit: its prover knows P and Q whose product is N.
type factors struct {
	P, Q frontend.Variable
	N    frontend.Variable `gnark:",public"`
}

func (c *factors) Define(api frontend.API) error {
	api.AssertIsEqual(api.Mul(c.P, c.Q), c.N)
	return nil
}

// verifier is the outer circuit. The inner verifying key is a constant in it.
type verifier struct {
	Proof  recursive.Proof[inner.G1Affine, inner.G2Affine]
	Public recursive.Witness[inner.ScalarField] `gnark:",public"`

	key recursive.VerifyingKey[inner.G1Affine, inner.G2Affine, inner.GT] `gnark:"-"`
}

func (c *verifier) Define(api frontend.API) error {
	v, err := recursive.NewVerifier[inner.ScalarField, inner.G1Affine, inner.G2Affine, inner.GT](api)
	if err != nil {
		return err
	}
	return v.AssertProof(c.key, c.Proof, c.Public)
}

func main() {
	first := prove(ecc.BLS12_377, &factors{}, &factors{P: 3, Q: 5, N: 15})
	prove(ecc.BW6_761, &verifier{
		Proof:  recursive.PlaceholderProof[inner.G1Affine, inner.G2Affine](first.ccs),
		Public: recursive.PlaceholderWitness[inner.ScalarField](first.ccs),
		key:    must(recursive.ValueOfVerifyingKeyFixed[inner.G1Affine, inner.G2Affine, inner.GT](first.vk)),
	}, &verifier{
		Proof:  must(recursive.ValueOfProof[inner.G1Affine, inner.G2Affine](first.proof)),
		Public: must(recursive.ValueOfWitness[inner.ScalarField](first.public)),
	})
}

type proved struct {
	ccs    constraint.ConstraintSystem
	vk     groth16.VerifyingKey
	proof  groth16.Proof
	public witness.Witness
}

// An inner circuit with commitments also needs recursive.GetNativeProverOptions in its Prove.
func prove(on ecc.ID, circuit, assignment frontend.Circuit) proved {
	ccs := must(frontend.Compile(on.ScalarField(), r1cs.NewBuilder, circuit))
	pk, vk, err := setup.Setup(ccs) // For development only.
	if err != nil {
		log.Fatal(err)
	}
	full := must(frontend.NewWitness(assignment, on.ScalarField()))
	p := proved{ccs, vk, must(prover.Prove(ccs, pk, full)), must(full.Public())}
	prover.Release(pk)
	if err := groth16.Verify(p.proof, vk, p.public); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("gnark accepts the proof of %d constraints on %s\n", ccs.GetNbConstraints(), on)
	return p
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
