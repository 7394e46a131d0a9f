package emulated

import (
	"cmp"
	"encoding/binary"
	"math/big"
	"math/bits"
	"slices"
)

// natural is a non-negative integer, lowest word first, with no zero word at the top. Operations leave
// their operands as they are, and take the result from the scratch or return an operand.
type natural []uint64

var one = natural{1}

func trimmed(words []uint64) natural {
	for len(words) > 0 && words[len(words)-1] == 0 {
		words = words[:len(words)-1]
	}
	return words
}

// fromBig returns the magnitude of x.
func fromBig(x *big.Int) natural {
	words := make([]uint64, (x.BitLen()+63)/64)
	bytes := x.FillBytes(make([]byte, 8*len(words)))
	for i := range words {
		words[i] = binary.BigEndian.Uint64(bytes[len(bytes)-8*(i+1):])
	}
	clear(bytes)
	return words
}

func (x natural) big() *big.Int {
	bytes := make([]byte, 0, 8*len(x))
	for _, word := range slices.Backward(x) {
		bytes = binary.BigEndian.AppendUint64(bytes, word)
	}
	defer clear(bytes)
	return new(big.Int).SetBytes(bytes)
}

func (x natural) bitLen() int {
	if len(x) == 0 {
		return 0
	}
	return 64*(len(x)-1) + bits.Len64(x[len(x)-1])
}

func (x natural) word(i int) uint64 {
	if i < len(x) {
		return x[i]
	}
	return 0
}

// window returns up to 64 bits from an offset on.
func (x natural) window(offset, width int) uint64 {
	at, shift := offset/64, uint(offset%64)
	return (x.word(at)>>shift | x.word(at+1)<<(64-shift)) & (1<<uint(width) - 1)
}

func (x natural) compare(y natural) int {
	if len(x) != len(y) {
		return cmp.Compare(len(x), len(y))
	}
	for i := len(x) - 1; i >= 0; i-- {
		if x[i] != y[i] {
			return cmp.Compare(x[i], y[i])
		}
	}
	return 0
}

func (s *Scratch) add(x, y natural) natural {
	sum := s.words.take(max(len(x), len(y)) + 1)
	var carry uint64
	for i := range sum {
		sum[i], carry = bits.Add64(x.word(i), y.word(i), carry)
	}
	return trimmed(sum)
}

// sub needs x ≥ y.
func (s *Scratch) sub(x, y natural) natural {
	if len(y) == 0 {
		return x
	}
	difference := s.words.take(len(x))
	var borrow uint64
	for i, word := range x {
		difference[i], borrow = bits.Sub64(word, y.word(i), borrow)
	}
	return trimmed(difference)
}

func (s *Scratch) mul(x, y natural) natural {
	product := s.words.take(len(x) + len(y))
	for i, word := range y {
		product[i+len(x)] = addMultiple(product[i:], x, word)
	}
	return trimmed(product)
}

// addMultiple adds x·y to the first len(x) words of z, and returns the carry.
func addMultiple(z, x []uint64, y uint64) (carry uint64) {
	z = z[:len(x)]
	for i, word := range x {
		high, low := bits.Mul64(word, y)
		low, c := bits.Add64(low, z[i], 0)
		high, _ = bits.Add64(high, 0, c)
		z[i], c = bits.Add64(low, carry, 0)
		carry, _ = bits.Add64(high, 0, c)
	}
	return carry
}

// shiftedLeft returns x·2^shift in one word more than x has, for a shift below 64.
func (s *Scratch) shiftedLeft(x natural, shift uint) []uint64 {
	shifted := s.words.take(len(x) + 1)
	var carry uint64
	for i, word := range x {
		shifted[i], carry = word<<shift|carry, word>>(64-shift)
	}
	shifted[len(x)] = carry
	return shifted
}

// divide is Knuth's algorithm D, for a divisor y other than 0.
func (s *Scratch) divide(x, y natural) (quotient, remainder natural) {
	if x.compare(y) < 0 {
		return nil, x
	}
	if len(y) == 1 {
		return s.divideByWord(x, y[0])
	}
	n, shift := len(y), uint(bits.LeadingZeros64(y[len(y)-1]))
	rest, divisor := s.shiftedLeft(x, shift), s.shiftedLeft(y, shift)[:n]
	// Adding multiples of 2^(64n) - divisor subtracts those of the divisor, with the loop that products use.
	complement := s.words.take(n)
	var borrow uint64
	for i, word := range divisor {
		complement[i], borrow = bits.Sub64(0, word, borrow)
	}

	quotient = s.words.take(len(x) - n + 1)
	for i := len(quotient) - 1; i >= 0; i-- {
		part := rest[i : i+n+1]
		digit := estimateDigit(part, divisor)
		if top := part[n] + addMultiple(part, complement, digit) - digit; top != 0 {
			digit--
			addMultiple(part, divisor, 1)
		}
		quotient[i], part[n] = digit, 0
	}
	for i := range n {
		rest[i] = rest[i]>>shift | rest[i+1]<<(64-shift)
	}
	return trimmed(quotient), trimmed(rest[:n])
}

func (s *Scratch) divideByWord(x natural, y uint64) (quotient, remainder natural) {
	words := s.words.take(len(x) + 1)
	var rest uint64
	for i := len(x) - 1; i >= 0; i-- {
		words[i], rest = bits.Div64(rest, x[i], y)
	}
	words[len(x)] = rest
	return trimmed(words[:len(x)]), trimmed(words[len(x):])
}

// estimateDigit returns part/divisor or one more. The divisor has two words or more and its top bit set,
// the part has one word more, and their quotient fits a word.
func estimateDigit(part, divisor []uint64) uint64 {
	n := len(divisor)
	top := divisor[n-1]
	if part[n] == top {
		return 1<<64 - 1 // The quotient is above 2^64·top/(top + 1), which is above 2^64 - 2.
	}
	digit, rest := bits.Div64(part[n], part[n-1], top)
	for overflow := uint64(0); overflow == 0; digit-- {
		if high, low := bits.Mul64(digit, divisor[n-2]); high < rest || high == rest && low <= part[n-2] {
			break
		}
		rest, overflow = bits.Add64(rest, top, 0)
	}
	return digit
}
