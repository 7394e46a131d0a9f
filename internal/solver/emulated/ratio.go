package emulated

import "github.com/gnitro/gnitro/internal/solver/lattice"

// maxOrderBits bounds the time of a lattice reduction, which cannot be cancelled. gnark's largest curve has 521 bits.
const maxOrderBits = 1024

// ratio is rationalReconstructExt, which splits a scalar for a curve with an endomorphism. It takes the scalar
// and the eigenvalue λ, and gives the four signs and then the magnitudes of a short vector for minus the scalar.
func ratio(s *Scratch) bool {
	const entries = len(lattice.Vector{})
	f, in, ok := s.takeElements(2, entries, entries)
	if !ok || f.modulus.bitLen() > maxOrderBits {
		return false
	}
	vector := lattice.Ratio(f.sub(nil, in[0]).big(), in[1].big(), f.modulus.big())
	for i := range vector {
		s.out.bit(vector[i].Sign() < 0)
	}
	for i := range vector {
		f.put(fromBig(&vector[i]))
	}
	return true
}
