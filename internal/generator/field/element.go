package field

import (
	"encoding/binary"
	"math/big"
	"math/bits"
	"slices"
)

// Element is a number of 256 bits, least significant limb first. It is a plain integer, or in gnark-crypto's
// Montgomery form where a function says so.
type Element [4]uint64

// FromBig takes a number from 0 to 2^256 - 1.
func FromBig(x *big.Int) Element {
	data := x.FillBytes(make([]byte, 32))
	slices.Reverse(data)
	return FromBytes(data)
}

// FromBytes reads 32 little-endian bytes.
func FromBytes(data []byte) (z Element) {
	for i := range z {
		z[i] = binary.LittleEndian.Uint64(data[8*i:])
	}
	return z
}

// Big returns x as a big.Int.
func (x *Element) Big() *big.Int {
	var data [32]byte
	for i, limb := range x {
		binary.BigEndian.PutUint64(data[24-8*i:], limb)
	}
	return new(big.Int).SetBytes(data[:])
}

// IsZero reports whether x is 0.
func (x *Element) IsZero() bool { return x[0]|x[1]|x[2]|x[3] == 0 }

// IsUint64 reports whether x fits one limb.
func (x *Element) IsUint64() bool { return x[1]|x[2]|x[3] == 0 }

// Equal is ==, which the compiler would turn into a call.
func (x *Element) Equal(y *Element) bool {
	return (x[0]^y[0])|(x[1]^y[1])|(x[2]^y[2])|(x[3]^y[3]) == 0
}

// Less compares unsigned integers.
func (x *Element) Less(y *Element) bool {
	_, borrow := bits.Sub64(x[0], y[0], 0)
	_, borrow = bits.Sub64(x[1], y[1], borrow)
	_, borrow = bits.Sub64(x[2], y[2], borrow)
	_, borrow = bits.Sub64(x[3], y[3], borrow)
	return borrow != 0
}

// BitLen is the position of the highest set bit, plus one.
func (x *Element) BitLen() int {
	for i := len(x) - 1; i > 0; i-- {
		if x[i] != 0 {
			return 64*i + bits.Len64(x[i])
		}
	}
	return bits.Len64(x[0])
}

// Log2 returns k, if x is 2^k.
func (x *Element) Log2() (k int, exact bool) {
	return x.BitLen() - 1, bits.OnesCount64(x[0])+bits.OnesCount64(x[1])+bits.OnesCount64(x[2])+bits.OnesCount64(x[3]) == 1
}

// Window returns the 64 bits of x from an offset below 256 on.
func (x *Element) Window(offset uint) uint64 {
	limb, shift := offset/64%4, offset%64
	if limb == 3 {
		return x[3] >> shift
	}
	return x[limb]>>shift | x[limb+1]<<(64-shift)
}

// Extract sets z to width bits of x, from an offset on.
func (x *Element) Extract(z *Element, offset, width uint) {
	var limbs Element
	for i := uint(0); i < 4 && 64*i < width && offset+64*i < 256; i++ {
		limbs[i] = x.Window(offset+64*i) & (1<<(width-64*i) - 1)
	}
	z[0], z[1], z[2], z[3] = limbs[0], limbs[1], limbs[2], limbs[3]
}

// shiftLeft sets z to the low 256 bits of x·2^k, for k below 256.
func (x *Element) shiftLeft(z *Element, k uint) {
	shift := k % 64
	x0, x1, x2, x3 := x[0]<<shift, x[1]<<shift|x[0]>>(64-shift), x[2]<<shift|x[1]>>(64-shift), x[3]<<shift|x[2]>>(64-shift)
	for range k / 64 {
		x0, x1, x2, x3 = 0, x0, x1, x2
	}
	z[0], z[1], z[2], z[3] = x0, x1, x2, x3
}

// divide returns ⌊x/y⌋ and the remainder. y is not 0. This is algorithm D of Knuth's section 4.3.1.
func divide(x, y *Element) (quotient, remainder Element) {
	length := y.BitLen()
	limbs, shift := (length+63)/64, uint(-length&63)
	var divisor Element
	var rest [5]uint64
	y.shiftLeft(&divisor, shift)
	x.shiftLeft((*Element)(rest[:4]), shift)
	rest[4] = x[3] >> (64 - shift)

	for at := 4 - limbs; at >= 0; at-- {
		// The top limbs give a digit that is too large by at most 2.
		digit, top := ^uint64(0), &rest[at+limbs]
		if *top < divisor[limbs-1] {
			digit, _ = bits.Div64(*top, rest[at+limbs-1], divisor[limbs-1])
		}
		var owed uint64
		for i, limb := range divisor[:limbs] {
			high, low := bits.Mul64(digit, limb)
			low, carry := bits.Add64(low, owed, 0)
			var borrow uint64
			rest[at+i], borrow = bits.Sub64(rest[at+i], low, 0)
			owed = high + carry + borrow
		}
		for *top -= owed; *top != 0; digit-- {
			var carry uint64
			for i, limb := range divisor[:limbs] {
				rest[at+i], carry = bits.Add64(rest[at+i], limb, carry)
			}
			*top += carry
		}
		quotient[at] = digit
	}
	(*Element)(rest[:4]).Extract(&remainder, shift, 256)
	return quotient, remainder
}
