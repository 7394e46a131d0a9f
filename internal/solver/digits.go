package solver

import "math/bits"

// This file has opDigits: the number whose digits are consecutive wires, lowest first. That is how a circuit puts
// bits or bytes together again, and it takes five words of code, however many digits there are.

const (
	// minDigits is the fewest terms that take more code than opDigits and the term for its result.
	minDigits = 4
	// maxDigitsBits is the width of all the digits together. It leaves each room to be a few bits too large.
	maxDigitsBits = 56
)

// joinDigits replaces each run of digits among the terms with one term.
func (w *writer[F]) joinDigits() {
	kept := w.terms[:0]
	for rest := w.terms; len(rest) > 0; {
		k, value := rest[0], rest[1]
		count, width := w.leadingDigits(rest)
		if count >= minDigits {
			z := inTemporaries | uint32(len(w.temporaries))
			w.write(opDigits, z, value, uint32(count), uint32(width))
			w.temporaries, value = append(w.temporaries, temporary{isWord: true}), z
		} else {
			count = 1
		}
		kept, rest = append(kept, k, value), rest[2*count:]
	}
	w.terms = kept
}

// leadingDigits counts the first pairs that have consecutive wires, predicted to be digits, and coefficients that
// grow by a factor of 2^width.
func (w *writer[F]) leadingDigits(pairs []uint32) (count, width int) {
	first := pairs[1]
	if len(pairs) < 2*minDigits || first&^indexMask != inWires || pairs[3] != first+1 {
		return 0, 0
	}
	lowest := w.coefficientWord(pairs[0]).value()
	width = bits.TrailingZeros64(uint64(w.coefficientWord(pairs[2]).value())) - bits.TrailingZeros64(uint64(lowest))
	for ; width > 0 && 2*count < len(pairs) && (count+1)*width <= maxDigitsBits; count++ {
		wire, factor := first+uint32(count), int64(1)<<(count*width)
		if pairs[2*count+1] != wire || w.degrees.ofWire[wire] != digit ||
			magnitude(lowest, factor) >= exactBound || w.coefficientWord(pairs[2*count]).value() != lowest*factor {
			break
		}
	}
	return count, width
}

// joinDigits sets the temporary z.
func (m *machine[F]) joinDigits(z uint32, digits wireRange, width uint32) {
	_, words := m.outputs(digits)
	var total, union int64
	for i := len(words) - 1; i >= 0; i-- {
		value := words[i].value()
		total = total<<(width&63) + value
		union |= value ^ value>>63 // The bits of its magnitude, or of one less.
	}
	// The places of all digits add up to less than twice that of the highest.
	if union < exactBound>>((digits.count-1)*width+1) {
		*m.word(z) = wordOf(total)
		return
	}
	f, result := m.Field, m.at(z)
	m.convert.widen(&m.term, 1<<width)
	*result = *m.zero()
	for i := digits.count; i > 0; i-- {
		f.Add(result, f.Mul(result, result, &m.term), m.element(digits.first+i-1))
	}
}
