//go:build !gnark14

package testcircuits

import (
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/std/gkrapi"
	"github.com/consensys/gnark/std/gkrapi/gkr"
)

// GKR cubes x in a GKR circuit, whose blueprint keeps state.
func GKR(api frontend.API, x, y frontend.Variable) error {
	inner, err := gkrapi.New(api)
	if err != nil {
		return err
	}
	in := inner.NewInput()
	out := inner.Mul(inner.Mul(in, in), in)
	compiled, err := inner.Compile("MIMC")
	if err != nil {
		return err
	}
	for range 2 {
		results, err := compiled.AddInstance(map[gkr.Variable]frontend.Variable{in: x})
		if err != nil {
			return err
		}
		api.AssertIsEqual(y, api.Add(results[out], x, 5))
	}
	return nil
}
