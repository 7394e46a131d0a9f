// Package pasta has the two fields of the Pallas and Vesta curves, for the transforms and products of
// package poly. Each is the base field of one curve and the scalar field of the other, so they go by
// the names that halo2's pasta_curves crate gives them, [Fp] and [Fq].
//
// Roots of unity are that crate's too: powers of 5, which generates both multiplicative groups.
package pasta

import (
	"math/big"

	"github.com/gnitro/gnitro/internal/pastafield"
)

// Fp is an element of the base field of Pallas, which is the scalar field of Vesta. A halo2 circuit
// with commitments on Vesta, such as Orchard's, has its polynomials over Fp. The modulus is
//
//	p = 0x40000000000000000000000000000000224698fc094cf91b992d30ed00000001
type Fp = Element[p]

// Fq is an element of the scalar field of Pallas, which is the base field of Vesta. The modulus is
//
//	q = 0x40000000000000000000000000000000224698fc0994a8dd8c46eb2100000001
type Fq = Element[q]

// modulus is the type parameter that tells Fp from Fq.
type modulus interface{ field() *pastafield.Field }

type (
	p struct{}
	q struct{}
)

func (p) field() *pastafield.Field { return pastafield.P }
func (q) field() *pastafield.Field { return pastafield.Q }

func fieldOf[M modulus]() *pastafield.Field {
	var m M
	return m.field()
}

func fieldOfElement[F Fp | Fq]() *pastafield.Field {
	if _, isFp := any(F{}).(Fp); isFp {
		return pastafield.P
	}
	return pastafield.Q
}

// Modulus returns p for Fp, and q for Fq.
func Modulus[F Fp | Fq]() *big.Int { return fieldOfElement[F]().Modulus() }

// RootOfUnity returns the ω of a transform of n points, which is 5^((modulus - 1)/n). n must be a
// power of two up to 2^32, for which the root is pasta_curves's ROOT_OF_UNITY.
func RootOfUnity[F Fp | Fq](n uint64) (F, error) {
	root, err := fieldOfElement[F]().Root(n)
	return F(root), err
}

// Zeta returns pasta_curves's ZETA, a cube root of unity. It is the Shift of halo2's extended domain.
func Zeta[F Fp | Fq]() F {
	f := fieldOfElement[F]()
	third := new(big.Int).Div(f.Modulus(), big.NewInt(3))
	zeta := f.Exp(f.FromUint64(pastafield.Generator), third)
	if f == pastafield.P { // Of the two roots other than 1, the crate takes the square in Fp.
		f.Mul(&zeta, &zeta, &zeta)
	}
	return F(zeta)
}
