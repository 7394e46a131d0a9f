package emulated

// maxDegree bounds the work for one term. With limbs of the usual 64 bits, maxLimbBits allows a degree of three.
const maxDegree = 16

// evaluate is polyMvHint: a sum of terms, each a signed coefficient times powers of the variables.
//
// It takes the width; the numbers of the modulus's limbs, of terms and of variables; the witnessSizes; each
// term's sign; each term's exponents; each term's coefficient; the modulus; and each variable after its number
// of limbs. It gives the witness of sum = ±quotient·modulus + remainder, and then 1 for a minus.
func evaluate(s *Scratch) bool {
	width := s.in.limbWidth()
	modulusLimbs, terms, count := s.in.size(), s.in.size(), s.in.size()
	sizes := witnessSizes{s.in.size(), s.in.size(), s.in.size()}
	signs := reader{rest: s.in.take(terms), width: s.in.width}
	exponents := s.in.take(terms * count)
	coefficients, modulus := s.takePolynomial(terms), s.takePolynomial(modulusLimbs)
	if s.in.failed || count > s.in.left() || !s.out.has(sizes.quotient+sizes.remainder+sizes.carries+1) {
		return false
	}
	variables := s.polynomials.take(count)
	for i := range variables {
		variables[i] = s.takePolynomial(s.in.size())
	}

	e := s.newIdentity(modulus, width, sizes)
	row := count * s.in.width
	for i := range terms {
		side, sign := e.left, signs.size()
		if sign != 0 {
			side = e.right
		}
		coefficient := polynomial{coefficients.limbs[i : i+1], coefficients.limbs[i].bitLen()}
		if signs.failed || !s.addTerm(side, coefficient, variables, exponents[i*row:][:row]) {
			return false
		}
	}
	isNegative, ok := s.putWitness(&e, sizes)
	s.out.bit(isNegative)
	return ok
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
