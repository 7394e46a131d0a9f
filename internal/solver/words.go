package solver

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// word is a value as a signed machine integer, kept beside its field element so that hints and sums on
// small values need no conversion. Its sign bit is flipped, which makes the zero word stand for none:
// the value is too large, or nothing has tried to find out. The element then has it.
type word uint64

const (
	noWord  word = 0
	signBit word = 1 << 63
)

// wordOf gives noWord for math.MinInt64.
func wordOf(value int64) word { return word(value) ^ signBit }

// value is math.MinInt64 for noWord, which so fails every test for a small or a non-negative value.
func (w word) value() int64 { return int64(w ^ signBit) }

// exactBound is the magnitude below which a sum of products of words cannot have overflowed. It leaves a
// bit to spare for the rounding of the floats that estimate it.
const exactBound = 1 << 62

// magnitude estimates |a·b|. With noWord for a factor it is beyond exactBound, unless the other is 0.
func magnitude(a, b int64) float64 { return math.Abs(float64(a) * float64(b)) }

const (
	// digitBits is the width of the two digits that tables convert. Range checks split values into
	// digits that are narrower than both together.
	digitBits = 10
	digitBase = 1 << digitBits
)

// converter converts between field elements and integers. It is read only.
type converter[F comparable] struct {
	field   *curve.Field[F]
	modulus F // Its limbs.
	// reciprocal is for sumLazily.
	reciprocal uint64
	// radix is R in Montgomery form: a product with it takes an integer's limbs to that form.
	radix F
	low   [2 * digitBase]F // The elements from -digitBase on.
	high  [digitBase]F     // The multiples of digitBase.
}

func newConverter[F comparable](f *curve.Field[F]) *converter[F] {
	c := &converter[F]{field: f, reciprocal: reciprocalOf(f.Modulus)}
	setLimbs(&c.modulus, f.Modulus)
	f.SetBigInt(&c.radix, new(big.Int).Lsh(big.NewInt(1), uint(8*f.Bytes())))
	base := f.SetUint64(new(F), digitBase)
	f.Neg(&c.low[0], base)
	for i := 1; i < len(c.low); i++ {
		f.Add(&c.low[i], &c.low[i-1], &f.One)
	}
	for i := 1; i < len(c.high); i++ {
		f.Add(&c.high[i], &c.high[i-1], base)
	}
	return c
}

// setLimbs copies the magnitude of x into z's limbs, if it fits them.
func setLimbs[F comparable](z *F, x *big.Int) (fits bool) {
	var zero F
	*z = zero
	return copy(bigWords(z), x.Bits()) == len(x.Bits())
}

// isReduced reports whether x's limbs are below the modulus.
func (c *converter[F]) isReduced(x *F) bool {
	limbs, modulus := curve.Limbs(x), curve.Limbs(&c.modulus)
	for i := len(limbs) - 1; i >= 0; i-- {
		if limbs[i] != modulus[i] {
			return limbs[i] < modulus[i]
		}
	}
	return false
}

// widen sets z to an integer.
func (c *converter[F]) widen(z *F, value int64) {
	if index := uint64(value + digitBase); index < 2*digitBase {
		*z = c.low[index]
	} else {
		c.widenLarge(z, value)
	}
}

func (c *converter[F]) widenLarge(z *F, value int64) {
	if uint64(value) < digitBase*digitBase {
		c.field.Add(z, &c.high[value>>digitBits], &c.low[digitBase+value&(digitBase-1)])
		return
	}
	var zero F
	*z = zero
	curve.Limbs(z)[0] = uint64(max(value, -value))
	if c.field.Mul(z, z, &c.radix); value < 0 {
		c.field.Neg(z, z)
	}
}

// narrow returns the word of an element, or noWord if it is too far from 0 in both directions.
func (c *converter[F]) narrow(x, scratch *F) word {
	switch *x {
	case c.low[digitBase]:
		return wordOf(0)
	case c.field.One:
		return wordOf(1)
	}
	limbs := c.field.Integer(scratch, x)
	if w := wordOfLimbs(limbs); w != noWord {
		return w
	}
	var borrow uint64
	for i, limb := range curve.Limbs(&c.modulus) {
		limbs[i], borrow = bits.Sub64(limb, limbs[i], borrow)
	}
	if w := wordOfLimbs(limbs); w != noWord {
		return wordOf(-w.value())
	}
	return noWord
}

// narrowAll is narrow for each element, on all cores.
func (c *converter[F]) narrowAll(words []word, elements []F) []word {
	parallel.Ranges(len(elements), convertGrain, func(begin, end int) {
		scratch := make([]F, 1)
		defer clear(scratch)
		for i := begin; i < end; i++ {
			words[i] = c.narrow(&elements[i], &scratch[0])
		}
	})
	return words
}

// wordOfLimbs returns noWord for an integer of 2^63 or more.
func wordOfLimbs(limbs []uint64) word {
	if value, fits := lowLimb(limbs); fits && value <= math.MaxInt64 {
		return wordOf(int64(value))
	}
	return noWord
}

// lowLimb reports whether an integer has no other limb than its lowest.
func lowLimb(limbs []uint64) (value uint64, fits bool) {
	var high uint64
	for _, limb := range limbs[1:] {
		high |= limb
	}
	return limbs[0], high == 0
}
