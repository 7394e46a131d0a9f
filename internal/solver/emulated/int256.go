package emulated

import "math/bits"

const int256Words = 4

// int256 is an integer in two's complement. It is a struct, since the compiler keeps no array in registers.
type int256 struct{ w0, w1, w2, w3 uint64 }

func (x int256) add(y int256) int256 {
	w0, carry := bits.Add64(x.w0, y.w0, 0)
	w1, carry := bits.Add64(x.w1, y.w1, carry)
	w2, carry := bits.Add64(x.w2, y.w2, carry)
	w3, _ := bits.Add64(x.w3, y.w3, carry)
	return int256{w0, w1, w2, w3}
}

func (x int256) sub(y int256) int256 {
	w0, borrow := bits.Sub64(x.w0, y.w0, 0)
	w1, borrow := bits.Sub64(x.w1, y.w1, borrow)
	w2, borrow := bits.Sub64(x.w2, y.w2, borrow)
	w3, _ := bits.Sub64(x.w3, y.w3, borrow)
	return int256{w0, w1, w2, w3}
}

func (x int256) or(y int256) int256 {
	return int256{x.w0 | y.w0, x.w1 | y.w1, x.w2 | y.w2, x.w3 | y.w3}
}

// mulWord is x·y modulo 2^256.
func (x int256) mulWord(y uint64) int256 {
	high0, low0 := bits.Mul64(x.w0, y)
	high1, low1 := bits.Mul64(x.w1, y)
	high2, low2 := bits.Mul64(x.w2, y)
	w1, carry := bits.Add64(low1, high0, 0)
	w2, carry := bits.Add64(low2, high1, carry)
	return int256{low0, w1, w2, x.w3*y + high2 + carry}
}

// signWord has the sign in every bit.
func (x int256) signWord() uint64 { return uint64(int64(x.w3) >> 63) }

// shiftRight divides by 2^n, rounding down.
func (x int256) shiftRight(n int) int256 {
	sign := x.signWord()
	for ; n >= 64; n -= 64 {
		x = int256{x.w1, x.w2, x.w3, sign}
	}
	if n == 0 {
		return x
	}
	down, up := uint(n)&63, uint(64-n)&63
	return int256{x.w0>>down | x.w1<<up, x.w1>>down | x.w2<<up, x.w2>>down | x.w3<<up, x.w3>>down | sign<<up}
}

// bitLen reads x as unsigned.
func (x int256) bitLen() int {
	switch {
	case x.w3 != 0:
		return 192 + bits.Len64(x.w3)
	case x.w2 != 0:
		return 128 + bits.Len64(x.w2)
	case x.w1 != 0:
		return 64 + bits.Len64(x.w1)
	}
	return bits.Len64(x.w0)
}
