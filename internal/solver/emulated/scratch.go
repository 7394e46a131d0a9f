package emulated

import "math/big"

// Scratch is the memory that hints work in. It serves one call at a time, and once it has grown to
// the size of the largest call, nothing more is allocated.
type Scratch struct {
	native natural
	in     reader
	out    writer

	words       arena[uint64]
	signed      arena[int64]
	limbs       arena[int256]
	polynomials arena[polynomial]
	naturals    arena[natural]
}

// NewScratch returns a Scratch for circuits over the field of that modulus.
func NewScratch(nativeModulus *big.Int) *Scratch {
	return &Scratch{native: fromBig(nativeModulus)}
}

// Wipe clears all that depends on the inputs of earlier calls.
func (s *Scratch) Wipe() {
	s.in, s.out = reader{}, writer{}
	s.words.wipe()
	s.signed.wipe()
	s.limbs.wipe()
	s.polynomials.wipe()
	s.naturals.wipe()
}

// begin starts a call, and frees all that the last one took from the arenas.
func (s *Scratch) begin(in, out Integers) bool {
	if len(s.native) < int256Words || min(in.Width, out.Width) < len(s.native) {
		return false
	}
	s.in = reader{rest: in.Limbs, width: in.Width}
	s.out = writer{rest: out.Limbs, width: out.Width, native: s.native}
	s.words.used, s.signed.used, s.limbs.used, s.polynomials.used, s.naturals.used = 0, 0, 0, 0, 0
	return true
}

// arena hands out slices that stay valid until used is set back.
type arena[T any] struct {
	buffer []T
	used   int
	// outgrown has the earlier buffers, for wipe to clear. Together they are smaller than the current one.
	outgrown [][]T
}

// take returns n zeros.
func (a *arena[T]) take(n int) []T {
	end := a.used + n
	if end > len(a.buffer) {
		a.outgrown = append(a.outgrown, a.buffer)
		a.buffer = make([]T, 2*end)
	}
	taken := a.buffer[a.used:end:end]
	a.used = end
	clear(taken)
	return taken
}

func (a *arena[T]) wipe() {
	for _, buffer := range a.outgrown {
		clear(buffer)
	}
	a.outgrown = nil
	clear(a.buffer)
}
