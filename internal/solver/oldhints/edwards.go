package oldhints

import (
	"errors"
	"math/big"

	bls12377 "github.com/consensys/gnark-crypto/ecc/bls12-377/twistededwards"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/bandersnatch"
	bls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381/twistededwards"
	bn254 "github.com/consensys/gnark-crypto/ecc/bn254/twistededwards"
	bw6761 "github.com/consensys/gnark-crypto/ecc/bw6-761/twistededwards"

	"github.com/gnitro/gnitro/internal/circuit"
)

// This file has the hints of a scalar multiplication on a twisted Edwards curve, as in EdDSA.

// edwardsFraction takes a scalar s and the order. For u + s·v = k·order it gives u, |v|, v's sign and k, which are all 0 if s is.
func edwardsFraction(_ *big.Int, inputs, outputs []*big.Int) error {
	if len(inputs) != 2 || len(outputs) != 4 {
		return circuit.ErrOtherLayout
	}
	s, order, u, v := inputs[0], inputs[1], new(big.Int), new(big.Int)
	if s.Sign() != 0 {
		basis := kernel(order, s)
		u, v = &basis.V1[0], &basis.V1[1]
	}
	outputs[0].Set(u)
	outputs[1].Abs(v)
	setSign(outputs[2], v)
	outputs[3].Div(new(big.Int).Add(u, mul(s, v)), order)
	return nil
}

// edwardsMultiple takes a point's x and y, a scalar, and the order of the curve's subgroup. It gives the multiple's x and y.
func edwardsMultiple(_ *big.Int, inputs, outputs []*big.Int) error {
	if len(inputs) != 4 || len(outputs) != 2 {
		return circuit.ErrOtherLayout
	}
	is := func(order big.Int) bool { return order.Cmp(inputs[3]) == 0 }
	switch {
	case is(bn254.GetEdwardsCurve().Order):
		p := new(bn254.PointAffine)
		multiply(p, &p.X, &p.Y, inputs, outputs)
	case is(bls12381.GetEdwardsCurve().Order):
		p := new(bls12381.PointAffine)
		multiply(p, &p.X, &p.Y, inputs, outputs)
	case is(bandersnatch.GetEdwardsCurve().Order):
		p := new(bandersnatch.PointAffine)
		multiply(p, &p.X, &p.Y, inputs, outputs)
	case is(bls12377.GetEdwardsCurve().Order):
		p := new(bls12377.PointAffine)
		multiply(p, &p.X, &p.Y, inputs, outputs)
	case is(bw6761.GetEdwardsCurve().Order):
		p := new(bw6761.PointAffine)
		multiply(p, &p.X, &p.Y, inputs, outputs)
	default:
		return errors.New("no twisted Edwards curve has that order")
	}
	return nil
}

type point[P any] interface{ ScalarMultiplication(P, *big.Int) P }

type coordinate[C any] interface {
	SetBigInt(*big.Int) C
	BigInt(*big.Int) *big.Int
}

// multiply works in p, whose coordinates are x and y.
func multiply[P point[P], C coordinate[C]](p P, x, y C, inputs, outputs []*big.Int) {
	x.SetBigInt(inputs[0])
	y.SetBigInt(inputs[1])
	p.ScalarMultiplication(p, inputs[2])
	x.BigInt(outputs[0])
	y.BigInt(outputs[1])
}
