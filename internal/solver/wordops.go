package solver

import (
	"math"

	"github.com/gnitro/gnitro/internal/curve"
)

// This file has a machine's arithmetic on words. Each operation is exact for any values: where an operand
// has no word, or the result might overflow, it computes in the field.

// wireRange is the outputs of an operation.
type wireRange struct{ first, count uint32 }

func (m *machine[F]) outputs(r wireRange) ([]F, []word) {
	return m.wires[r.first:][:r.count], m.wireWords[r.first:][:r.count]
}

func (m *machine[F]) word(reference uint32) *word {
	return &m.words[reference>>indexBits][reference&indexMask]
}

// element is at for a value that may have only a word. The result is read only.
func (m *machine[F]) element(reference uint32) *F {
	z, w := m.at(reference), *m.word(reference)
	if reference&^indexMask != inTemporaries {
		if value := uint64(w.value()); value < digitBase {
			return &m.convert.low[digitBase+value]
		}
	} else if w != noWord {
		m.convert.widen(z, w.value())
	}
	return z
}

// limbs returns those of the integer below the modulus that a value stands for. They stay valid until
// the next call.
func (m *machine[F]) limbs(reference uint32) []uint64 {
	value := m.word(reference).value()
	if value < 0 {
		return m.Field.Integer(&m.integer, m.element(reference))
	}
	var zero F
	m.integer = zero
	limbs := curve.Limbs(&m.integer)
	limbs[0] = uint64(value)
	return limbs
}

// unsigned returns a value that is below 2^64.
func (m *machine[F]) unsigned(reference uint32) (value uint64, fits bool) {
	if value := m.word(reference).value(); value >= 0 {
		return uint64(value), true
	}
	return lowLimb(m.limbs(reference))
}

// setWire writes both forms of a wire.
func (m *machine[F]) setWire(wire uint32, value int64) {
	m.words[inWires>>indexBits][wire] = wordOf(value)
	z := &m.arrays[inWires>>indexBits][wire]
	if index := uint64(value + digitBase); index < 2*digitBase {
		*z = m.convert.low[index]
	} else {
		m.convert.widenLarge(z, value)
	}
}

// setUnsigned is setWire for a value that may be too large for a word.
func (m *machine[F]) setUnsigned(wire uint32, value uint64) {
	if value <= math.MaxInt64 {
		m.setWire(wire, int64(value))
		return
	}
	var zero F
	m.wires[wire] = zero
	curve.Limbs(&m.wires[wire])[0] = value
	m.setFromLimbs(wire)
}

// setFromLimbs writes both forms of a wire whose element holds the limbs of an integer below the modulus.
func (m *machine[F]) setFromLimbs(wire uint32) {
	z := &m.wires[wire]
	if w := wordOfLimbs(curve.Limbs(z)); w != noWord {
		m.setWire(wire, w.value())
		return
	}
	m.wireWords[wire] = noWord
	m.Field.Mul(z, z, &m.convert.radix)
}

func (m *machine[F]) coefficientWord(k uint32) int64 {
	if k > 2*smallLimit {
		return m.word(k).value()
	}
	return smallCoefficient(k)
}

// sumWords takes (coefficient, value) pairs.
func (m *machine[F]) sumWords(pairs []uint32) (total int64, exact bool) {
	var bound float64
	for i := 0; i < len(pairs)-1; i += 2 {
		k, value := m.coefficientWord(pairs[i]), m.word(pairs[i+1]).value()
		total += k * value
		bound += magnitude(k, value)
	}
	return total, bound < exactBound
}

// evaluateWords is sumWords for an expression in gnark's call data.
func (r *run[F]) evaluateWords(e expression) (total int64, exact bool) {
	var bound float64
	for _, t := range e {
		k, value := r.coefficientWords[t.CID].value(), int64(1)
		if !t.IsConstant() {
			value = r.wireWords[t.VID].value()
		}
		total += k * value
		bound += magnitude(k, value)
	}
	return total, bound < exactBound
}

// sumMixed adds as words the terms that fit, and the others in the field.
func (m *machine[F]) sumMixed(z *F, pairs []uint32) {
	var (
		zero  F
		total int64
		bound float64
	)
	f := m.Field
	for *z = zero; len(pairs) >= 2; pairs = pairs[2:] {
		k, value := m.coefficientWord(pairs[0]), m.word(pairs[1]).value()
		switch next := bound + magnitude(k, value); {
		case next < exactBound:
			total, bound = total+k*value, next
		case k == 1:
			f.Add(z, z, m.element(pairs[1]))
		case k == -1:
			f.Sub(z, z, m.element(pairs[1]))
		default:
			f.Add(z, z, f.Mul(&m.term, m.coefficient(pairs[0]), m.element(pairs[1])))
		}
	}
	if total != 0 {
		m.convert.widen(&m.term, total)
		f.Add(z, z, &m.term)
	}
}

// mulWords sets the wire z to a·b - c.
func (m *machine[F]) mulWords(z, a, b, c uint32) {
	x, y, rest := m.word(a).value(), m.word(b).value(), m.word(c).value()
	if magnitude(x, y)+magnitude(rest, 1) < exactBound {
		m.setWire(z, x*y-rest)
		return
	}
	m.Field.Sub(&m.wires[z], m.Field.Mul(&m.term, m.element(a), m.element(b)), m.element(c))
}
