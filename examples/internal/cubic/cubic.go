// Package cubic is the circuit that the examples share.
package cubic

import (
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

// Build compiles "I know an x with x³ + x + 5 = y", and assigns x = 3, y = 35.
func Build() (constraint.ConstraintSystem, witness.Witness, error) {
	ccs, err := frontend.Compile(ecc.BN254.ScalarField(), r1cs.NewBuilder, &circuit{})
	if err != nil {
		return nil, nil, err
	}
	full, err := frontend.NewWitness(&circuit{X: 3, Y: 35}, ecc.BN254.ScalarField())
	return ccs, full, err
}
