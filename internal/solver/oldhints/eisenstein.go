package oldhints

import "math/big"

// eisenstein is the number a + b·ω, where ω² + ω + 1 = 0. No method changes its operands.
type eisenstein struct{ a, b *big.Int }

func mul(x, y *big.Int) *big.Int { return new(big.Int).Mul(x, y) }
func sub(x, y *big.Int) *big.Int { return new(big.Int).Sub(x, y) }

func (x eisenstein) minus(y eisenstein) eisenstein { return eisenstein{sub(x.a, y.a), sub(x.b, y.b)} }

func (x eisenstein) times(y eisenstein) eisenstein {
	return eisenstein{sub(mul(x.a, y.a), mul(x.b, y.b)), sub(mul(x.a, y.b), mul(x.b, sub(y.b, y.a)))}
}

func (x eisenstein) conjugate() eisenstein { return eisenstein{sub(x.a, x.b), new(big.Int).Neg(x.b)} }

func (x eisenstein) norm() *big.Int { return x.times(x.conjugate()).a }

// over rounds each coordinate of x/y, so the remainder has at most three quarters of y's norm.
func (x eisenstein) over(y eisenstein) eisenstein {
	scaled, norm := x.times(y.conjugate()), y.norm()
	return eisenstein{nearest(scaled.a, norm), nearest(scaled.b, norm)}
}

// nearest divides by a positive number, and rounds halves away from zero.
func nearest(x, y *big.Int) *big.Int {
	quotient, remainder := new(big.Int).QuoRem(x, y, new(big.Int))
	if remainder.Lsh(remainder, 1).CmpAbs(y) >= 0 {
		quotient.Add(quotient, big.NewInt(int64(x.Sign())))
	}
	return quotient
}

// halfEuclid runs Euclid's algorithm until the remainder's norm is below the square root of the modulus's. That
// remainder is factor·x.
func halfEuclid(modulus, x eisenstein) (remainder, factor eisenstein) {
	zero, bound := new(big.Int), new(big.Int).Sqrt(modulus.norm())
	previous, previousFactor := modulus, eisenstein{zero, zero}
	remainder, factor = x, eisenstein{big.NewInt(1), zero}
	for remainder.norm().Cmp(bound) >= 0 {
		quotient := previous.over(remainder)
		previous, remainder = remainder, previous.minus(quotient.times(remainder))
		previousFactor, factor = factor, previousFactor.minus(quotient.times(factor))
	}
	return remainder, factor
}
