package emulated

import "math/bits"

// writer fills a hint's zeroed outputs in order. It has failed once there are too few, or once a value
// is not known to be below the native modulus.
type writer struct {
	rest   []uint64
	width  int
	native natural
	failed bool
}

func (w *writer) finished() bool { return !w.failed && len(w.rest) == 0 }

// has reports whether exactly count outputs are left.
func (w *writer) has(count int) bool { return len(w.rest) == count*w.width }

// next returns the words of the next output, or nil if there is none.
func (w *writer) next() (words []uint64) {
	if len(w.rest) < w.width {
		w.failed = true
		return nil
	}
	words, w.rest = w.rest[:w.width], w.rest[w.width:]
	return words
}

func (w *writer) natural(x natural) {
	if x.compare(w.native) >= 0 {
		w.failed = true
	}
	copy(w.next(), x)
}

func (w *writer) bit(isSet bool) {
	if words := w.next(); isSet && words != nil {
		words[0] = 1
	}
}

// signed writes x modulo the native modulus.
func (w *writer) signed(x int256) {
	words, sign := w.next(), x.signWord()
	// The top word of |x|, or of |x| - 1, below that of the modulus leaves both x and modulus + x in range.
	if words == nil || len(w.native) == int256Words && x.w3^sign >= w.native[int256Words-1] {
		w.failed = true
		return
	}
	// The mask saves a branch on the sign, which no processor could predict.
	native := w.native
	w0, carry := bits.Add64(x.w0, native[0]&sign, 0)
	w1, carry := bits.Add64(x.w1, native[1]&sign, carry)
	w2, carry := bits.Add64(x.w2, native[2]&sign, carry)
	w3, carry := bits.Add64(x.w3, native[3]&sign, carry)
	words[0], words[1], words[2], words[3] = w0, w1, w2, w3
	for i := int256Words; i < len(native); i++ {
		words[i], carry = bits.Add64(sign, native[i]&sign, carry)
	}
}

// putInteger writes x in count limbs, and returns them without the zeros at the top. With a modulus that is
// a variable, gnark makes room for a quotient as long as the dividend.
func (s *Scratch) putInteger(x natural, count, width int) polynomial {
	p, fits := s.split(x, count, width)
	if !fits {
		s.out.failed = true
		return p
	}
	for i := range p.limbs {
		// A native modulus has more than three words, so these two are below it.
		if words := s.out.next(); words != nil {
			words[0], words[1] = p.limbs[i].w0, p.limbs[i].w1
		}
	}
	for len(p.limbs) > 0 && p.limbs[len(p.limbs)-1] == (int256{}) {
		p.limbs = p.limbs[:len(p.limbs)-1]
	}
	return p
}
