// Package cubic is the circuit that the examples share.
package cubic

import (
	"math/big"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs/r1cs"
)

type circuit struct {
	X frontend.Variable
	Y frontend.Variable `gnark:",public"`
}

func (c *circuit) Define(api frontend.API) error {
	api.AssertIsEqual(c.Y, api.Add(api.Mul(c.X, c.X, c.X), c.X, 5))
	return nil
}

// Square is a hint: the prover computes it outside the circuit.
func Square(modulus *big.Int, inputs, outputs []*big.Int) error {
	outputs[0].Exp(inputs[0], big.NewInt(2), modulus)
	return nil
}

type hinted circuit

func (c *hinted) Define(api frontend.API) error {
	square, err := api.NewHint(Square, 1, c.X)
	if err != nil {
		return err
	}
	api.AssertIsEqual(square[0], api.Mul(c.X, c.X))
	return (*circuit)(c).Define(api)
}

// Build compiles "I know an x with x³ + x + 5 = y", and assigns x = 3, y = 35.
func Build() (constraint.ConstraintSystem, witness.Witness, error) {
	ccs, err := frontend.Compile(ecc.BN254.ScalarField(), r1cs.NewBuilder, &circuit{})
	if err != nil {
		return nil, nil, err
	}
	full, err := frontend.NewWitness(&circuit{X: 3, Y: 35}, ecc.BN254.ScalarField())
	return ccs, full, err
}

// BuildHinted compiles a circuit that takes the same witness, and calls Square.
func BuildHinted() (constraint.ConstraintSystem, error) {
	return frontend.Compile(ecc.BN254.ScalarField(), r1cs.NewBuilder, &hinted{})
}
