package ops

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/gnitro/gnitro/internal/curve"
)

// HaveLength fails unless every vector has n elements.
func HaveLength[F comparable](n int, vectors ...Vector[F]) error {
	for _, v := range vectors {
		if v.Len() != n {
			return fmt.Errorf("expected a vector of %d elements, found %d", n, v.Len())
		}
	}
	return nil
}

// HasAtLeast fails unless v has at least n elements.
func HasAtLeast[F comparable](v Vector[F], n int) error {
	if v.Len() < n {
		return fmt.Errorf("expected a vector of at least %d elements, found %d", n, v.Len())
	}
	return nil
}

// Log2 returns the logarithm of a power of two.
func Log2(n int) (int, error) {
	if n <= 0 || n&(n-1) != 0 {
		return 0, fmt.Errorf("expected a size that is a power of two, found %d", n)
	}
	return bits.TrailingZeros(uint(n)), nil
}

// DomainRoot returns log2 of n and the generator of the domain of n points, where the field has one.
func DomainRoot[F comparable](f *curve.Field[F], n int) (logSize int, root F, err error) {
	if logSize, err = Log2(n); err != nil {
		return 0, root, err
	}
	if logSize > f.TwoAdicity() {
		return 0, root, fmt.Errorf("a size of 2^%d is beyond the two-adicity of %s, which is %d", logSize, f.Name, f.TwoAdicity())
	}
	root, err = f.Root(uint64(n))
	return logSize, root, err
}

// MinLength checks that s selects n elements, and returns the least length of a vector that has them.
func (s Selection) MinLength(n int) (int, error) {
	switch {
	case s != nil && len(s) != n:
		return 0, fmt.Errorf("expected a selection of %d scalars, found %d", n, len(s))
	case len(s) == 0:
		return n, nil
	}
	return int(slices.Max(s)) + 1, nil
}

// At returns the index of the i-th selected element.
func (s Selection) At(i int) int {
	if s == nil {
		return i
	}
	return int(s[i])
}

// maxDecoded bounds the points of a Decode, since a card reports a fault as 4·index + kind in 32 bits.
const maxDecoded = 1 << 30

// CheckDecode checks the arguments of Decode, and returns the size and number of the encoded points.
func CheckDecode[P comparable](points []P, encoded []byte, e curve.Encoding) (size, count int, err error) {
	if size = curve.SizeOf[P](); e == curve.Compressed {
		size /= 2
	}
	if count = len(encoded) / size; count*size != len(encoded) || count >= maxDecoded || points != nil && len(points) != count {
		return 0, 0, fmt.Errorf("expected %d %s points, found %d bytes", len(points), e, len(encoded))
	}
	return size, count, nil
}

// CheckMultiples checks the arguments of Multiples.
func CheckMultiples[F comparable](products int, v Vector[F], scalars Selection) error {
	minLength, err := scalars.MinLength(products)
	if err != nil {
		return err
	}
	return HasAtLeast(v, minLength)
}

// CheckApply checks the arguments of Apply, for a matrix of the given size.
func CheckApply[F comparable](rows, columns int, z, v Vector[F], batch int) error {
	if err := CheckBatch(z, batch, rows); err != nil {
		return err
	}
	return CheckBatch(v, batch, columns)
}
