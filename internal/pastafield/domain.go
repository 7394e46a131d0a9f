package pastafield

import (
	"math/bits"
	"runtime"
	"slices"

	"github.com/gnitro/gnitro/internal/support/parallel"
)

// grain is the number of products that a core takes at a time. They are about 100 µs of work.
const grain = 1 << 12

// blockSize is the number of elements that one core takes through all of the lower stages. Their
// 128 KiB stay in its cache meanwhile.
const blockSize = 1 << 12

// Domain holds the tables for transforms of one size, on the roots of unity and on one coset.
type Domain struct {
	field            *Field
	forward, inverse tables
}

// tables serve one direction. Those of the inverse are made from 1/root and 1/shift, and divide by the size.
type tables struct {
	// twiddles are the first half of the root's powers in bit-reversed order. In every stage, all
	// butterflies of the k-th group have twiddles[k].
	twiddles []Limbs
	// natural and bitReversed give coefficient i the factor shiftⁱ, where coefficients are in that order.
	natural, bitReversed scales
	// uniform is the factor of every coefficient, where there is no shift.
	uniform Limbs
}

// scales has the factor high[i / len(low)]·low[i % len(low)] for index i.
type scales struct{ high, low []Limbs }

// Mode is a choice among a Domain's transforms.
type Mode struct {
	Inverse, FromBitReversed, OnCoset bool
	// OneCore is for callers that spread many transforms over the cores themselves.
	OneCore bool
}

// NewDomain takes a size that has a Root, and a shift that is not zero.
func (f *Field) NewDomain(size uint64, shift Limbs) *Domain {
	logSize := bits.TrailingZeros64(size)
	root := f.root(logSize)
	return &Domain{
		field:   f,
		forward: f.newTables(logSize, root, shift, f.One),
		inverse: f.newTables(logSize, f.Inverse(root), f.Inverse(shift), f.Inverse(f.FromUint64(size))),
	}
}

func (f *Field) newTables(logSize int, root, shift, uniform Limbs) tables {
	roots, shifts := f.squares(root, max(logSize-1, 0)), f.squares(shift, logSize)
	t := tables{uniform: uniform, natural: f.newScales(uniform, shifts)}
	slices.Reverse(roots)
	slices.Reverse(shifts)
	t.twiddles, t.bitReversed = f.bitProducts(f.One, roots), f.newScales(uniform, shifts)
	return t
}

// newScales splits bitProducts(first, factors) into two short tables.
func (f *Field) newScales(first Limbs, factors []Limbs) scales {
	half := len(factors) / 2
	return scales{high: f.bitProducts(first, factors[half:]), low: f.bitProducts(f.One, factors[:half])}
}

// squares returns count elements: x, x², x⁴ and so on.
func (f *Field) squares(x Limbs, count int) []Limbs {
	squares := make([]Limbs, count)
	for i := range squares {
		squares[i] = x
		f.Mul(&x, &x, &x)
	}
	return squares
}

// bitProducts returns, at each index, first times factors[k] for every bit k that the index has set.
func (f *Field) bitProducts(first Limbs, factors []Limbs) []Limbs {
	products := make([]Limbs, 1<<len(factors))
	products[0] = first
	for k := range factors {
		lower, upper := products[:1<<k], products[1<<k:]
		parallel.Ranges(len(lower), grain, func(begin, end int) { f.ScaleVector(upper[begin:end], lower[begin:end], factors[k]) })
	}
	return products
}

// Transform turns coefficients into values or back, in place. v has the domain's size. Output is
// bit-reversed where input is natural, and the other way round.
func (d *Domain) Transform(v []Limbs, mode Mode) {
	t := transform{field: d.field, tables: &d.forward, Mode: mode, cores: runtime.GOMAXPROCS(0)}
	if mode.OneCore {
		t.cores = 1
	}
	if mode.Inverse {
		t.tables = &d.inverse
		t.stages(v)
		t.scale(v)
		return
	}
	t.scale(v)
	t.stages(v)
}

// transform is one call of Transform.
type transform struct {
	Mode
	*tables
	field *Field
	cores int
}

// scale multiplies each coefficient by its power of the shift, and in an inverse by 1/size.
func (t *transform) scale(coefficients []Limbs) {
	if !t.OnCoset && !t.Inverse {
		return
	}
	s := t.natural
	if t.FromBitReversed != t.Inverse {
		s = t.bitReversed
	}
	run := len(s.low)
	parallel.Among(t.cores, len(s.high), max(grain/run, 1), func(_, begin, end int) {
		for high := begin; high < end; high++ {
			v, factor := coefficients[high*run:][:run], t.uniform
			if t.OnCoset {
				t.field.MulVectors(v, v, s.low)
				factor = s.high[high]
			}
			t.field.ScaleVector(v, v, factor)
		}
	})
}

// stages runs a stage for each bit of the index: upwards from bit 0 on bit-reversed input, and down to it
// on natural input. The cores share each stage whose pairs cross blocks, and take whole blocks for the rest.
func (t *transform) stages(v []Limbs) {
	block := min(len(v), blockSize)
	if t.FromBitReversed {
		t.withinBlocks(v, block)
	}
	for _, bit := range t.order(bits.Len(uint(block-1)), bits.Len(uint(len(v)-1))) {
		parallel.Among(t.cores, len(v)/2, grain, func(_, begin, end int) { t.butterflies(v, bit, begin, end) })
	}
	if !t.FromBitReversed {
		t.withinBlocks(v, block)
	}
}

func (t *transform) withinBlocks(v []Limbs, block int) {
	order := t.order(0, bits.Len(uint(block-1)))
	parallel.Among(t.cores, len(v)/2, max(block/2, 1), func(_, begin, end int) {
		for _, bit := range order {
			t.butterflies(v, bit, begin, end)
		}
	})
}

// order lists the bits of [from, to) as their stages follow each other.
func (t *transform) order(from, to int) []int {
	order := make([]int, to-from)
	for i := range order {
		order[i] = from + i
	}
	if !t.FromBitReversed {
		slices.Reverse(order)
	}
	return order
}

// butterflies runs those numbered [begin, end) of the stage that pairs indices differing in one bit.
// They are Gentleman and Sande's on bit-reversed input, and Cooley and Tukey's on natural input.
func (t *transform) butterflies(v []Limbs, bit, begin, end int) {
	f := t.field
	var other Limbs
	for i := begin; i < end; i++ {
		group := i >> bit
		low, high, twiddle := &v[i+group<<bit], &v[i+(group+1)<<bit], &t.twiddles[group]
		if t.FromBitReversed {
			f.Sub(&other, low, high)
			f.Add(low, low, high)
			f.Mul(high, &other, twiddle)
		} else {
			f.Mul(&other, high, twiddle)
			f.Sub(high, low, &other)
			f.Add(low, low, &other)
		}
	}
}
