package pastafield

import (
	"math/big"
	"math/bits"
)

// Add sets z to x + y.
func (f *Field) Add(z, x, y *Limbs) {
	s0, carry := bits.Add64(x[0], y[0], 0)
	s1, carry := bits.Add64(x[1], y[1], carry)
	s2, carry := bits.Add64(x[2], y[2], carry)
	s3, _ := bits.Add64(x[3], y[3], carry)
	f.subtract(z, s0, s1, s2, s3, &f.modulus)
}

// Sub sets z to x - y.
func (f *Field) Sub(z, x, y *Limbs) { f.subtract(z, x[0], x[1], x[2], x[3], y) }

// subtract sets z to x - y, plus the modulus if that is negative. With the modulus as y, it so reduces
// any x below twice that. It masks, since a branch would be mispredicted half the time.
func (f *Field) subtract(z *Limbs, x0, x1, x2, x3 uint64, y *Limbs) {
	x0, borrow := bits.Sub64(x0, y[0], 0)
	x1, borrow = bits.Sub64(x1, y[1], borrow)
	x2, borrow = bits.Sub64(x2, y[2], borrow)
	x3, borrow = bits.Sub64(x3, y[3], borrow)
	mask := -borrow
	m0, m1, m3 := f.modulus[0]&mask, f.modulus[1]&mask, topLimb&mask
	x0, carry := bits.Add64(x0, m0, 0)
	x1, carry = bits.Add64(x1, m1, carry)
	x2, carry = bits.Add64(x2, 0, carry)
	x3, _ = bits.Add64(x3, m3, carry)
	z[0], z[1], z[2], z[3] = x0, x1, x2, x3
}

// Mul sets z to x·y/2^256, which is the product in Montgomery form.
//
// For each limb of y it adds a row to the sum t, then the multiple of the modulus that clears t's lowest
// limb, and drops that limb. t stays below twice the modulus, which four limbs hold.
func (f *Field) Mul(z, x, y *Limbs) {
	var t0, t1, t2, t3, carry uint64
	for i := range y {
		high0, row0 := bits.Mul64(x[0], y[i])
		high1, row1 := bits.Mul64(x[1], y[i])
		high2, row2 := bits.Mul64(x[2], y[i])
		t4, row3 := bits.Mul64(x[3], y[i])
		row1, carry = bits.Add64(row1, high0, 0)
		row2, carry = bits.Add64(row2, high1, carry)
		row3, carry = bits.Add64(row3, high2, carry)
		t4, _ = bits.Add64(t4, 0, carry)
		t0, carry = bits.Add64(t0, row0, 0)
		t1, carry = bits.Add64(t1, row1, carry)
		t2, carry = bits.Add64(t2, row2, carry)
		t3, carry = bits.Add64(t3, row3, carry)
		t4, _ = bits.Add64(t4, 0, carry)

		// The upper limbs of the modulus are 0 and 2^62, so their products with m are shifts.
		m := t0 * f.negatedInverse
		high0, row0 = bits.Mul64(m, f.modulus[0])
		row2, row1 = bits.Mul64(m, f.modulus[1])
		row3, row4 := m<<62, m>>2
		row1, carry = bits.Add64(row1, high0, 0)
		row2, _ = bits.Add64(row2, 0, carry)
		_, carry = bits.Add64(t0, row0, 0)
		t0, carry = bits.Add64(t1, row1, carry)
		t1, carry = bits.Add64(t2, row2, carry)
		t2, carry = bits.Add64(t3, row3, carry)
		t3, _ = bits.Add64(t4, row4, carry)
	}
	f.subtract(z, t0, t1, t2, t3, &f.modulus)
}

// MulVectors sets each z[i] to x[i]·y[i].
func (f *Field) MulVectors(z, x, y []Limbs) {
	for i := range z {
		f.Mul(&z[i], &x[i], &y[i])
	}
}

// ScaleVector sets each z[i] to x[i]·k.
func (f *Field) ScaleVector(z, x []Limbs, k Limbs) {
	for i := range z {
		f.Mul(&z[i], &x[i], &k)
	}
}

// Exp returns x^k. A negative k gives a power of x's Inverse.
func (f *Field) Exp(x Limbs, k *big.Int) Limbs {
	if k.Sign() < 0 {
		return f.Exp(f.Inverse(x), new(big.Int).Neg(k))
	}
	power := f.One
	for bit := k.BitLen() - 1; bit >= 0; bit-- {
		f.Mul(&power, &power, &power)
		if k.Bit(bit) == 1 {
			f.Mul(&power, &power, &x)
		}
	}
	return power
}

// Inverse returns 1/x by Fermat's little theorem, and 0 for 0.
func (f *Field) Inverse(x Limbs) Limbs {
	exponent := f.Modulus()
	return f.Exp(x, exponent.Sub(exponent, big.NewInt(2)))
}
