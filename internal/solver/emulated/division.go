package emulated

// inverse is InverseHint. It takes the width, the modulus's number of limbs, the modulus, and an element of
// at least as many limbs.
func inverse(s *Scratch) bool {
	width, limbs := s.in.limbWidth(), s.in.size()
	f, ok := s.takeField(limbs, width)
	if !ok || s.in.left() < limbs {
		return false
	}
	result, ok := f.div(one, f.take(s.in.left()))
	f.put(result)
	return ok
}

// quotient is DivHint. It takes the width; the numbers of limbs of the modulus, the denominator and the
// numerator; and then the modulus, the numerator and the denominator.
func quotient(s *Scratch) bool {
	width := s.in.limbWidth()
	limbs, denominatorLimbs, numeratorLimbs := s.in.size(), s.in.size(), s.in.size()
	f, ok := s.takeField(limbs, width)
	if !ok {
		return false
	}
	result, ok := f.div(f.take(numeratorLimbs), f.take(denominatorLimbs))
	f.put(result)
	return ok
}
