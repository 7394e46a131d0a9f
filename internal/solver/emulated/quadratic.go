package emulated

import (
	bls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381/fp"
	bn254 "github.com/consensys/gnark-crypto/ecc/bn254/fp"
)

// The base fields whose quadratic extension, by a root of -1, is that of G2.
var (
	bn254Base    = fromBig(bn254.Modulus())
	bls12381Base = fromBig(bls12381.Modulus())
)

// quadraticDivision makes divE2Hint, which takes the two coordinates of a numerator and then those of a
// denominator, or with two inputs inverseE2Hint. gnark's ignore the modulus in the call, and use base.
func quadraticDivision(base natural, inputs int) func(*Scratch) bool {
	return func(s *Scratch) bool {
		f, in, ok := s.takeElements(inputs, 0, 2)
		if !ok || f.modulus.compare(base) != 0 {
			return false
		}
		a0, a1, b0, b1 := one, natural(nil), in[inputs-2], in[inputs-1]
		if inputs > 2 {
			a0, a1 = in[0], in[1]
		}
		// a/b is a times b's conjugate over b's norm. gnark takes the inverse of 0 to be 0.
		scale, ok := f.divOr(one, f.add(f.mul(b0, b0), f.mul(b1, b1)), nil)
		b0, b1 = f.mul(b0, scale), f.mul(b1, scale)
		f.put(f.add(f.mul(a0, b0), f.mul(a1, b1)))
		f.put(f.sub(f.mul(a1, b0), f.mul(a0, b1)))
		return ok
	}
}
