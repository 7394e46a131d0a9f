package field

import (
	"math/big"
	"math/bits"
)

// Op is an operator of circom. The binary ones have the numbers that witness graphs give them.
type Op uint8

// Div, Idiv and Mod by 0 give 0. Idiv, Mod and exponents are unsigned, and comparisons are signed. Sqrt is only in graphs.
const (
	Mul Op = iota
	Div
	Add
	Sub
	Pow
	Idiv
	Mod
	Eq
	Neq
	Lt
	Gt
	Leq
	Geq
	Land
	Lor
	Shl
	Shr
	Bor
	Band
	Bxor
	Neg
	Lnot
	Bnot
	Sqrt

	// Operators is how many there are.
	Operators
)

// IsUnary reports whether an operator ignores its second operand.
func (op Op) IsUnary() bool { return op >= Neg }

// IsComparison is true from Eq to Geq.
func (op Op) IsComparison() bool { return op >= Eq && op <= Geq }

// Apply sets z to an operator's result. All three are plain integers below p.
func (f *Field) Apply(op Op, z, x, y *Element) {
	switch op {
	case Add:
		f.Add(z, x, y)
	case Sub:
		f.Sub(z, x, y)
	case Neg:
		f.Sub(z, &Element{}, x)
	case Mul:
		f.product(z, x, y)
	case Div:
		var inverse Element
		f.ToMontgomery(&inverse, y)
		f.Inverse(&inverse, &inverse)
		f.Mul(z, x, &inverse)
	case Pow:
		f.power(z, x, y)
	case Sqrt:
		f.root(z, x)
	case Idiv, Mod:
		f.integerDivision(op, z, x, y)
	case Shl, Shr:
		f.shift(op == Shl, z, x, y)
	case Band:
		z[0], z[1], z[2], z[3] = x[0]&y[0], x[1]&y[1], x[2]&y[2], x[3]&y[3]
	case Bor:
		f.reduceBits(z, x[0]|y[0], x[1]|y[1], x[2]|y[2], x[3]|y[3])
	case Bxor:
		f.reduceBits(z, x[0]^y[0], x[1]^y[1], x[2]^y[2], x[3]^y[3])
	case Bnot:
		f.reduceBits(z, ^x[0], ^x[1], ^x[2], ^x[3])
	default:
		var truth uint64
		if f.holds(op, x, y) {
			truth = 1
		}
		z[0], z[1], z[2], z[3] = truth, 0, 0, 0
	}
}

func (f *Field) holds(op Op, x, y *Element) bool {
	switch op {
	case Eq:
		return x.Equal(y)
	case Neq:
		return !x.Equal(y)
	case Lt:
		return f.less(x, y)
	case Gt:
		return f.less(y, x)
	case Leq:
		return !f.less(y, x)
	case Geq:
		return !f.less(x, y)
	case Land:
		return !x.IsZero() && !y.IsZero()
	case Lor:
		return !x.IsZero() || !y.IsZero()
	}
	return x.IsZero()
}

func (f *Field) less(x, y *Element) bool {
	if negative := f.IsNegative(x); negative != f.IsNegative(y) {
		return negative
	}
	return x.Less(y)
}

// product needs no reduction for numbers of two limbs, as those of big-integer circuits are.
func (f *Field) product(z, x, y *Element) {
	if x[2]|x[3]|y[2]|y[3] != 0 || bits.Len64(x[1])+bits.Len64(y[1])+128 >= f.Bits {
		f.Mul(z, x, y)
		f.ToMontgomery(z, z)
		return
	}
	z1, z0 := bits.Mul64(x[0], y[0])
	z3, z2 := bits.Mul64(x[1], y[1])
	high1, low1 := bits.Mul64(x[0], y[1])
	high2, low2 := bits.Mul64(x[1], y[0])
	z1, carry := bits.Add64(z1, low1, 0)
	z2, carry = bits.Add64(z2, high1, carry)
	z3 += carry
	z1, carry = bits.Add64(z1, low2, 0)
	z2, carry = bits.Add64(z2, high2, carry)
	z[0], z[1], z[2], z[3] = z0, z1, z2, z3+carry
}

func (f *Field) power(z, x, exponent *Element) {
	var base Element
	f.ToMontgomery(&base, x)
	result := f.One
	for i := exponent.BitLen() - 1; i >= 0; i-- {
		f.Mul(&result, &result, &result)
		if exponent[i/64]>>(i%64)&1 != 0 {
			f.Mul(&result, &result, &base)
		}
	}
	f.FromMontgomery(z, &result)
}

// root gives the square root that is not negative, or 0 if there is none.
func (f *Field) root(z, x *Element) {
	root := new(big.Int).ModSqrt(x.Big(), f.Curve.Scalar.Modulus)
	if *z = (Element{}); root != nil {
		*z = FromBig(root)
	}
	if f.IsNegative(z) {
		f.Sub(z, &Element{}, z)
	}
}

func (f *Field) integerDivision(op Op, z, x, y *Element) {
	switch k, isPower := y.Log2(); {
	case k < 0:
		*z = Element{}
	case isPower && op == Idiv:
		x.Extract(z, uint(k), 256)
	case isPower:
		x.Extract(z, 0, uint(k))
	case op == Idiv:
		*z, _ = divide(x, y)
	default:
		_, *z = divide(x, y)
	}
}

// shift goes the other way for a negative distance.
func (f *Field) shift(left bool, z, x, distance *Element) {
	k, fits := f.Int(distance)
	if k < 0 {
		k, left = -k, !left
	}
	switch {
	case !fits || k >= int64(f.Bits):
		*z = Element{}
	case left:
		x.shiftLeft(z, uint(k))
		f.reduceBits(z, z[0], z[1], z[2], z[3])
	default:
		x.Extract(z, uint(k), 256)
	}
}

// reduceBits keeps as many bits as p has, and reduces those.
func (f *Field) reduceBits(z *Element, x0, x1, x2, x3 uint64) {
	z[0], z[1], z[2], z[3] = x0, x1, x2, x3&(1<<(f.Bits%64)-1)
	if z[3] >= f.Modulus[3] {
		f.Sub(z, z, &f.Modulus)
	}
}
