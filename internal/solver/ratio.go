package solver

import (
	"math/big"
	"slices"

	"github.com/gnitro/gnitro/internal/solver/lattice"
)

// ratioHints split a scalar for an emulated multiplication on a curve with an endomorphism. They
// are one function under four names, and gnark's takes as long as half a million constraints.
var ratioHints = []string{
	std + "algebra/emulated/sw_emulated.rationalReconstructExt",
	std + "algebra/emulated/sw_bn254.rationalReconstructExtG2",
	std + "algebra/emulated/sw_bls12381.rationalReconstructExtG2",
	std + "algebra/emulated/sw_bw6761.rationalReconstructExtG2",
}

// emulatedReader takes an emulated hint's inputs one by one. Once they do not fit the layout, ok stays false.
type emulatedReader[F comparable] struct {
	scratch *nativeScratch[F]
	inputs  []*F
	ok      bool
}

func (r *emulatedReader[F]) take(count int) (taken []*F) {
	if r.ok = r.ok && count <= len(r.inputs); r.ok {
		taken, r.inputs = r.inputs[:count], r.inputs[count:]
	}
	return taken
}

func (r *emulatedReader[F]) size() (size int) {
	for _, x := range r.take(1) {
		size, r.ok = r.scratch.size(x)
	}
	return size
}

// integer joins limbs, which may overflow their width.
func (r *emulatedReader[F]) integer(limbs, width int) *big.Int {
	sum, limb := new(big.Int), new(big.Int)
	for _, x := range slices.Backward(r.take(limbs)) {
		sum.Add(sum.Lsh(sum, uint(width)), r.scratch.field.BigInt(x, limb))
	}
	return sum
}

// ratio reads the numbers of native and of emulated inputs and outputs, the number and width of
// limbs, the modulus, and then a scalar and λ, each after its number of limbs. It writes the signs of
// a short vector for minus the scalar, and then the limbs of its magnitudes.
func ratio[F comparable](m *machine[F], inputs []*F, outputs []F) bool {
	r := emulatedReader[F]{&m.hints.native, inputs, true}
	for _, want := range []int{0, 4, 2, 4, 0, 0} {
		if r.size() != want {
			return false
		}
	}
	limbs, width := r.size(), r.size()
	if width >= m.Field.Modulus.BitLen() || len(outputs) != 4+4*limbs {
		return false
	}
	modulus := r.integer(limbs, width)
	scalar := r.integer(r.size(), width)
	lambda := r.integer(r.size(), width)
	if !r.ok || len(r.inputs) > 0 || modulus.BitLen() < 2 || modulus.BitLen() > limbs*width {
		return false
	}

	vector, limb := lattice.Ratio(scalar.Neg(scalar), lambda, modulus), new(big.Int)
	radix := new(big.Int).Lsh(big.NewInt(1), uint(width))
	for i := range vector {
		entry := &vector[i]
		m.hints.native.set(&outputs[i], uint64(max(-entry.Sign(), 0)))
		entry.Abs(entry)
		for j := range limbs {
			entry.QuoRem(entry, radix, limb)
			m.Field.SetBigInt(&outputs[4+i*limbs+j], limb)
		}
		if entry.Sign() != 0 {
			return false
		}
	}
	return true
}
