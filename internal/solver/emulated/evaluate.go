package emulated

// maxDegree bounds the work for one term. With limbs of the usual 64 bits, maxLimbBits allows a degree of three.
const maxDegree = 16

var unit = polynomial{[]int256{{w0: 1}}, 1}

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
	var list [maxDegree + 1]*polynomial
	factors := list[:0]
	if coefficient.bits != 1 {
		factors = append(factors, &coefficient)
	}
	for i, width := 0, s.in.width; i < len(variables); i++ {
		exponent := exponents[i*width:][:width]
		excess := exponent[1] | exponent[2] | exponent[3]
		for _, word := range exponent[int256Words:] {
			excess |= word
		}
		if exponent[0]|excess == 0 {
			continue
		}
		if excess != 0 || exponent[0] > uint64(len(list)-len(factors)) {
			return false
		}
		for range exponent[0] {
			factors = append(factors, &variables[i])
		}
	}
	switch len(factors) {
	case 0:
		return addLimbs(sum, unit)
	case 1:
		return addLimbs(sum, *factors[0])
	}

	used := s.limbs.used
	partial, last := *factors[0], len(factors)-1
	for _, factor := range factors[1:last] {
		var fits bool
		if partial, fits = s.times(partial, *factor); !fits {
			return false
		}
	}
	s.limbs.used = used // The next term can overwrite the partial products.
	return addProduct(sum, partial, *factors[last])
}
