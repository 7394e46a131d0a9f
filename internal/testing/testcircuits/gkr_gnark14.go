//go:build gnark14

package testcircuits

import (
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/std/gkrapi"
)

// GKR cubes x in a GKR circuit, which gnark v0.14 keeps beside the constraints.
func GKR(api frontend.API, x, y frontend.Variable) error {
	inner := gkrapi.New()
	in, err := inner.Import([]frontend.Variable{x, x})
	if err != nil {
		return err
	}
	out := inner.Mul(inner.Mul(in, in), in)
	solution, err := inner.Solve(api)
	if err != nil {
		return err
	}
	for _, cube := range solution.Export(out) {
		api.AssertIsEqual(y, api.Add(cube, x, 5))
	}
	return solution.Verify("MIMC")
}
