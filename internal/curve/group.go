package curve

import (
	"math/big"
	"slices"
	"sync"

	"github.com/consensys/gnark-crypto/ecc"
)

// GroupInfo is what the kernel generator and the file readers know of a curve y² = x³ + b.
type GroupInfo struct {
	Name string // Prefix of the group's kernels.
	// NonResidue is u² where coordinates lie in Fp[u], and 0 where they lie in Fp.
	NonResidue int
	// HasEdwardsForm holds for y² = x³ + 1 over Fp where 3 is a square, which is BLS12-377's G1.
	HasEdwardsForm bool
}

// Degree is the number of base field elements in a coordinate.
func (g GroupInfo) Degree() int {
	if g.NonResidue == 0 {
		return 1
	}
	return 2
}

// Group is host arithmetic on P, a gnark-crypto affine point whose zero value is infinity.
type Group[F, P comparable] struct {
	GroupInfo
	Base      FieldInfo
	Order     *big.Int
	Generator P

	Add func(p, q P) P
	Neg func(p P) P
	Mul func(p P, k F) P
	// Sum adds points with a single inversion.
	Sum func(points []P) P
	// Horner returns the sum of 2^i·Qᵢ, given the memory of Jacobian points Qᵢ.
	Horner func(jacobians []byte) P
	// MultiExp is gnark-crypto's multi-scalar multiplication.
	MultiExp func(points []P, scalars []F) (P, error)
	// Combination is MultiExp on one core, for a few points of the subgroup. It is quick where a scalar or its
	// negation is small, and leaves nothing of the scalars on the heap.
	Combination func(points []P, scalars []F) P
	// MulAnyOrder multiplies any point of the curve by k ≥ 0. Mul holds only within the subgroup.
	MulAnyOrder func(p P, k *big.Int) P
	// InSubgroup reports whether p is on the curve and of the scalar field's order.
	InSubgroup func(p P) bool
	OnCurve    func(p *P) bool
	Marshal    func(p P) []byte

	unmarshal    unmarshaler
	modulusBytes []byte
}

type affine[F, P, J comparable] interface {
	*P
	Add(p, q *P) *P
	Neg(p *P) *P
	ScalarMultiplication(p *P, k *big.Int) *P
	FromJacobian(p *J) *P
	MultiExp(points []P, scalars []F, config ecc.MultiExpConfig) (*P, error)
	IsOnCurve() bool
	IsInSubGroup() bool
	Marshal() []byte
}

type jacobian[P, J comparable] interface {
	*J
	AddMixed(p *P) *J
	AddAssign(p *J) *J
	SubAssign(p *J) *J
	FromAffine(p *P) *J
	DoubleAssign() *J
}

func newGroup[J, F, P comparable, PP affine[F, P, J], PJ jacobian[P, J]](
	info GroupInfo, base FieldInfo, scalars *Field[F], generator P, unmarshal unmarshaler,
) *Group[F, P] {
	g := &Group[F, P]{
		GroupInfo: info, Base: base, Order: scalars.Modulus, Generator: generator,
		unmarshal: unmarshal, modulusBytes: base.Modulus.FillBytes(make([]byte, base.Bytes())),
		OnCurve: func(p *P) bool { return PP(p).IsOnCurve() },

		Add: func(p, q P) P { return *PP(new(P)).Add(&p, &q) },
		Neg: func(p P) P { return *PP(new(P)).Neg(&p) },
		Mul: func(p P, k F) P {
			return *PP(new(P)).ScalarMultiplication(&p, scalars.BigInt(&k, new(big.Int)))
		},
		Sum: func(points []P) P {
			var sum J
			for i := range points {
				PJ(&sum).AddMixed(&points[i])
			}
			return *PP(new(P)).FromJacobian(&sum)
		},
		Horner: func(jacobians []byte) P {
			terms := make([]J, len(jacobians)/SizeOf[J]())
			copy(Bytes(terms), jacobians)
			var sum J
			for i := range slices.Backward(terms) {
				PJ(&sum).DoubleAssign()
				PJ(&sum).AddAssign(&terms[i])
			}
			return *PP(new(P)).FromJacobian(&sum)
		},
		MultiExp: func(points []P, scalars []F) (sum P, err error) {
			_, err = PP(&sum).MultiExp(points, scalars, ecc.MultiExpConfig{})
			return sum, err
		},
		MulAnyOrder: func(p P, k *big.Int) P {
			var product J
			for bit := k.BitLen() - 1; bit >= 0; bit-- {
				if PJ(&product).DoubleAssign(); k.Bit(bit) == 1 {
					PJ(&product).AddMixed(&p)
				}
			}
			return *PP(new(P)).FromJacobian(&product)
		},
		InSubgroup: func(p P) bool { return PP(&p).IsInSubGroup() },
		Marshal:    func(p P) []byte { return PP(&p).Marshal() },
	}
	glv := sync.OnceValue(func() *endomorphism[F] {
		return newEndomorphism(g, scalars, func(beta []byte) P {
			mapped := withZ[J](generator, beta)
			return *PP(new(P)).FromJacobian(&mapped)
		})
	})
	g.Combination = func(points []P, factors []F) P {
		return *PP(new(P)).FromJacobian(combine[F, P, J, PJ](scalars, glv(), points, factors))
	}
	return g
}
