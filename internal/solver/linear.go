package solver

import (
	"math/big"
	"math/bits"
	"unsafe"
)

// This file has opLinear. Its pairs are a coefficient, which is small or a reference, and a value.

// smallCoefficient decodes one that is no reference.
func smallCoefficient(k uint32) int64 { return int64(k) - smallLimit }

// maxLazyTerms keeps the fifth limb of an unreduced sum within the 47 bits that its reduction reads.
const maxLazyTerms = 1 << (47 - smallBits)

func (m *machine[F]) sum(z *F, pairs []uint32) {
	if unsafe.Sizeof(*z) == unsafe.Sizeof(fourLimbs{}) && len(pairs)/2 < maxLazyTerms {
		m.sumLazily((*fourLimbs)(unsafe.Pointer(z)), pairs)
		return
	}
	f := m.Field
	for *z = *m.zero(); len(pairs) >= 2; pairs = pairs[2:] {
		switch k, value := pairs[0], m.at(pairs[1]); k {
		case plusOne:
			f.Add(z, z, value)
		case plusOne + 1:
			f.Add(z, f.Add(z, z, value), value)
		case minusOne:
			f.Sub(z, z, value)
		default:
			f.Add(z, z, f.Mul(&m.term, m.coefficient(k), value))
		}
	}
}

// coefficient returns an element that stays valid until the next conversion.
func (m *machine[F]) coefficient(k uint32) *F {
	if k > 2*smallLimit {
		return m.at(k)
	}
	m.convert.widen(&m.integer, smallCoefficient(k))
	return &m.integer
}

// fourLimbs is an element of any scalar field but BW6-761's. Those moduli have 253 to 255 bits.
type fourLimbs [4]uint64

// reciprocalOf returns 2^304 over the modulus.
func reciprocalOf(modulus *big.Int) uint64 {
	x := new(big.Int).Lsh(big.NewInt(1), 304)
	return x.Div(x, modulus).Uint64()
}

// sumLazily adds up the terms as an integer of five limbs, and reduces that once. A small coefficient takes
// four multiplications of words, where a product of elements takes 32.
func (m *machine[F]) sumLazily(z *fourLimbs, pairs []uint32) {
	p := (*fourLimbs)(unsafe.Pointer(&m.convert.modulus))
	var s0, s1, s2, s3, s4, carry uint64
	for i := 0; i < len(pairs)-1; i += 2 {
		k, value := pairs[i], m.at(pairs[i+1])
		if k > 2*smallLimit {
			k, value = plusOne, m.Field.Mul(&m.term, m.at(k), value)
		}
		x := (*fourLimbs)(unsafe.Pointer(value))
		x0, x1, x2, x3, factor := x[0], x[1], x[2], x[3], smallCoefficient(k)
		if factor < 0 {
			x0, carry = bits.Sub64(p[0], x0, 0)
			x1, carry = bits.Sub64(p[1], x1, carry)
			x2, carry = bits.Sub64(p[2], x2, carry)
			x3, _ = bits.Sub64(p[3], x3, carry)
			factor = -factor
		}
		if factor != 1 {
			var h0, h1, h2, h3 uint64
			h0, x0 = bits.Mul64(x0, uint64(factor))
			h1, x1 = bits.Mul64(x1, uint64(factor))
			h2, x2 = bits.Mul64(x2, uint64(factor))
			h3, x3 = bits.Mul64(x3, uint64(factor))
			s1, carry = bits.Add64(s1, h0, 0)
			s2, carry = bits.Add64(s2, h1, carry)
			s3, carry = bits.Add64(s3, h2, carry)
			s4, _ = bits.Add64(s4, h3, carry)
		}
		s0, carry = bits.Add64(s0, x0, 0)
		s1, carry = bits.Add64(s1, x1, carry)
		s2, carry = bits.Add64(s2, x2, carry)
		s3, carry = bits.Add64(s3, x3, carry)
		s4, _ = bits.Add64(s4, 0, carry)
	}

	// Barrett's estimate from the sum's bits above the 240th is the quotient, or one less. So what remains is
	// below twice the modulus, and fits four limbs.
	quotient, _ := bits.Mul64(s4<<16|s3>>48, m.convert.reciprocal)
	h0, l0 := bits.Mul64(p[0], quotient)
	h1, l1 := bits.Mul64(p[1], quotient)
	h2, l2 := bits.Mul64(p[2], quotient)
	l1, carry = bits.Add64(l1, h0, 0)
	l2, carry = bits.Add64(l2, h1, carry)
	l3, _ := bits.Add64(p[3]*quotient, h2, carry)
	s0, carry = bits.Sub64(s0, l0, 0)
	s1, carry = bits.Sub64(s1, l1, carry)
	s2, carry = bits.Sub64(s2, l2, carry)
	s3, _ = bits.Sub64(s3, l3, carry)
	z[0], z[1], z[2], z[3] = s0, s1, s2, s3
	if s3 < p[3] {
		return
	}
	s0, carry = bits.Sub64(s0, p[0], 0)
	s1, carry = bits.Sub64(s1, p[1], carry)
	s2, carry = bits.Sub64(s2, p[2], carry)
	if s3, carry = bits.Sub64(s3, p[3], carry); carry == 0 {
		z[0], z[1], z[2], z[3] = s0, s1, s2, s3
	}
}
