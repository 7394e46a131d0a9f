package emulated

// padding is subPaddingHint. It takes the modulus's number of limbs, the width, an overflow in bits, the number of
// outputs, and the modulus. It gives a multiple of the modulus whose limbs are at least 2^(width + overflow), so
// that subtracting an element with that overflow leaves no limb negative.
func padding(s *Scratch) bool {
	count, width, overflow := s.in.size(), s.in.limbWidth(), s.in.size()
	s.in.expect(count)
	modulus := s.takeInteger(count, width)
	power := width + overflow
	if len(modulus) == 0 || modulus.bitLen() > count*width || power >= maxLimbBits {
		return false
	}
	var words [int256Words]uint64
	words[power/64] = 1 << (power % 64)
	least := int256{words[0], words[1], words[2], words[3]}
	limbs := s.limbs.take(count)
	for i := range limbs {
		limbs[i] = least
	}
	_, excess := s.divide(s.join(limbs, width), modulus)
	missing, _ := s.split(s.sub(modulus, excess), count, width)
	for _, limb := range missing.limbs {
		s.out.signed(limb.add(least))
	}
	return true
}
