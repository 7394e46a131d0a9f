package solver

import (
	"strings"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/solver/emulated"
)

const (
	std           = "github.com/consensys/gnark/std/"
	countHint     = std + "internal/logderivarg.countHint"
	decomposeHint = std + "rangecheck.DecomposeHint"
	nBitsHint     = std + "math/bits.nBits"
	partitionHint = std + "math/bitslice.partitionHint"
	xorHint       = std + "math/uints.xorHint"
	andHint       = std + "math/uints.andHint"
	orHint        = std + "math/uints.orHint"
	invZeroHint   = "github.com/consensys/gnark/constraint/solver.InvZeroHint"
)

// maxNativeSize keeps sums and products of sizes within an int.
const maxNativeSize = 1 << 30

// native is one of gnark's hints with no big integers. Its inputs are references. It returns false for
// any call that is out of the ordinary, and gnark's function then gives the result or the error.
type native[F comparable] func(m *machine[F], in []uint32, out wireRange) bool

// nativeHint also returns the degree of the hint's outputs.
func nativeHint[F comparable](name string) (native[F], degree) {
	switch name {
	case invZeroHint:
		return invZero[F], inverseOrZero
	case countHint:
		return nil, digit // It is wide.
	case nBitsHint:
		return nBits[F], digit
	case decomposeHint:
		return decompose[F], digit
	case partitionHint:
		return partition[F], digit
	case std + "math/uints.toBytes":
		return toBytes[F], digit
	case xorHint:
		return bitwise[F](0, ^uint64(0)), digit
	case andHint:
		return bitwise[F](^uint64(0), 0), digit
	case orHint:
		return bitwise[F](^uint64(0), ^uint64(0)), digit
	}
	if hint := emulated.Named(name); hint != nil {
		return onIntegers[F](hint), emulatedDegree(name)
	}
	return nil, unknown
}

// emulatedDegree tells the hints of small fields, whose elements have one limb, from those whose limbs have 64 bits.
func emulatedDegree(name string) degree {
	if strings.HasPrefix(name, std+"math/emulated.small") {
		return unknown
	}
	return wide
}

func (m *machine[F]) size(reference uint32) (size int, fits bool) {
	value, fits := m.unsigned(reference)
	return int(value), fits && value < maxNativeSize
}

// slice sets a wire to width bits of an integer below the modulus, from an offset on.
func (m *machine[F]) slice(wire uint32, limbs []uint64, offset, width int) {
	if width < 64 {
		m.setWire(wire, int64(curve.Window(limbs, offset, width)))
		return
	}
	own := curve.Limbs(&m.wires[wire])
	for i := range own {
		own[i] = curve.Window(limbs, offset+64*i, min(max(width-64*i, 0), 64))
	}
	m.setFromLimbs(wire)
}

// split writes a value's digits of the given width, lowest first.
func (m *machine[F]) split(digits wireRange, reference uint32, width int) {
	value, limbs := uint64(m.word(reference).value()), []uint64(nil)
	fits := int64(value) >= 0
	if !fits {
		limbs = m.limbs(reference)
		value, fits = lowLimb(limbs)
		fits = fits && width < 64
	}
	if fits {
		mask := uint64(1)<<uint(width) - 1
		for wire := digits.first; wire < digits.first+digits.count; wire++ {
			m.setWire(wire, int64(value&mask))
			value >>= uint(width)
		}
		return
	}
	for i := range digits.count {
		m.slice(digits.first+i, limbs, int(i)*width, width)
	}
}

// invZero shares its inversion with the phase's divisions.
func invZero[F comparable](m *machine[F], in []uint32, out wireRange) bool {
	if len(in) != 1 || out.count != 1 {
		return false
	}
	m.divide(out.first, &m.Field.One, m.element(in[0]), m.zero())
	return true
}

func nBits[F comparable](m *machine[F], in []uint32, out wireRange) bool {
	if len(in) != 1 {
		return false
	}
	m.split(out, in[0], 1)
	return true
}

// decompose takes a value's size in bits, a digit's, and the value.
func decompose[F comparable](m *machine[F], in []uint32, out wireRange) bool {
	if len(in) != 3 {
		return false
	}
	size, okSize := m.size(in[0])
	width, okWidth := m.size(in[1])
	// The digits must be the fewest that cover the size.
	if spare := int(out.count)*width - size; !okSize || !okWidth || spare < 0 || spare >= width {
		return false
	}
	m.split(out, in[2], width)
	return true
}

// partition takes a bit position and a value, and gives the part above it, then the part below.
func partition[F comparable](m *machine[F], in []uint32, out wireRange) bool {
	if len(in) != 2 || out.count != 2 {
		return false
	}
	position, ok := m.size(in[0])
	if !ok {
		return false
	}
	if value := m.word(in[1]).value(); value >= 0 {
		upper := value >> uint(position)
		m.setWire(out.first, upper)
		m.setWire(out.first+1, value-upper<<uint(position))
		return true
	}
	limbs := m.limbs(in[1])
	m.slice(out.first, limbs, position, 64*len(limbs))
	m.slice(out.first+1, limbs, 0, position)
	return true
}

// toBytes takes a number of bytes and a value of 64 bits.
func toBytes[F comparable](m *machine[F], in []uint32, out wireRange) bool {
	if len(in) != 2 {
		return false
	}
	count, ok := m.size(in[0])
	value, fits := m.unsigned(in[1])
	if !ok || !fits || count != int(out.count) {
		return false
	}
	for i := range out.count {
		m.setWire(out.first+i, int64(value&0xff))
		value >>= 8
	}
	return true
}

// bitwise takes two masks: for the bits that are set in both inputs, and for those set in only one.
func bitwise[F comparable](both, one uint64) native[F] {
	return func(m *machine[F], in []uint32, out wireRange) bool {
		if len(in) != 2 || out.count != 1 {
			return false
		}
		if a, b := m.word(in[0]).value(), m.word(in[1]).value(); a|b >= 0 {
			m.setWire(out.first, a&b&int64(both)|(a^b)&int64(one))
			return true
		}
		a, fitsA := m.unsigned(in[0])
		b, fitsB := m.unsigned(in[1])
		m.setUnsigned(out.first, a&b&both|(a^b)&one)
		return fitsA && fitsB
	}
}

// onIntegers runs a hint of emulated arithmetic, with its inputs and its outputs each converted as a vector.
func onIntegers[F comparable](hint emulated.Hint) native[F] {
	return func(m *machine[F], in []uint32, out wireRange) bool {
		inputs := m.gatherIntegers(in)
		z, words := m.outputs(out)
		clear(z)
		width := curve.SizeOf[F]() / 8
		if !hint(m.emulatedScratch(), emulated.Integers{Limbs: allLimbs(inputs), Width: width}, emulated.Integers{Limbs: allLimbs(z), Width: width}) {
			return false
		}
		for i := range z {
			words[i] = wordOfLimbs(curve.Limbs(&z[i]))
		}
		m.Field.ScaleVector(z, z, &m.convert.radix)
		return true
	}
}

func (m *machine[F]) emulatedScratch() *emulated.Scratch {
	if m.hints.emulated == nil {
		m.hints.emulated = emulated.NewScratch(m.Field.Modulus)
	}
	return m.hints.emulated
}
