// Package ops is the contract between Groth16 and its back ends. Operations work on vectors and
// base sets that stay on their device, and return when they are done: to overlap operations, call
// them from several goroutines. A vector that one of them writes is not for others to use meanwhile.
package ops

import (
	"context"

	"github.com/gnitro/gnitro/internal/sparse"
)

// Vector is an array of field elements on a device.
type Vector[F comparable] interface {
	Len() int
	// Upload and Download copy the whole vector.
	Upload(values []F) error
	Download(values []F) error
}

// Field is arithmetic on vectors. The vectors of one call have one length, and may be the same.
type Field[F comparable] interface {
	// NewVector returns n zeros.
	NewVector(n int) (Vector[F], error)
	// NewUploadBuffer returns host memory for n elements of any value, from which Upload is fastest.
	// It must not be used after the session is closed.
	NewUploadBuffer(n int) ([]F, error)
	// NewMatrix loads m, which must stay unchanged.
	NewMatrix(m *sparse.Matrix[F]) (Matrix[F], error)
	// NewDomain prepares transforms on the n-th roots of unity.
	NewDomain(n int) (Domain[F], error)

	// Mul sets z to a∘b.
	Mul(z, a, b Vector[F]) error
	// Combine sets z to x·a + y·b.
	Combine(z Vector[F], x *F, a Vector[F], y *F, b Vector[F]) error
	// Powers fills z, of power-of-two length, with scale·xⁱ in bit-reversed order.
	Powers(z Vector[F], scale, x *F) error
	// CheckProduct returns the first index where a∘b differs from c, or -1.
	CheckProduct(a, b, c Vector[F]) (int, error)
}

// Matrix is a sparse matrix on a device.
type Matrix[F comparable] interface {
	// Apply sets z to M·v, followed by zeros. Elements of v beyond the last column are ignored.
	Apply(z, v Vector[F]) error
}

// Points says where a polynomial's values are taken.
type Points bool

// The two sets of points of a Domain.
const (
	OnRoots Points = false // At ωⁱ.
	OnCoset Points = true  // At g·ωⁱ, where g is the field's Shift.
)

// Domain transforms vectors in place. Values are in natural order and coefficients in bit-reversed
// order, which is also that of a key's Z points, so a proof permutes nothing.
type Domain[F comparable] interface {
	Evaluate(v Vector[F], on Points) error
	Interpolate(v Vector[F], on Points) error
	// Extend turns values on the roots into values on the coset.
	Extend(v Vector[F]) error
}

// Selection lists the elements of a vector that an operation reads. Nil reads a prefix, in order.
type Selection []uint32

// Priority orders MSMs that compete for a device.
type Priority bool

// An Urgent MSM is one that the solver waits for.
const (
	Normal Priority = false
	Urgent Priority = true
)

// Group is arithmetic on arrays of points.
type Group[F, P comparable] interface {
	// NewBases loads points, of which the i-th takes the i-th selected scalar. Points and
	// selection must stay unchanged.
	NewBases(points []P, scalars Selection, priority Priority) (Bases[F, P], error)
	// Multiples sets products[i] to the generator times the i-th selected scalar.
	Multiples(products []P, v Vector[F], scalars Selection) error
}

// Bases is a fixed set of points on a device.
type Bases[F, P comparable] interface {
	MSM(scalars Vector[F]) (P, error)
	// Precompute speeds up later MSMs with tables, and MSMs may run meanwhile. It never holds more
	// than budget bytes beyond the set's own, and returns how many it keeps. Calls must not overlap.
	Precompute(ctx context.Context, budget int) (int, error)
}
