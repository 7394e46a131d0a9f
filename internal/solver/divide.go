package solver

import (
	"math/bits"
	"slices"

	"github.com/gnitro/gnitro/internal/curve"
)

// divisions holds those of a phase until its end, in arrays that vector instructions can work on.
type divisions[F comparable] struct {
	wires                    []uint32
	numerators, denominators []F
	// subtrahends point at values of earlier phases.
	subtrahends []*F

	shifted, inverses, products []F
}

func (d *divisions[F]) reset() {
	d.wires, d.numerators, d.denominators, d.subtrahends = d.wires[:0], d.numerators[:0], d.denominators[:0], d.subtrahends[:0]
}

func (d *divisions[F]) wipe() {
	d.reset() // A task that ended abruptly leaves some.
	wipe(d.subtrahends)
	for _, values := range [][]F{d.numerators, d.denominators, d.shifted, d.inverses, d.products} {
		wipe(values)
	}
}

// push is append, but wipes the memory that it outgrows.
func push[F comparable](s []F, x *F) []F {
	if len(s) < cap(s) {
		return append(s, *x)
	}
	grown := append(slices.Clip(s), *x)
	clear(s)
	return grown
}

// divide arranges for the wire z to be a/b - c. As in gnark, z is 0 where b is, and the row's check decides.
func (m *machine[F]) divide(z uint32, a, b, c *F) {
	if *b == *m.zero() {
		a, b, c = m.zero(), &m.Field.One, m.zero()
	}
	d := &m.divisions
	d.wires, d.subtrahends = append(d.wires, z), append(d.subtrahends, c)
	d.numerators, d.denominators = push(d.numerators, a), push(d.denominators, b)
}

func (m *machine[F]) zero() *F { return &m.convert.high[0] }

// flush finishes the pending divisions with one inversion.
func (m *machine[F]) flush() {
	d, f := &m.divisions, m.Field
	if len(d.wires) == 0 {
		return
	}
	d.inverses = resize(d.inverses, len(d.wires))
	m.invertAll(d.inverses, d.denominators, &f.One)
	f.MulVectors(d.inverses, d.inverses, d.numerators)
	for i, z := range d.wires {
		f.Sub(&m.wires[z], &d.inverses[i], d.subtrahends[i])
	}
	d.reset()
}

// invertAll is Field.InvertAll with the machine's scratch.
func (m *machine[F]) invertAll(z, x []F, scale *F) {
	d := &m.divisions
	d.products = resize(d.products, curve.InversionScratch(len(x)))
	m.Field.InvertAllBy(m.divideNow, z, x, d.products, scale)
}

// divideNow sets z to x/y. Division steps take 0.7 of the time of gnark-crypto's inversion, which bounds a
// signature's solve. The Montgomery factors of x and y cancel, so the quotient's limbs are its integer.
func (m *machine[F]) divideNow(z, x, y *F) {
	m.emulatedScratch().DivideNative(curve.Limbs(z), curve.Limbs(x), curve.Limbs(y))
	m.Field.Mul(z, z, &m.convert.radix)
}

// invertShifted is opInverses, the bulk of a lookup argument. It returns the code after the operation.
//
// A denominator is found by adding a word to the lowest limb of the integer c. Those limbs are the
// Montgomery form of the denominator over R, which one factor of 1/R in the shared inversion corrects.
func (m *machine[F]) invertShifted(out wireRange, c *F, code []uint32) []uint32 {
	z, _ := m.outputs(out)
	d, f := &m.divisions, m.Field
	d.shifted = resize(d.shifted, len(z)+1)
	base, shifted := &d.shifted[0], d.shifted[1:]
	limbs := f.Integer(base, c)
	// With such a top limb, any lowest limb gives an integer that is above 0 and below the modulus.
	top := limbs[len(limbs)-1]
	isInterior := top > 0 && top < curve.Limbs(&m.convert.modulus)[len(limbs)-1]
	for i := range shifted {
		pairs := code[1 : 1+2*code[0]]
		code = code[1+len(pairs):]
		total, exact := m.sumWords(pairs)
		low, carry := bits.Add64(limbs[0], uint64(total), 0)
		if exact && isInterior && carry == uint64(total)>>63 {
			shifted[i] = *base
			curve.Limbs(&shifted[i])[0] = low
			continue
		}
		m.sumMixed(&shifted[i], pairs)
		m.divide(out.first+uint32(i), &f.One, f.Add(&shifted[i], &shifted[i], c), m.zero())
		shifted[i] = f.One // The division overwrites this one's result.
	}
	*base = *m.zero()
	limbs[0] = 1 // That is 1/R in Montgomery form.
	m.invertAll(z, shifted, base)
	return code
}
