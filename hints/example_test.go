package hints_test

import (
	"context"
	"fmt"
	"log"
	"math/big"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend"
	builder "github.com/consensys/gnark/frontend/cs/r1cs"
	"github.com/consensys/gnark/logger"

	"github.com/gnitro/gnitro/hints"
	"github.com/gnitro/gnitro/r1cs"
)

// divide is the hint as gnark needs it.
func divide(_ *big.Int, inputs, outputs []*big.Int) error {
	outputs[0].QuoRem(inputs[0], inputs[1], outputs[1])
	return nil
}

// division calls the hint. A real circuit would also check the ranges of the results.
type division struct{ A, B frontend.Variable }

func (c *division) Define(api frontend.API) error {
	results, err := api.NewHint(divide, 2, c.A, c.B)
	if err == nil {
		api.AssertIsEqual(c.A, api.Add(api.Mul(results[0], c.B), results[1]))
	}
	return err
}

func solve(a, b frontend.Variable) (wires []fr.Element, err error) {
	logger.Disable()
	ccs, err := frontend.Compile(ecc.BN254.ScalarField(), builder.NewBuilder, &division{})
	if err != nil {
		return nil, err
	}
	s, err := r1cs.NewSolver[fr.Element](ccs)
	if err != nil {
		return nil, err
	}
	w, err := frontend.NewWitness(&division{a, b}, ecc.BN254.ScalarField())
	if err != nil {
		return nil, err
	}
	return s.Solve(context.Background(), w, solver.WithHints(divide))
}

func ExampleRegisterWords() {
	hints.RegisterWords(divide, func(inputs, outputs []uint64) bool {
		if inputs[1] == 0 {
			return false // The hint deals with it.
		}
		outputs[0], outputs[1] = inputs[0]/inputs[1], inputs[0]%inputs[1]
		return true
	})
	wires, err := solve(47, 10)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(fr.Vector(wires[3:5]))
	// Output: [4,7]
}

func ExampleRegisterElements() {
	square := func(modulus *big.Int, inputs, outputs []*big.Int) error {
		outputs[0].Mul(inputs[0], inputs[0]).Mod(outputs[0], modulus)
		return nil
	}
	solver.RegisterHint(square)
	err := hints.RegisterElements(square, func(inputs, outputs []fr.Element) bool {
		outputs[0].Square(&inputs[0])
		return true
	})
	fmt.Println(err)
	// Output: <nil>
}
