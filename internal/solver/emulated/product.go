package emulated

// identity is an equation between polynomials, left = right, that holds at 2^width once the quotient and the
// remainder are added. The circuit checks it with the carries from limb to limb.
type identity struct {
	left, right []int256
	modulus     polynomial
	width       int
}

// witnessSizes are the numbers of outputs that make an identity hold.
type witnessSizes struct{ quotient, remainder, carries int }

// newIdentity returns 0 = 0, with room for the sides that such a witness can balance.
func (s *Scratch) newIdentity(modulus polynomial, width int, sizes witnessSizes) identity {
	length := max(sizes.carries+1, sizes.quotient+len(modulus.limbs), sizes.remainder)
	return identity{s.limbs.take(length), s.limbs.take(length), modulus, width}
}

// putWitness divides left - right by the modulus, rounding down. It writes the magnitude of the quotient,
// the remainder and the carries, and returns the quotient's sign.
func (s *Scratch) putWitness(e *identity, sizes witnessSizes) (isNegative, ok bool) {
	modulus := s.join(e.modulus.limbs, e.width)
	if len(modulus) == 0 {
		return false, false
	}
	left, right := s.join(e.left, e.width), s.join(e.right, e.width)
	var quotient, remainder natural
	multipleSide := e.right
	if isNegative = left.compare(right) < 0; isNegative {
		multipleSide = e.left
		if quotient, remainder = s.divide(s.sub(right, left), modulus); len(remainder) > 0 {
			quotient, remainder = s.add(quotient, one), s.sub(modulus, remainder)
		}
	} else {
		quotient, remainder = s.divide(s.sub(left, right), modulus)
	}
	if !s.addProduct(multipleSide, s.putInteger(quotient, sizes.quotient, e.width), e.modulus) ||
		!addLimbs(e.right, s.putInteger(remainder, sizes.remainder, e.width)) {
		return false, false
	}
	var carry int256
	for i := range sizes.carries {
		carry = carry.add(e.left[i]).sub(e.right[i]).shiftRight(e.width)
		s.out.signed(carry)
	}
	return isNegative, true
}

// product is mulHint. It takes the width; the numbers of limbs of the modulus, of a and of the quotient; and
// the limbs of the modulus, a and b. It gives the witness of a·b = quotient·modulus + remainder.
func product(s *Scratch) bool {
	width := s.in.limbWidth()
	modulusLimbs, aLimbs, quotientLimbs := s.in.size(), s.in.size(), s.in.size()
	modulus, a := s.takePolynomial(modulusLimbs), s.takePolynomial(aLimbs)
	b := s.takePolynomial(s.in.left())
	carries := max(productLength(aLimbs, len(b.limbs)), productLength(quotientLimbs, modulusLimbs)) - 1
	if s.in.failed || carries < 0 || !s.out.has(quotientLimbs+modulusLimbs+carries) {
		return false
	}
	sizes := witnessSizes{quotientLimbs, modulusLimbs, carries}
	e := s.newIdentity(modulus, width, sizes)
	if !s.addProduct(e.left, a, b) {
		return false
	}
	_, ok := s.putWitness(&e, sizes)
	return ok
}

// smallProduct is smallMulHint, for elements of one limb. It takes an unused width, the modulus, a and b,
// and gives the quotient and the remainder of a·b.
func smallProduct(s *Scratch) bool {
	s.in.take(1)
	modulus, a, b := s.in.natural(), s.in.natural(), s.in.natural()
	if len(modulus) == 0 {
		return false
	}
	quotient, remainder := s.divide(s.mul(a, b), modulus)
	s.out.natural(quotient)
	s.out.natural(remainder)
	return true
}

// smallQuotient is smallCheckZeroHint. It takes an unused width, the modulus and a value, and gives their quotient.
func smallQuotient(s *Scratch) bool {
	s.in.take(1)
	modulus, a := s.in.natural(), s.in.natural()
	if len(modulus) == 0 {
		return false
	}
	quotient, _ := s.divide(a, modulus)
	s.out.natural(quotient)
	return true
}
