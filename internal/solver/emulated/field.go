package emulated

// field is arithmetic modulo an emulated modulus, which need not be prime. Operands and results are reduced.
type field struct {
	s       *Scratch
	modulus natural
	// limbs and width say how the circuit holds an element.
	limbs, width int
}

// takeField takes a modulus, which must be above 1.
func (s *Scratch) takeField(limbs, width int) (_ field, ok bool) {
	modulus := s.takeInteger(limbs, width)
	return field{s, modulus, limbs, width}, modulus.bitLen() > 1
}

// takeElements reads the layout of gnark's Field.NewHint and its relatives, for a hint with no native inputs:
// the numbers of inputs and outputs in the native field and in two emulated ones, the number and width of
// limbs, the modulus, and each input after its number of limbs. The native outputs come before the others.
func (s *Scratch) takeElements(inputs, nativeOutputs, outputs int) (_ field, elements []natural, ok bool) {
	s.in.expect(0, nativeOutputs, inputs, outputs, 0, 0)
	f, ok := s.takeField(s.in.size(), s.in.limbWidth())
	if !ok {
		return f, nil, false
	}
	elements = s.naturals.take(inputs)
	for i := range elements {
		elements[i] = f.take(s.in.size())
	}
	return f, elements, s.in.finished() && s.out.has(nativeOutputs+outputs*f.limbs)
}

// take reads and reduces an element of that many limbs.
func (f *field) take(limbs int) natural { return f.reduce(f.s.takeInteger(limbs, f.width)) }

func (f *field) put(x natural) { f.s.putInteger(x, f.limbs, f.width) }

func (f *field) reduce(x natural) natural {
	_, remainder := f.s.divide(x, f.modulus)
	return remainder
}

func (f *field) add(x, y natural) natural {
	sum := f.s.add(x, y)
	if sum.compare(f.modulus) >= 0 {
		return f.s.sub(sum, f.modulus)
	}
	return sum
}

func (f *field) sub(x, y natural) natural {
	if x.compare(y) < 0 {
		x = f.s.add(x, f.modulus)
	}
	return f.s.sub(x, y)
}

func (f *field) mul(x, y natural) natural { return f.reduce(f.s.mul(x, y)) }

// div fails where y has no inverse, and for an even modulus.
func (f *field) div(x, y natural) (_ natural, ok bool) { return f.s.divideModulo(x, y, f.modulus) }

// divOr is div, with a fallback for a y of 0.
func (f *field) divOr(x, y, fallback natural) (_ natural, ok bool) {
	if len(y) == 0 {
		return fallback, true
	}
	return f.div(x, y)
}
