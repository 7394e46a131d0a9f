package emulated

const (
	// maxSize bounds every count that a call gives, so that sums and products of two fit an int of 32 bits.
	// gnark's widest field has 64 limbs.
	maxSize = 1 << 14
	// maxWidth is the widest limb whose square fits maxLimbBits.
	maxWidth = maxLimbBits / 2
)

// reader takes a hint's inputs in order. Once they do not fit the layout it has failed, and returns
// harmless values from then on, so that a hint need check only before it relies on them.
type reader struct {
	rest   []uint64
	width  int
	failed bool
}

func (r *reader) finished() bool { return !r.failed && len(r.rest) == 0 }

// left is the number of inputs not yet taken.
func (r *reader) left() int { return len(r.rest) / r.width }

// take returns the words of the next count inputs.
func (r *reader) take(count int) (words []uint64) {
	if r.failed || count > maxSize || count*r.width > len(r.rest) {
		r.failed = true
		return nil
	}
	words, r.rest = r.rest[:count*r.width], r.rest[count*r.width:]
	return words
}

func (r *reader) natural() natural { return trimmed(r.take(1)) }

// size takes a count of at most maxSize.
func (r *reader) size() int {
	x := r.natural()
	if len(x) > 1 || x.word(0) > maxSize {
		r.failed = true
		return 0
	}
	return int(x.word(0))
}

// expect takes counts that must have the given values.
func (r *reader) expect(sizes ...int) {
	for _, want := range sizes {
		if r.size() != want {
			r.failed = true
		}
	}
}

// limbWidth takes a number of bits from 1 to maxWidth.
func (r *reader) limbWidth() int {
	width := r.size()
	if width == 0 || width > maxWidth {
		r.failed = true
		return 1
	}
	return width
}

// takePolynomial takes count limbs of at most maxLimbBits.
func (s *Scratch) takePolynomial(count int) polynomial {
	words, width := s.in.take(count), s.in.width
	if s.in.failed {
		return polynomial{}
	}
	limbs := s.limbs.take(count)
	var all int256
	var excess uint64
	for i := range limbs {
		input := words[i*width:][:width]
		limb := int256{input[0], input[1], input[2], input[3]}
		limbs[i], all = limb, all.or(limb)
		for _, word := range input[int256Words:] {
			excess |= word
		}
	}
	bits := all.bitLen()
	if excess != 0 || bits > maxLimbBits {
		s.in.failed = true
		return polynomial{}
	}
	return polynomial{limbs, bits}
}

// takeInteger takes count limbs and joins them.
func (s *Scratch) takeInteger(count, width int) natural {
	return s.join(s.takePolynomial(count).limbs, width)
}
