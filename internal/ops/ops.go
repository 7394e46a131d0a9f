// Package ops is the contract between Groth16 and its back ends. Operations work on vectors and
// base sets that stay on their device, and return when they are done: to overlap operations, call
// them from several goroutines. A vector that one of them writes is not for others to use meanwhile.
// For a batch, a vector consists of one part for each member, all of one length.
// A cancelled context stops an operation between chunks, if it has any.
package ops

import (
	"context"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops/sparse"
)

// Vector is an array of field elements on a device.
type Vector[F comparable] interface {
	Len() int
	// Upload fills the whole vector with the parts, one after another.
	Upload(parts ...[]F) error
	// Download copies the whole vector.
	Download(values []F) error
	// Clear sets every element to zero.
	Clear() error
	// Slice returns the elements [begin, end), which must exist, in the same memory.
	Slice(begin, end int) Vector[F]
	// Free wipes and releases, ahead of its session, a vector that NewVector returned.
	Free() error
}

// Field is arithmetic on vectors. The vectors of one call have one length, and may be the same.
type Field[F comparable] interface {
	// NewVector returns n zeros.
	NewVector(n int) (Vector[F], error)
	// NewUploadBuffer returns host memory for n elements of any value, from which Upload is fastest.
	// It is pinned for every card, or pageable where pinning fails. It must not be used after the
	// session is closed.
	NewUploadBuffer(n int) ([]F, error)
	// NewMatrix loads m, which must stay unchanged.
	NewMatrix(m *sparse.Matrix[F], placement Placement) (Matrix[F], error)
	// NewDefinitions loads batches, which must stay unchanged, over a curve's scalars. The matrices are A, B
	// and C, and none is streamed.
	NewDefinitions(matrices [3]Matrix[F], batches []sparse.Batch) (Definitions[F], error)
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
	// Degree returns the last index that holds anything but zero, or -1.
	Degree(v Vector[F]) (int, error)

	// Copy takes rows of one count and size that do not overlap.
	Copy(to, from Rows[F]) error
	// BitReverse moves each element of each row to the index with the same bits in reverse.
	BitReverse(rows Rows[F]) error
}

// Matrix is a sparse matrix on a device.
type Matrix[F comparable] interface {
	// Apply sets z to M·v, followed by zeros, for each member of a batch. Elements of v beyond the last column are ignored.
	Apply(ctx context.Context, z, v Vector[F], batch int) error
}

// Definitions is batches of rows on a device, each of which defines one wire.
type Definitions[F comparable] interface {
	// Solve writes those wires, one batch after another, whatever they held before.
	Solve(ctx context.Context, wires Vector[F]) error
}

// Selection lists the elements of a vector that an operation reads. Nil reads a prefix, in order.
type Selection []uint32

// Priority orders MSMs that compete for a device.
type Priority bool

const (
	// Normal is for the MSMs of a proof, which overlap each other.
	Normal Priority = false
	// Urgent is for work that others wait for, such as a commitment in the middle of solving.
	Urgent Priority = true
)

// Placement says what a matrix or a set of points keeps on a card. The CPU ignores it.
type Placement int

const (
	// Resident holds the data, and an MSM's scratch too.
	Resident Placement = iota
	// Chunked holds the data, and works through it in the session's workspace.
	Chunked
	// Streamed leaves the data on the host, and uploads each chunk just before it is used.
	Streamed
)

// Slots is the number of chunks that a workspace holds at once.
const Slots = 2

// Use says how a set of points will be used.
type Use struct {
	// The i-th point takes the i-th selected scalar.
	Scalars   Selection
	Priority  Priority
	Placement Placement
	// AnyOrder admits points outside the subgroup, so that a scalar k cannot be replaced by k - r.
	AnyOrder bool
	// Repeats says that many wide scalars may be equal. A back end may then look for those, and add up
	// the points of each value before it multiplies them.
	Repeats bool
	// Batch is the largest that BatchMSM will get, or 0. Precompute makes room for its members to share their work.
	Batch int
}

// Group is arithmetic on arrays of points.
type Group[F, P comparable] interface {
	// NewBases loads points, which must stay unchanged, as must the selection.
	NewBases(points []P, use Use) (Bases[F, P], error)
	// Decode reads the points, of which there are fewer than 2^30. With check, each must be on the curve
	// and in the subgroup. A *curve.BadPoint is the first that is faulty. With nil points, it only checks.
	Decode(points []P, encoded []byte, e curve.Encoding, check bool) error
	// Multiples sets products[i] to the generator times the i-th selected scalar.
	Multiples(products []P, v Vector[F], scalars Selection) error
	PointVectors[F, P]
}

// Bases is a fixed set of points on a device.
type Bases[F, P comparable] interface {
	MSM(ctx context.Context, scalars Vector[F]) (P, error)
	// PartialMSM is the MSM of the points [begin, end), which must exist. It reads only their scalars.
	PartialMSM(ctx context.Context, scalars Vector[F], begin, end int) (P, error)
	// BatchMSM returns the MSM of each member's scalars.
	BatchMSM(ctx context.Context, scalars Vector[F], batch int) ([]P, error)
	// Precompute speeds up later MSMs with tables, and MSMs may run meanwhile. It never holds more
	// than budget bytes beyond the set's own, and returns how many it keeps, even with an error.
	// Calls must not overlap.
	Precompute(ctx context.Context, budget int) (int, error)
	// Free releases the set ahead of its session. Nothing else may be using it.
	Free() error
}
