package oldhints

import (
	"math/big"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/std/math/emulated"

	"github.com/gnitro/gnitro/internal/circuit"
)

// This file has the hints that write a scalar in numbers of half or a quarter its length.

// shape is the numbers of an emulated hint's inputs, of its outputs, and of its native outputs. Those are
// the signs of the last outputs.
type shape struct{ inputs, outputs, signs int }

// answer has a function give signed integers, from the order of a curve and scalars. It writes their magnitudes and signs.
func (s shape) answer(native *big.Int, inputs, outputs []*big.Int, compute func(order *big.Int, in []*big.Int) []*big.Int) error {
	return emulated.UnwrapHintContext(native, inputs, outputs, func(call emulated.HintContext) error {
		moduli := call.EmulatedModuli()
		if len(moduli) != 1 {
			return circuit.ErrOtherLayout
		}
		_, signs := call.NativeInputsOutputs()
		in, out := call.InputsOutputs(moduli[0])
		if (shape{len(in), len(out), len(signs)}) != s {
			return circuit.ErrOtherLayout
		}
		results := compute(moduli[0], in)
		for i, result := range results {
			out[i].Abs(result)
		}
		for i, result := range results[s.outputs-s.signs:] {
			setSign(signs[i], result)
		}
		return nil
	})
}

// setSign sets z to 1 for a negative x, and otherwise to 0.
func setSign(z, x *big.Int) { z.SetInt64(int64(-min(x.Sign(), 0))) }

// kernel returns a short basis of the pairs (u, v) with u + k·v = 0 modulo the order.
func kernel(order, k *big.Int) *ecc.Lattice {
	basis := new(ecc.Lattice)
	ecc.PrecomputeLattice(order, k, basis)
	return basis
}

// fraction takes a scalar s, and gives a u that is not negative and a v with u + s·v = 0.
func fraction(native *big.Int, inputs, outputs []*big.Int) error {
	return shape{1, 2, 1}.answer(native, inputs, outputs, func(order *big.Int, in []*big.Int) []*big.Int {
		basis := kernel(order, in[0])
		return []*big.Int{&basis.V1[0], &basis.V1[1]}
	})
}

// eisensteinFraction takes a scalar s and an endomorphism's eigenvalue λ. It gives the coordinates of u and v with
// u + s·v = 0, where ω stands for λ.
func eisensteinFraction(native *big.Int, inputs, outputs []*big.Int) error {
	return shape{2, 4, 4}.answer(native, inputs, outputs, func(order *big.Int, in []*big.Int) []*big.Int {
		basis := kernel(order, in[1])
		parts := ecc.SplitScalar(in[0], basis)
		u, v := halfEuclid(eisenstein{&basis.V1[0], &basis.V1[1]}, eisenstein{parts[0].Neg(&parts[0]), parts[1].Neg(&parts[1])})
		return []*big.Int{u.a, u.b, v.a, v.b}
	})
}
