package oldhints

import (
	"math/big"
	"slices"
)

// maxWidth bounds a limb's width in bits. gnark keeps a product of two limbs within the native field.
const maxWidth = 512

// polynomial is an emulated element's limbs, lowest first. They may be negative, or exceed their width.
type polynomial []*big.Int

func (p polynomial) value(width int) *big.Int {
	x := new(big.Int)
	for _, limb := range slices.Backward(p) {
		x.Add(x.Lsh(x, uint(width)), limb)
	}
	return x
}

// plusProduct returns p + a·b, and changes p's limbs.
func (p polynomial) plusProduct(a, b polynomial) polynomial {
	for i := range a {
		for j := range b {
			if i+j == len(p) {
				p = append(p, new(big.Int))
			}
			p[i+j].Add(p[i+j], mul(a[i], b[j]))
		}
	}
	return p
}

// setLimbs writes the magnitude of x, and reports whether that fits.
func (p polynomial) setLimbs(x *big.Int, width int) bool {
	rest, radix := new(big.Int).Abs(x), new(big.Int).Lsh(big.NewInt(1), uint(width))
	for _, limb := range p {
		rest.QuoRem(rest, radix, limb)
	}
	return rest.Sign() == 0
}

// reader takes a list in parts. Once it has failed, the parts are empty.
type reader struct {
	rest   []*big.Int
	failed bool
}

func (r *reader) take(count int) (part polynomial) {
	if r.failed = r.failed || count > len(r.rest); !r.failed {
		part, r.rest = r.rest[:count], r.rest[count:]
	}
	return part
}

// size takes a number of at most limit.
func (r *reader) size(limit int) int {
	if x := r.take(1); !r.failed && x[0].IsUint64() && x[0].Uint64() <= uint64(limit) {
		return int(x[0].Uint64())
	}
	r.failed = true
	return 0
}

func (r *reader) finished() bool { return !r.failed && len(r.rest) == 0 }
