package emulated

import "math/bits"

// Modular division by Bernstein and Yang's division steps ("Fast constant-time gcd computation and modular
// inversion"), in variable time. An integer is a list of digits of digitBits, lowest first, of which only the
// top one has a sign.
const (
	// digitBits is also the number of steps in a batch: the most for which their matrix fits signed words.
	digitBits = 62
	digitMask = 1<<digitBits - 1
)

// transition takes (f, g) to 2^digitBits times their values after a batch: (u·f + v·g, q·f + r·g).
// In each row the magnitudes add up to 2^digitBits at most.
type transition struct{ u, v, q, r int64 }

// DivideNative sets z to x/y modulo the circuit's own modulus, or to 0 where y is 0. No hint may be running.
func (s *Scratch) DivideNative(z, x, y []uint64) {
	s.words.used, s.signed.used = 0, 0
	quotient, _ := s.divideModulo(trimmed(x), trimmed(y), s.native)
	clear(z[copy(z, quotient):])
}

// divideModulo returns x/y, for x and y below the modulus. It fails unless that is odd and prime to y.
func (s *Scratch) divideModulo(x, y, modulus natural) (_ natural, ok bool) {
	if modulus.word(0)&1 == 0 || len(y) == 0 {
		return nil, false
	}
	// Throughout, d·y = f·x and e·y = g·x modulo m, with d and e between -2m and m, and f odd.
	count := (modulus.bitLen()+1)/digitBits + 1
	m, f, g := s.toDigits(modulus, count), s.toDigits(modulus, count), s.toDigits(y, count)
	d, e := s.signed.take(count), s.toDigits(x, count)
	mInverse := inverseOfWord(modulus[0])
	for delta := int64(1); !isZero(g); {
		var t transition
		t, delta = divisionSteps(delta, uint64(f[0]), uint64(g[0]))
		t.applyModulo(d, e, m, mInverse)
		t.apply(f, g)
		f, g = shortened(f, g)
	}

	// f is now the greatest common divisor or its negative.
	if f[len(f)-1] < 0 {
		combine(f, -1, f, 0)
		combine(d, -1, m, 1)
	}
	if f[0] != 1 || !isZero(f[1:]) {
		return nil, false
	}
	for d[count-1] >= 0 {
		combine(d, 1, m, -1)
	}
	for d[count-1] < 0 {
		combine(d, 1, m, 1)
	}
	return s.fromDigits(d), true
}

// divisionSteps runs one batch, which depends only on the lowest digits of f and g.
func divisionSteps(delta int64, f, g uint64) (transition, int64) {
	// A round cancels this many bits of g at most: as many as f·(f² - 2) has of -1/f.
	const roundBits = 6
	u, v, q, r := int64(1), int64(0), int64(0), int64(1)
	for left := int64(digitBits); ; {
		zeros := int64(bits.TrailingZeros64(g|1<<(left&63))) & 63
		g, u, v = g>>zeros, u<<zeros, v<<zeros
		delta, left = delta+zeros, left-zeros
		if left == 0 {
			return transition{u, v, q, r}, delta
		}
		if delta > 0 {
			delta, f, g, u, v, q, r = -delta, g, -f, q, r, -u, -v
		}
		// The next 1 - delta steps cannot swap, so together they add one multiple of f to g.
		multiple := g * f * (f*f - 2) & (1<<(min(1-delta, left, roundBits)&63) - 1)
		g, q, r = g+multiple*f, q+int64(multiple)*u, r+int64(multiple)*v
	}
}

// int128 accumulates signed products.
type int128 struct{ low, high uint64 }

func (z int128) addProduct(x, y int64) int128 {
	high, low := bits.Mul64(uint64(x), uint64(y))
	low, carry := bits.Add64(z.low, low, 0)
	high, _ = bits.Add64(z.high, high, carry)
	return int128{low, high - uint64(x>>63&y+y>>63&x)}
}

// split returns the lowest digit and the rest.
func (z int128) split() (int64, int128) {
	return int64(z.low & digitMask), int128{z.low>>digitBits | z.high<<(64-digitBits), uint64(int64(z.high) >> digitBits)}
}

// apply updates f and g. The division by 2^digitBits is exact.
func (t transition) apply(f, g []int64) {
	g = g[:len(f)]
	_, nextF := int128{}.addProduct(t.u, f[0]).addProduct(t.v, g[0]).split()
	_, nextG := int128{}.addProduct(t.q, f[0]).addProduct(t.r, g[0]).split()
	for i := 1; i < len(f); i++ {
		f[i-1], nextF = nextF.addProduct(t.u, f[i]).addProduct(t.v, g[i]).split()
		g[i-1], nextG = nextG.addProduct(t.q, f[i]).addProduct(t.r, g[i]).split()
	}
	f[len(f)-1], g[len(f)-1] = int64(nextF.low), int64(nextG.low)
}

// applyModulo updates d and e. It adds m to each that is negative, which leaves them between -m and m, and
// then subtracts the least multiples of m that make the division by 2^digitBits exact.
func (t transition) applyModulo(d, e, m []int64, mInverse uint64) {
	top := len(m) - 1
	d, e = d[:len(m)], e[:len(m)]
	dSign, eSign := d[top]>>63, e[top]>>63
	forD, forE := t.u&dSign+t.v&eSign, t.q&dSign+t.r&eSign
	forD -= (int64(mInverse)*(t.u*d[0]+t.v*e[0]) + forD) & digitMask
	forE -= (int64(mInverse)*(t.q*d[0]+t.r*e[0]) + forE) & digitMask
	_, nextD := int128{}.addProduct(t.u, d[0]).addProduct(t.v, e[0]).addProduct(forD, m[0]).split()
	_, nextE := int128{}.addProduct(t.q, d[0]).addProduct(t.r, e[0]).addProduct(forE, m[0]).split()
	for i := 1; i < len(m); i++ {
		d[i-1], nextD = nextD.addProduct(t.u, d[i]).addProduct(t.v, e[i]).addProduct(forD, m[i]).split()
		e[i-1], nextE = nextE.addProduct(t.q, d[i]).addProduct(t.r, e[i]).addProduct(forE, m[i]).split()
	}
	d[top], e[top] = int64(nextD.low), int64(nextE.low)
}

// shortened drops the top digits of f and g where both hold only a sign.
func shortened(f, g []int64) (_, _ []int64) {
	top := len(f) - 1
	if top == 0 || f[top] != f[top]>>63 || g[top] != g[top]>>63 {
		return f, g
	}
	f[top-1] |= f[top] << digitBits
	g[top-1] |= g[top] << digitBits
	return f[:top], g[:top]
}

// combine sets x to a·x + b·y, for factors from -1 to 1.
func combine(x []int64, a int64, y []int64, b int64) {
	var carry int64
	for i := range x {
		carry += a*x[i] + b*y[i]
		x[i], carry = carry&digitMask, carry>>digitBits
	}
	x[len(x)-1] += carry << digitBits
}

func isZero(digits []int64) bool {
	for _, digit := range digits {
		if digit != 0 {
			return false
		}
	}
	return true
}

// inverseOfWord inverts an odd x modulo 2^64. x is its own inverse to 3 bits, and each of Newton's steps doubles them.
func inverseOfWord(x uint64) uint64 {
	inverse := x
	for range 5 {
		inverse *= 2 - x*inverse
	}
	return inverse
}

func (s *Scratch) toDigits(x natural, count int) []int64 {
	digits := s.signed.take(count)
	for i := range digits {
		digits[i] = int64(x.window(i*digitBits, digitBits))
	}
	return digits
}

// fromDigits converts an integer that is not negative.
func (s *Scratch) fromDigits(digits []int64) natural {
	words := s.words.take(len(digits) + 1)
	for i, digit := range digits {
		at, shift := i*digitBits/64, uint(i*digitBits%64)
		words[at] |= uint64(digit) << shift
		words[at+1] |= uint64(digit) >> (64 - shift)
	}
	return trimmed(words)
}
