package oldhints

import (
	"errors"
	"math/big"
	"slices"

	"github.com/consensys/gnark-crypto/ecc"

	"github.com/gnitro/gnitro/internal/circuit"
)

// This file has the hints that write a scalar in numbers of half or a quarter its length.

// maxScalarBits bounds the time of a call. The largest curve in gnark has 521 bits.
const maxScalarBits = 1024

// shape is the numbers of an emulated hint's inputs, of its outputs, and of its native outputs. Those are
// the signs of the last outputs.
type shape struct{ inputs, outputs, signs int }

// answer has a function give signed integers, from the order of a curve and scalars. It writes their signs and magnitudes.
//
// The inputs are the numbers of inputs and outputs in the native field and in two emulated ones, the number and the
// width of limbs, the order, and each scalar after its number of limbs.
func (s shape) answer(inputs, outputs []*big.Int, compute func(order *big.Int, scalars []*big.Int) []*big.Int) error {
	in, out := reader{rest: inputs}, reader{rest: outputs}
	for _, want := range []int{0, s.signs, s.inputs, s.outputs, 0, 0} {
		if in.size(want) != want {
			return circuit.ErrOtherLayout
		}
	}
	limbs, width := in.size(len(inputs)), in.size(maxWidth)
	order, scalars := in.take(limbs).value(width), make([]*big.Int, s.inputs)
	for i := range scalars {
		scalars[i] = in.take(in.size(len(inputs))).value(width)
	}
	isLong := func(x *big.Int) bool { return x.BitLen() > maxScalarBits }
	if !in.finished() || len(outputs) != s.signs+s.outputs*limbs || order.BitLen() < 2 || isLong(order) || slices.ContainsFunc(scalars, isLong) {
		return circuit.ErrOtherLayout
	}
	results := compute(order, scalars)
	for i, sign := range out.take(s.signs) {
		setSign(sign, results[s.outputs-s.signs+i])
	}
	for _, result := range results {
		if !out.take(limbs).setLimbs(result, width) {
			return errors.New("a result does not fit its limbs")
		}
	}
	return nil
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
func fraction(_ *big.Int, inputs, outputs []*big.Int) error {
	return shape{1, 2, 1}.answer(inputs, outputs, func(order *big.Int, in []*big.Int) []*big.Int {
		basis := kernel(order, in[0])
		return []*big.Int{&basis.V1[0], &basis.V1[1]}
	})
}

// eisensteinFraction takes a scalar s and an endomorphism's eigenvalue λ. It gives the coordinates of u and v with
// u + s·v = 0, where ω stands for λ.
func eisensteinFraction(_ *big.Int, inputs, outputs []*big.Int) error {
	return shape{2, 4, 4}.answer(inputs, outputs, func(order *big.Int, in []*big.Int) []*big.Int {
		basis := kernel(order, in[1])
		parts := ecc.SplitScalar(in[0], basis)
		u, v := halfEuclid(eisenstein{&basis.V1[0], &basis.V1[1]}, eisenstein{parts[0].Neg(&parts[0]), parts[1].Neg(&parts[1])})
		return []*big.Int{u.a, u.b, v.a, v.b}
	})
}
