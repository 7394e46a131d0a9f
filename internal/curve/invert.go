package curve

import "math/bits"

// InversionScratch is the number of elements of scratch that InvertAll needs for n.
func InversionScratch(n int) int { return 2 * (n + bits.Len(uint(n))) }

// InvertAll sets z[i] to scale/x[i] with one inversion. x is not empty, has no 0, and does not overlap z.
//
// It is Montgomery's trick as a tree, so that its three products an element are all between vectors: it
// multiplies one half by the other, inverts those products, and takes them apart again.
func (f *Field[F]) InvertAll(z, x, scratch []F, scale *F) {
	if len(x) == 1 {
		f.Mul(&z[0], f.Inverse(&z[0], &x[0]), scale)
		return
	}
	pairs := len(x) / 2
	upper := len(x) - pairs // An odd length leaves the middle element without a partner.
	products, inverses := scratch[:upper], scratch[upper:2*upper]
	products[upper-1] = x[upper-1]
	f.MulVectors(products[:pairs], x[:pairs], x[upper:])
	f.InvertAll(inverses, products, scratch[2*upper:], scale)
	z[upper-1] = inverses[upper-1]
	f.MulVectors(z[:pairs], inverses[:pairs], x[upper:])
	f.MulVectors(z[upper:], inverses[:pairs], x[:pairs])
}
