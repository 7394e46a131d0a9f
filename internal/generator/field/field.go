// Package field is circom's arithmetic on the scalars of BN254 and BLS12-381.
package field

import (
	"fmt"
	"math/big"
	"math/bits"

	bls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381/fr"
	bn254 "github.com/consensys/gnark-crypto/ecc/bn254/fr"

	"github.com/gnitro/gnitro/internal/curve"
)

// Field is the integers modulo a curve's order p. Its methods may be given the same element for several arguments.
type Field struct {
	Curve   *curve.Info
	Modulus Element
	Bits    int     // Of the modulus.
	One     Element // In Montgomery form.

	isBN254 bool
	half    Element // ⌊p/2⌋. circom reads what is above it as negative.
	square  Element // R² mod p.
}

// The two fields that both circom and Groth16 provers have.
var (
	BN254    = newField(&curve.BN254.Info)
	BLS12381 = newField(&curve.BLS12381.Info)
)

func newField(on *curve.Info) *Field {
	p := on.Scalar.Modulus
	power := func(k uint) Element {
		x := new(big.Int).Lsh(big.NewInt(1), k)
		return FromBig(x.Mod(x, p))
	}
	return &Field{
		Curve: on, Modulus: FromBig(p), Bits: p.BitLen(), One: power(256),
		isBN254: on.ID == curve.BN254.ID, half: FromBig(new(big.Int).Rsh(p, 1)), square: power(512),
	}
}

// Of returns the field with the given modulus.
func Of(modulus *big.Int) (*Field, error) {
	for _, f := range []*Field{BN254, BLS12381} {
		if f.Curve.Scalar.Modulus.Cmp(modulus) == 0 {
			return f, nil
		}
	}
	return nil, fmt.Errorf("its prime is %v, which is neither bn128's nor bls12381's", modulus)
}

// Add sets z to x + y, in either form.
func (f *Field) Add(z, x, y *Element) {
	s0, carry := bits.Add64(x[0], y[0], 0)
	s1, carry := bits.Add64(x[1], y[1], carry)
	s2, carry := bits.Add64(x[2], y[2], carry)
	s3, _ := bits.Add64(x[3], y[3], carry)
	d0, borrow := bits.Sub64(s0, f.Modulus[0], 0)
	d1, borrow := bits.Sub64(s1, f.Modulus[1], borrow)
	d2, borrow := bits.Sub64(s2, f.Modulus[2], borrow)
	d3, borrow := bits.Sub64(s3, f.Modulus[3], borrow)
	// A mask, since a branch on random elements would be mispredicted half of the time.
	keep := -borrow
	z[0], z[1], z[2], z[3] = d0^(d0^s0)&keep, d1^(d1^s1)&keep, d2^(d2^s2)&keep, d3^(d3^s3)&keep
}

// Sub sets z to x - y, in either form.
func (f *Field) Sub(z, x, y *Element) {
	d0, borrow := bits.Sub64(x[0], y[0], 0)
	d1, borrow := bits.Sub64(x[1], y[1], borrow)
	d2, borrow := bits.Sub64(x[2], y[2], borrow)
	d3, borrow := bits.Sub64(x[3], y[3], borrow)
	p0, p1, p2, p3 := f.Modulus[0]&-borrow, f.Modulus[1]&-borrow, f.Modulus[2]&-borrow, f.Modulus[3]&-borrow
	d0, carry := bits.Add64(d0, p0, 0)
	d1, carry = bits.Add64(d1, p1, carry)
	d2, carry = bits.Add64(d2, p2, carry)
	d3, _ = bits.Add64(d3, p3, carry)
	z[0], z[1], z[2], z[3] = d0, d1, d2, d3
}

// Mul sets z to the Montgomery product of x and y.
func (f *Field) Mul(z, x, y *Element) {
	if f.isBN254 {
		(*bn254.Element)(z).Mul((*bn254.Element)(x), (*bn254.Element)(y))
	} else {
		(*bls12381.Element)(z).Mul((*bls12381.Element)(x), (*bls12381.Element)(y))
	}
}

// Inverse sets z to 1/x, or to 0 if x is 0. Both are in Montgomery form.
func (f *Field) Inverse(z, x *Element) {
	if f.isBN254 {
		(*bn254.Element)(z).Inverse((*bn254.Element)(x))
	} else {
		(*bls12381.Element)(z).Inverse((*bls12381.Element)(x))
	}
}

// ToMontgomery sets z to the Montgomery form of the integer x.
func (f *Field) ToMontgomery(z, x *Element) { f.Mul(z, x, &f.square) }

// FromMontgomery sets z to the integer that x stands for.
func (f *Field) FromMontgomery(z, x *Element) { f.Mul(z, x, &Element{1}) }

// FromInt returns k modulo p.
func (f *Field) FromInt(k int64) (z Element) {
	if k >= 0 {
		return Element{uint64(k)}
	}
	f.Sub(&z, &z, &Element{-uint64(k)})
	return z
}

// IsNegative reports whether circom reads the integer x as x - p.
func (f *Field) IsNegative(x *Element) bool { return f.half.Less(x) }

// Int returns the signed value of the integer x, and whether that fits 64 bits. If not, it returns its low bits.
func (f *Field) Int(x *Element) (k int64, fits bool) {
	if !f.IsNegative(x) {
		return int64(x[0]), x.IsUint64() && int64(x[0]) >= 0
	}
	var magnitude Element
	f.Sub(&magnitude, &magnitude, x)
	return -int64(magnitude[0]), magnitude.IsUint64() && int64(magnitude[0]) >= 0
}
