package solver

import (
	"math/big"
	"slices"

	"github.com/gnitro/gnitro/internal/curve"
)

const (
	std           = "github.com/consensys/gnark/std/"
	countHint     = std + "internal/logderivarg.countHint"
	decomposeHint = std + "rangecheck.DecomposeHint"
	nBitsHint     = std + "math/bits.nBits"
	invZeroHint   = "github.com/consensys/gnark/constraint/solver.InvZeroHint"
)

// maxNativeSize keeps sums and products of sizes within an int.
const maxNativeSize = 1 << 30

// native is one of gnark's hints on field elements. It returns false for any call that is out of
// the ordinary, and gnark's function then gives the result or the error.
type native[F comparable] func(m *machine[F], inputs []*F, outputs []F) bool

func nativeHint[F comparable](name string) native[F] {
	if slices.Contains(ratioHints, name) {
		return ratio[F]
	}
	return map[string]native[F]{
		invZeroHint:                         invZero[F],
		nBitsHint:                           nBits[F],
		decomposeHint:                       decompose[F],
		std + "math/bitslice.partitionHint": partition[F],
		std + "math/uints.toBytes":          toBytes[F],
		std + "math/uints.xorHint":          bitwise[F](func(a, b uint64) uint64 { return a ^ b }),
		std + "math/uints.andHint":          bitwise[F](func(a, b uint64) uint64 { return a & b }),
		std + "math/uints.orHint":           bitwise[F](func(a, b uint64) uint64 { return a | b }),
	}[name]
}

// nativeScratch converts between field elements and integers.
type nativeScratch[F comparable] struct {
	field   *curve.Field[F]
	bytes   [256]F // The elements from 0 to 255.
	radix   F      // R in Montgomery form: a product with it converts an integer's limbs to that form.
	integer F
	// Sizes are constants that repeat from call to call, so the last few are remembered.
	sizes [16]struct {
		element F
		size    int
	}
}

func (n *nativeScratch[F]) init(f *curve.Field[F]) {
	n.field = f
	for i := 1; i < len(n.bytes); i++ {
		f.Add(&n.bytes[i], &n.bytes[i-1], &f.One)
	}
	f.SetBigInt(&n.radix, new(big.Int).Lsh(big.NewInt(1), uint(8*f.Bytes())))
}

// limbs returns those of the integer that x stands for. They stay valid until the next conversion from a field element.
func (n *nativeScratch[F]) limbs(x *F) []uint64 { return n.field.Integer(&n.integer, x) }

func word(limbs []uint64) (value uint64, fits bool) {
	var high uint64
	for _, limb := range limbs[1:] {
		high |= limb
	}
	return limbs[0], high == 0
}

func (n *nativeScratch[F]) size(x *F) (size int, fits bool) {
	known := &n.sizes[curve.Limbs(x)[0]>>20%uint64(len(n.sizes))]
	if known.element != *x {
		value, fits := word(n.limbs(x))
		if !fits || value >= maxNativeSize {
			return 0, false
		}
		known.element, known.size = *x, int(value)
	}
	return known.size, true
}

func (n *nativeScratch[F]) set(z *F, value uint64) {
	if value < uint64(len(n.bytes)) {
		*z = n.bytes[value]
		return
	}
	*z = n.bytes[0]
	curve.Limbs(z)[0] = value
	n.field.Mul(z, z, &n.radix)
}

// slice sets z to width bits of an integer below the modulus, from an offset on.
func (n *nativeScratch[F]) slice(z *F, limbs []uint64, offset, width int) {
	own := curve.Limbs(z)
	for i := range own {
		own[i] = curve.Window(limbs, offset+64*i, min(max(width-64*i, 0), 64))
	}
	if value, fits := word(own); fits && value < uint64(len(n.bytes)) {
		*z = n.bytes[value]
	} else {
		n.field.Mul(z, z, &n.radix)
	}
}

// split writes an element's digits of the given width, lowest first.
func (n *nativeScratch[F]) split(digits []F, x *F, width int) {
	limbs := n.limbs(x)
	for i := range digits {
		if width <= 64 {
			n.set(&digits[i], curve.Window(limbs, i*width, width))
		} else {
			n.slice(&digits[i], limbs, i*width, width)
		}
	}
}

// invZero shares its inversion with the phase's divisions.
func invZero[F comparable](m *machine[F], inputs []*F, outputs []F) bool {
	if len(inputs) != 1 || len(outputs) != 1 {
		return false
	}
	m.divide(&outputs[0], &m.Field.One, inputs[0], &m.hints.native.bytes[0])
	return true
}

func nBits[F comparable](m *machine[F], inputs []*F, outputs []F) bool {
	if len(inputs) != 1 {
		return false
	}
	m.hints.native.split(outputs, inputs[0], 1)
	return true
}

// decompose takes a value's size in bits, a digit's, and the value.
func decompose[F comparable](m *machine[F], inputs []*F, outputs []F) bool {
	if len(inputs) != 3 {
		return false
	}
	n := &m.hints.native
	size, okSize := n.size(inputs[0])
	width, okWidth := n.size(inputs[1])
	if !okSize || !okWidth || width == 0 || len(outputs) != (size+width-1)/width {
		return false
	}
	n.split(outputs, inputs[2], width)
	return true
}

// partition takes a bit position and a value, and gives the part above it, then the part below.
func partition[F comparable](m *machine[F], inputs []*F, outputs []F) bool {
	if len(inputs) != 2 || len(outputs) != 2 {
		return false
	}
	n := &m.hints.native
	position, ok := n.size(inputs[0])
	if !ok {
		return false
	}
	limbs := n.limbs(inputs[1])
	if value, fits := word(limbs); fits {
		n.set(&outputs[0], value>>uint(position))
		n.set(&outputs[1], value&(1<<uint(position)-1))
	} else {
		n.slice(&outputs[0], limbs, position, 64*len(limbs))
		n.slice(&outputs[1], limbs, 0, position)
	}
	return true
}

// toBytes takes a number of bytes and a value of 64 bits.
func toBytes[F comparable](m *machine[F], inputs []*F, outputs []F) bool {
	if len(inputs) != 2 {
		return false
	}
	n := &m.hints.native
	count, ok := n.size(inputs[0])
	value, fits := word(n.limbs(inputs[1]))
	for i := range outputs {
		n.set(&outputs[i], value>>uint(8*i)&0xff)
	}
	return ok && fits && count == len(outputs)
}

func bitwise[F comparable](operation func(a, b uint64) uint64) native[F] {
	return func(m *machine[F], inputs []*F, outputs []F) bool {
		if len(inputs) != 2 || len(outputs) != 1 {
			return false
		}
		n := &m.hints.native
		a, fitsA := word(n.limbs(inputs[0]))
		b, fitsB := word(n.limbs(inputs[1]))
		n.set(&outputs[0], operation(a, b))
		return fitsA && fitsB
	}
}
