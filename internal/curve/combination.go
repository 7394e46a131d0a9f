package curve

import (
	"math/big"
	"math/bits"
	"slices"

	"github.com/consensys/gnark-crypto/ecc"
)

// endomorphism is the map (x, y) → (β·x, y), which multiplies the points of the subgroup by a cube root of unity λ.
// Gallant, Lambert and Vanstone's method writes k as k₁ + λ·k₂ with parts of half the length, and so halves the doublings.
type endomorphism[F comparable] struct {
	lambda F
	beta   []byte // As a coordinate has it in memory.
	// k₂ is the sum of ⌊k·quotients[i] / 2^(bits of an F)⌋ · steps[i]. The quotients are plain integers.
	quotients, steps [2]F
}

func cubeRootOfUnity(modulus *big.Int) *big.Int {
	third := new(big.Int).Div(modulus, big.NewInt(3))
	for base := int64(2); ; base++ {
		if root := new(big.Int).Exp(big.NewInt(base), third, modulus); root.BitLen() > 1 {
			return root
		}
	}
}

// newEndomorphism takes a function that applies the map, with a given β, to the generator.
func newEndomorphism[F, P comparable](g *Group[F, P], f *Field[F], mapGenerator func(beta []byte) P) *endomorphism[F] {
	e, beta := new(endomorphism[F]), cubeRootOfUnity(g.Base.Modulus)
	e.beta = beta.Mod(beta.Lsh(beta, uint(8*g.Base.Bytes())), g.Base.Modulus).FillBytes(make([]byte, g.Base.Bytes()))
	slices.Reverse(e.beta)
	if f.SetBigInt(&e.lambda, cubeRootOfUnity(f.Modulus)); g.Mul(g.Generator, e.lambda) != mapGenerator(e.beta) {
		f.Mul(&e.lambda, &e.lambda, &e.lambda) // It is the other root.
	}

	// With a short basis u, v of the pairs whose k₁ + λ·k₂ is 0, (k, 0) is k·v₂/det times u, less k·u₂/det times v.
	var basis ecc.Lattice
	ecc.PrecomputeLattice(f.Modulus, f.BigInt(&e.lambda, new(big.Int)), &basis)
	u2, v2 := &basis.V1[1], &basis.V2[1]
	for i, pair := range [2][2]*big.Int{{v2, u2}, {new(big.Int).Neg(u2), v2}} {
		quotient := new(big.Int).Lsh(pair[0], uint(8*SizeOf[F]()))
		quotient.Quo(quotient, &basis.Det)
		f.SetBigInt(&e.steps[i], new(big.Int).Mul(pair[1], big.NewInt(int64(-quotient.Sign()))))
		f.Integer(&e.quotients[i], f.SetBigInt(new(F), quotient.Abs(quotient)))
	}
	return e
}

// split sets parts[0] and parts[1] to k₁ and k₂, as plain integers modulo r. It overwrites parts[2].
func (e *endomorphism[F]) split(f *Field[F], parts *[3]F, k *F) {
	clear(parts[:])
	k1, k2, term := &parts[0], &parts[1], &parts[2]
	if f.Integer(k1, k); f.SignedLength(term, k) <= f.Modulus.BitLen()/2 {
		return
	}
	// The Montgomery product of a plain integer and an element is a plain integer.
	for i := range e.steps {
		highProduct(Limbs(term), Limbs(k1), Limbs(&e.quotients[i]))
		f.Add(k2, k2, f.Mul(term, term, &e.steps[i]))
	}
	f.Sub(k1, k1, f.Mul(term, k2, &e.lambda))
}

// highProduct sets z to the upper half of x·y. All have one length.
func highProduct(z, x, y []uint64) {
	clear(z)
	for _, factor := range y {
		var carry uint64
		for i := range x {
			high, low := bits.Mul64(x[i], factor)
			low, first := bits.Add64(low, z[i], 0)
			low, second := bits.Add64(low, carry, 0)
			if carry = high + first + second; i > 0 {
				z[i-1] = low
			}
		}
		z[len(z)-1] = carry
	}
}

// nonAdjacentForm returns an integer's digits, lowest first. Each is 0 or odd, and below 2^(width-1) in size.
func nonAdjacentForm(limbs []uint64, width int) []int8 {
	digits := make([]int8, bitLength(limbs)+1)
	for bit, carry := 0, 0; bit < len(digits); {
		if int(Window(limbs, bit, 1)) == carry {
			bit++
			continue
		}
		digit := int(Window(limbs, bit, width)) + carry
		carry = digit >> (width - 1)
		digits[bit] = int8(digit - carry<<width)
		bit += width
	}
	return digits
}

// digitWidth gives the fewest additions for an integer of so many bits, those of its table included.
func digitWidth(length int) int { return min(max(bits.Len(uint(length))-2, 2), 5) }

// multiples is one summand of a combination: its digits, and 1, 3, 5 and so on times its point.
type multiples[J comparable] struct {
	digits []int8
	odd    []J
}

// newMultiples takes a plain integer modulo r, and uses its negation where that is shorter. It overwrites k and scratch.
func newMultiples[F, P, J comparable, PJ jacobian[P, J]](f *Field[F], point J, k, scratch *F) multiples[J] {
	isNegated := bitLength(Limbs(f.Neg(scratch, k))) < bitLength(Limbs(k))
	if isNegated {
		*k = *scratch
	}
	width := digitWidth(bitLength(Limbs(k)))
	m := multiples[J]{nonAdjacentForm(Limbs(k), width), make([]J, 1<<(width-2))}
	if isNegated { // The digits take the sign, so that the table, which is not wiped, says nothing of k.
		for i := range m.digits {
			m.digits[i] = -m.digits[i]
		}
	}
	if m.odd[0] = point; width > 2 {
		PJ(&point).DoubleAssign()
	}
	for i := 1; i < len(m.odd); i++ {
		m.odd[i] = m.odd[i-1]
		PJ(&m.odd[i]).AddAssign(&point)
	}
	return m
}

// withZ returns the Jacobian point (x, y, z). A cube root of unity as z stands for (z·x, y), which is the endomorphism.
func withZ[J, P comparable](p P, z []byte) J {
	point := make([]J, 1)
	copy(Bytes(point)[copy(Bytes(point), Bytes([]P{p})):], z)
	return point[0]
}

// combine is Straus's method: all the terms share one chain of doublings.
func combine[F, P, J comparable, PJ jacobian[P, J]](f *Field[F], e *endomorphism[F], points []P, scalars []F) *J {
	var parts [3]F
	defer clear(parts[:])
	var summands []multiples[J]
	sum, length := new(J), 0
	for i := range points {
		if points[i] == *new(P) {
			continue
		}
		e.split(f, &parts, &scalars[i])
		for part, point := range [2]J{*PJ(new(J)).FromAffine(&points[i]), withZ[J](points[i], e.beta)} {
			if bitLength(Limbs(&parts[part])) > 0 {
				m := newMultiples[F, P, J, PJ](f, point, &parts[part], &parts[2])
				summands, length = append(summands, m), max(length, len(m.digits))
			}
		}
	}
	for bit := length - 1; bit >= 0; bit-- {
		PJ(sum).DoubleAssign()
		for _, m := range summands {
			if bit >= len(m.digits) {
				continue
			}
			if digit := m.digits[bit]; digit > 0 {
				PJ(sum).AddAssign(&m.odd[digit/2])
			} else if digit < 0 {
				PJ(sum).SubAssign(&m.odd[-digit/2])
			}
			m.digits[bit] = 0
		}
	}
	return sum
}

// MulSecret is k·p for p in the subgroup. Unlike Mul, it leaves nothing of k on the heap.
func (g *Group[F, P]) MulSecret(p P, k *F) P {
	scalar := []F{*k}
	defer clear(scalar)
	return g.Combination([]P{p}, scalar)
}
