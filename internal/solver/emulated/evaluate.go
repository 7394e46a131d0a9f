package emulated

// maxDegree bounds the work for one term. With limbs of the usual 64 bits, maxLimbBits allows a degree of three.
const maxDegree = 16

// evaluationLayout says how a version of gnark calls polyMvHint.
type evaluationLayout struct {
	// hasSigns is set from v0.15 on. Before that, no term is negative, and no output gives the quotient's sign.
	hasSigns bool
	// hasRemainderSize is set from v0.16 on. Before that, the remainder has as many limbs as the modulus.
	hasRemainderSize bool
}

// evaluate is polyMvHint in whichever layout accounts for all the call's inputs and outputs.
func evaluate(s *Scratch) bool {
	in, out := s.in, s.out
	for _, layout := range [...]evaluationLayout{{true, true}, {true, false}, {false, false}} {
		s.in, s.out = in, out
		if ok, fits := s.evaluateIn(layout); fits {
			return ok
		}
	}
	return false
}

// evaluateIn computes a sum of terms, each a signed coefficient times powers of the variables. It writes nothing unless
// the call fits the layout.
//
// It takes the width; the numbers of the modulus's limbs, of terms and of variables; the witnessSizes; each
// term's sign; each term's exponents; each term's coefficient; the modulus; and each variable after its number
// of limbs. It gives the witness of sum = ±quotient·modulus + remainder, and then 1 for a minus.
func (s *Scratch) evaluateIn(layout evaluationLayout) (ok, fits bool) {
	width := s.in.limbWidth()
	modulusLimbs, terms, count := s.in.size(), s.in.size(), s.in.size()
	sizes := witnessSizes{quotient: s.in.size(), remainder: modulusLimbs}
	if layout.hasRemainderSize {
		sizes.remainder = s.in.size()
	}
	sizes.carries = s.in.size()
	outputs, signs := sizes.quotient+sizes.remainder+sizes.carries, reader{width: s.in.width}
	if layout.hasSigns {
		outputs, signs.rest = outputs+1, s.in.take(terms)
	}
	if !s.out.has(outputs) || sizes.remainder != 0 && sizes.remainder != modulusLimbs {
		return false, false
	}
	exponents := s.in.take(terms * count)
	coefficients, modulus := s.takePolynomial(terms), s.takePolynomial(modulusLimbs)
	if s.in.failed || count > s.in.left() {
		return false, false
	}
	variables := s.polynomials.take(count)
	for i := range variables {
		variables[i] = s.takePolynomial(s.in.size())
	}
	if !s.in.finished() {
		return false, false
	}

	e := s.newIdentity(modulus, width, sizes)
	row := count * s.in.width
	for i := range terms {
		side, powers := e.left, exponents[i*row:][:row]
		if layout.hasSigns && signs.size() != 0 {
			side = e.right
		}
		// Before v0.16, gnark leaves a constant term out of the carries.
		isDropped := !layout.hasRemainderSize && len(trimmed(powers)) == 0
		coefficient := polynomial{coefficients.limbs[i : i+1], coefficients.limbs[i].bitLen()}
		if signs.failed || isDropped || !s.addTerm(side, coefficient, variables, powers) {
			return false, true
		}
	}
	isNegative, ok := s.putWitness(&e, sizes)
	if layout.hasSigns {
		s.out.bit(isNegative)
	}
	return ok, true
}

// addTerm adds a coefficient times powers of the variables to a sum. The exponents are words of the inputs.
func (s *Scratch) addTerm(sum []int256, coefficient polynomial, variables []polynomial, exponents []uint64) bool {
	var list [maxDegree]int32
	factors, ok := listFactors(list[:0], exponents, s.in.width)
	if !ok {
		return false
	}
	partial := coefficient
	if isOne := coefficient.bits == 1; isOne && len(factors) > 0 {
		partial, factors = variables[factors[0]], factors[1:]
	}
	if len(factors) == 0 {
		return addLimbs(sum, partial)
	}
	used, last := s.limbs.used, len(factors)-1
	for _, factor := range factors[:last] {
		if partial, ok = s.times(partial, variables[factor]); !ok {
			return false
		}
	}
	s.limbs.used = used // The next term can overwrite the partial products.
	return s.addProduct(sum, partial, variables[factors[last]])
}

// listFactors appends the index of each variable as often as its exponent says, and fails beyond the list's capacity.
func listFactors(list []int32, exponents []uint64, width int) (_ []int32, ok bool) {
	var excess uint64
	for variable := int32(0); len(exponents) >= int256Words; variable++ {
		exponent := exponents[0]
		excess |= exponents[1] | exponents[2] | exponents[3]
		for i := int256Words; i < width; i++ {
			excess |= exponents[i]
		}
		for exponents = exponents[width:]; exponent > 0; exponent-- {
			if len(list) == cap(list) {
				return nil, false
			}
			list = list[:len(list)+1]
			list[len(list)-1] = variable
		}
	}
	return list, excess == 0
}
