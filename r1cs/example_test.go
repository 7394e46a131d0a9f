package r1cs_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/frontend"
	builder "github.com/consensys/gnark/frontend/cs/r1cs"
	"github.com/consensys/gnark/logger"

	"github.com/gnitro/gnitro/r1cs"
)

// cubic says that the prover knows an X with X³ + X + 5 = Y.
type cubic struct {
	X frontend.Variable
	Y frontend.Variable `gnark:",public"`
}

func (c *cubic) Define(api frontend.API) error {
	api.AssertIsEqual(c.Y, api.Add(api.Mul(c.X, c.X, c.X), c.X, 5))
	return nil
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func compile() constraint.ConstraintSystem {
	logger.Disable()
	ccs, err := frontend.Compile(ecc.BN254.ScalarField(), builder.NewBuilder, &cubic{})
	check(err)
	return ccs
}

func ExampleNewSolver() {
	ccs := compile()
	solver, err := r1cs.NewSolver[fr.Element](ccs)
	check(err)
	w, err := r1cs.ParseWitness(ccs, []byte(`{"X": 3, "Y": 35}`))
	check(err)
	wires, err := solver.Solve(context.Background(), w)
	check(err)
	fmt.Println(fr.Vector(wires))
	// Output: [1,35,3,9,27]
}

func ExampleDecode() {
	var file bytes.Buffer // Or the content of a go:embed variable.
	_, err := compile().WriteTo(&file)
	check(err)
	ccs, err := r1cs.Decode(file.Bytes())
	check(err)
	fmt.Println(ccs.GetNbConstraints(), "constraints")
	// Output: 3 constraints
}
