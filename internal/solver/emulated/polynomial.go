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
	return polynomial{product, productBits(a, b)}, addProduct(product, a, b)
}

// addLimbs adds a to a sum. It fails if that has too few limbs, or if one of them then exceeds maxLimbBits.
func addLimbs(sum []int256, a polynomial) bool {
	if len(a.limbs) > len(sum) {
		return false
	}
	var tops uint64
	for i, limb := range a.limbs {
		sum[i] = sum[i].add(limb)
		tops |= sum[i].w3
	}
	return tops>>(maxLimbBits-192) == 0
}

// addProduct adds a·b to a sum. It fails if that has too few limbs, or if one of them could exceed maxLimbBits.
func addProduct(sum []int256, a, b polynomial) bool {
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
	column := columnOfWide
	switch {
	case a.bits <= 64:
		column = columnOfWords
	case a.bits <= 128 && b.bits <= 64:
		column = columnOfTwoWordsByOne
	}
	var tops uint64
	for k := range sum[:length] {
		first, last := max(k-len(b.limbs)+1, 0), min(k, len(a.limbs)-1)
		total := sum[k].add(column(a.limbs[first:last+1], b.limbs[k-last:k-first+1]))
		sum[k] = total
		tops |= total.w3
	}
	return tops>>(maxLimbBits-192) == 0
}

// columnOfWords adds up the products of a's limbs with b's in reverse order, for limbs of one word.
func columnOfWords(a, b []int256) int256 {
	var w0, w1, w2, carry uint64
	for i, j := 0, len(b)-1; i < len(a) && j >= 0; i, j = i+1, j-1 {
		high, low := bits.Mul64(a[i].w0, b[j].w0)
		w0, carry = bits.Add64(w0, low, 0)
		w1, carry = bits.Add64(w1, high, carry)
		w2, _ = bits.Add64(w2, 0, carry)
	}
	return int256{w0, w1, w2, 0}
}

// columnOfTwoWordsByOne is columnOfWords where a's limbs have two words.
func columnOfTwoWordsByOne(a, b []int256) (sum int256) {
	for i, j := 0, len(b)-1; i < len(a) && j >= 0; i, j = i+1, j-1 {
		high0, low0 := bits.Mul64(a[i].w0, b[j].w0)
		high1, low1 := bits.Mul64(a[i].w1, b[j].w0)
		middle, carry := bits.Add64(high0, low1, 0)
		high1, _ = bits.Add64(high1, 0, carry)
		sum = sum.add(int256{low0, middle, high1, 0})
	}
	return sum
}

// columnOfWide is columnOfWords where a's limbs have any size, and b's two words.
func columnOfWide(a, b []int256) (sum int256) {
	for i, j := 0, len(b)-1; i < len(a) && j >= 0; i, j = i+1, j-1 {
		sum = sum.add(a[i].mulWord(b[j].w0))
		if b[j].w1 != 0 {
			high := a[i].mulWord(b[j].w1)
			sum = sum.add(int256{0, high.w0, high.w1, high.w2})
		}
	}
	return sum
}
