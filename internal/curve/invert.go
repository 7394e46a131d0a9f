package curve

import "math/bits"

// InversionScratch is the number of elements of scratch that InvertAll needs for n.
func InversionScratch(n int) int { return 2 * (n + bits.Len(uint(n))) }

// InvertAll sets z[i] to scale/x[i] with one inversion. x is not empty, has no 0, and does not overlap z.
func (f *Field[F]) InvertAll(z, x, scratch []F, scale *F) {
	f.InvertAllBy(func(z, x, y *F) { f.Mul(z, x, f.Inverse(z, y)) }, z, x, scratch, scale)
}

// InvertAllBy is InvertAll with one call of divide, which sets z to x/y, in place of the inversion.
//
// It is Montgomery's trick as a tree, so that its three products an element are all between vectors: it
// multiplies one half by the other, inverts those products, and takes them apart again.
func (f *Field[F]) InvertAllBy(divide func(z, x, y *F), z, x, scratch []F, scale *F) {
	if len(x) == 1 {
		divide(&z[0], scale, &x[0])
		return
	}
	pairs := len(x) / 2
	upper := len(x) - pairs // An odd length leaves the middle element without a partner.
	products, inverses := scratch[:upper], scratch[upper:2*upper]
	products[upper-1] = x[upper-1]
	f.MulVectors(products[:pairs], x[:pairs], x[upper:])
	f.InvertAllBy(divide, inverses, products, scratch[2*upper:], scale)
	z[upper-1] = inverses[upper-1]
	f.MulVectors(z[:pairs], inverses[:pairs], x[upper:])
	f.MulVectors(z[upper:], inverses[:pairs], x[:pairs])
}
