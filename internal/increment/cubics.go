package increment

import "math/big"

var one, two, three = big.NewInt(1), big.NewInt(2), big.NewInt(3)

// cubeRoot solves x³ = t modulo a prime p, or returns nil. 3 must divide p - 1, and 27 must not.
//
// With m the part of p - 1 that is prime to 3, t^(1/3 mod m) is a root but for a factor of 1, ζ or ζ², where ζ
// is the m-th power of the least number that is no cube.
func cubeRoot(t, p *big.Int) *big.Int {
	m := withoutThrees(new(big.Int).Sub(p, one))
	x := new(big.Int).Exp(t, new(big.Int).ModInverse(three, m), p)
	zeta := new(big.Int).Exp(leastNonCube(p), m, p)
	for range 3 {
		if new(big.Int).Exp(x, three, p).Cmp(t) == 0 {
			return x
		}
		x.Mul(x, zeta).Mod(x, p)
	}
	return nil
}

func withoutThrees(n *big.Int) *big.Int {
	for new(big.Int).Mod(n, three).Sign() == 0 {
		n = new(big.Int).Div(n, three)
	}
	return n
}

func leastNonCube(p *big.Int) *big.Int {
	third := new(big.Int).Div(p, three)
	g := big.NewInt(2)
	for new(big.Int).Exp(g, third, p).Cmp(one) == 0 {
		g.Add(g, one)
	}
	return g
}

// chebyshevRoot solves x³ - 3x = t modulo a prime p, or returns nil. 3 must divide p - 1, and 9 must not.
//
// Write t = w + 1/w. Then x = u + 1/u is a root if u³ = w. Either w is in the field, where the cubes form a
// group of order (p - 1)/3, or its order divides p + 1. In both groups, a power of w is such a u.
func chebyshevRoot(t, p *big.Int) *big.Int {
	for _, order := range []*big.Int{new(big.Int).Div(p, three), new(big.Int).Add(p, one)} {
		x := lucas(t, new(big.Int).ModInverse(three, order), p)
		if lucas(x, three, p).Cmp(t) == 0 {
			return x
		}
	}
	return nil
}

// lucas returns Vₙ = wⁿ + 1/wⁿ modulo p, given t = w + 1/w. Its ladder keeps Vᵢ and Vᵢ₊₁, and uses
// V₂ᵢ = Vᵢ² - 2 and V₂ᵢ₊₁ = Vᵢ·Vᵢ₊₁ - t.
func lucas(t, n, p *big.Int) *big.Int {
	v := [2]*big.Int{big.NewInt(2), new(big.Int).Set(t)}
	for i := n.BitLen() - 1; i >= 0; i-- {
		doubled, other := v[n.Bit(i)], v[1-n.Bit(i)]
		other.Mul(other, doubled).Sub(other, t).Mod(other, p)
		doubled.Mul(doubled, doubled).Sub(doubled, two).Mod(doubled, p)
	}
	return v[0]
}
