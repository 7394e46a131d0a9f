package ops

import "fmt"

// Rows is a batch of polynomials within a vector: one of Size elements starts every Stride elements.
type Rows[F comparable] struct {
	Vector              Vector[F]
	Count, Size, Stride int
}

// OneRow is all of v.
func OneRow[F comparable](v Vector[F]) Rows[F] { return Rows[F]{v, 1, v.Len(), v.Len()} }

// Heads returns the first n elements of each row.
func (r Rows[F]) Heads(n int) Rows[F] { return Rows[F]{r.Vector, r.Count, n, r.Stride} }

// Row returns the i-th row.
func (r Rows[F]) Row(i int) Vector[F] { return r.Vector.Slice(i*r.Stride, i*r.Stride+r.Size) }

// Check fails unless there are count rows of size elements, a power of two, within their vector.
func (r Rows[F]) Check(count, size int) error {
	if r.Count != count || r.Size != size || count < 1 || r.Stride < size {
		return fmt.Errorf("expected %d rows of %d elements, found %d of %d", count, size, r.Count, r.Size)
	}
	if _, err := Log2(size); err != nil {
		return err
	}
	return HasAtLeast(r.Vector, (count-1)*r.Stride+size)
}

// Order is the order of a row's elements.
type Order bool

// In BitReversed order, element i lies at the index that has i's bits in reverse.
const (
	Natural     Order = false
	BitReversed Order = true
)

// Transform goes from a polynomial's coefficients to its values at Shift·ωⁱ, or back if Inverse.
type Transform[F comparable] struct {
	Inverse bool
	// In is the order of the input. The output has the other, so that nothing is permuted.
	In Order
	// Shift is 1 for the roots themselves, and never 0.
	Shift F
}

// Domain transforms rows of its size in place.
type Domain[F comparable] interface {
	Transform(rows Rows[F], t Transform[F]) error
	// MoveToCoset turns values at ωⁱ into values at shift·ωⁱ, both in natural order.
	MoveToCoset(rows Rows[F], shift F) error
	// Extend evaluates each row of coefficients, in natural order and no longer than the domain, at
	// shift·ωⁱ, and writes the values to rows in bit-reversed order. The coefficients may be rows.Heads.
	Extend(rows, coefficients Rows[F], shift F) error
}

// CheckExtend checks the arguments of Extend on a domain of n points.
func CheckExtend[F comparable](n int, rows, coefficients Rows[F]) error {
	if err := rows.Check(rows.Count, n); err != nil {
		return err
	}
	return coefficients.Check(rows.Count, min(coefficients.Size, n))
}

// CheckCopy checks the arguments of Copy.
func CheckCopy[F comparable](to, from Rows[F]) error {
	if err := to.Check(to.Count, to.Size); err != nil {
		return err
	}
	return from.Check(to.Count, to.Size)
}
