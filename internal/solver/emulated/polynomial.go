package emulated

import "math/bits"

// maxLimbBits bounds every limb, also of a product or a sum, so that a difference of two and a carry fit an
// int256. gnark keeps limbs below the native modulus, so only a circuit on BW6-761 can have a reason to exceed it.
const maxLimbBits = 254

// polynomial is a list of non-negative limbs, lowest first. Its value at 2^width is the integer that it stands for.
type polynomial struct {
	limbs []int256
	// bits is at least the length of the largest limb.
	bits int
}

// join returns the value of the limbs at 2^width.
func (s *Scratch) join(limbs []int256, width int) natural {
	words := s.words.take(len(limbs)*width/64 + int256Words + 1)
	if width == 64 {
		var carry int256
		for i, limb := range limbs {
			carry = carry.add(limb)
			words[i], carry = carry.w0, int256{carry.w1, carry.w2, carry.w3, 0}
		}
		top := words[len(limbs):]
		top[0], top[1], top[2] = carry.w0, carry.w1, carry.w2
		return trimmed(words)
	}
	for i, limb := range limbs {
		// The limbs before this one add up to less than 2^(i·width + maxLimbBits), so nothing is carried further.
		at := words[i*width/64:]
		at[int256Words] += addMultiple(at, []uint64{limb.w0, limb.w1, limb.w2, limb.w3}, 1<<uint(i*width%64))
	}
	return trimmed(words)
}

// split returns x in count limbs of a width up to 128, unless it needs more.
func (s *Scratch) split(x natural, count, width int) (_ polynomial, fits bool) {
	limbs := s.limbs.take(count)
	if x.bitLen() > count*width {
		return polynomial{}, false
	}
	if width == 64 {
		for i, word := range x {
			limbs[i].w0 = word
		}
		return polynomial{limbs, width}, true
	}
	for i := range limbs {
		limbs[i].w0, limbs[i].w1 = x.window(i*width, min(width, 64)), x.window(i*width+64, max(width-64, 0))
	}
	return polynomial{limbs, width}, true
}

// productLength is the number of limbs in a product, as gnark counts them.
func productLength(a, b int) int { return max(a+b-1, 0) }

// productBits bounds the length of the limbs of a·b.
func productBits(a, b polynomial) int {
	return a.bits + b.bits + bits.Len(uint(max(min(len(a.limbs), len(b.limbs))-1, 0)))
}

// times returns a·b, unless its limbs could exceed maxLimbBits.
func (s *Scratch) times(a, b polynomial) (_ polynomial, fits bool) {
	product := s.limbs.take(productLength(len(a.limbs), len(b.limbs)))
	return polynomial{product, productBits(a, b)}, s.addProduct(product, a, b)
}

// addLimbs adds a to a sum. It fails if that has too few limbs, or if one of them then exceeds maxLimbBits.
func addLimbs(sum []int256, a polynomial) bool {
	if len(a.limbs) > len(sum) {
		return false
	}
	for i, limb := range a.limbs {
		sum[i] = sum[i].add(limb)
	}
	return areBounded(sum[:len(a.limbs)])
}

// addProduct adds a·b to a sum. It fails if that has too few limbs, or if one of them could exceed maxLimbBits.
func (s *Scratch) addProduct(sum []int256, a, b polynomial) bool {
	if len(a.limbs) == 0 || len(b.limbs) == 0 {
		return true
	}
	length := productLength(len(a.limbs), len(b.limbs))
	if length > len(sum) || productBits(a, b) > maxLimbBits {
		return false
	}
	if a.bits < b.bits {
		a, b = b, a
	}
	// From here on, b's limbs have two words at most.
	switch {
	case a.bits <= 64 && min(len(a.limbs), len(b.limbs)) >= minColumnLimbs:
		s.addLong(sum, a.limbs, b.limbs)
	case a.bits <= 64:
		addOneWordByOne(sum, a.limbs, b.limbs)
	case a.bits <= 128 && b.bits <= 64:
		addTwoWordsByOne(sum, a.limbs, b.limbs)
	default:
		addWideByTwoWords(sum, a.limbs, b.limbs)
	}
	return areBounded(sum[:length])
}

// areBounded reports whether no limb exceeds maxLimbBits.
func areBounded(limbs []int256) bool {
	var tops uint64
	for i := range limbs {
		tops |= limbs[i].w3
	}
	return tops>>(maxLimbBits-192) == 0
}
