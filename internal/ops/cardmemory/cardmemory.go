// Package cardmemory counts the memory that a key takes on a card. It is the CUDA back end's arithmetic, apart
// from it so that a build with no GPU code can report it too.
package cardmemory

import (
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/msmplan"
	"github.com/gnitro/gnitro/internal/ops/sparse"
	"github.com/gnitro/gnitro/internal/ops/tiles"
)

type shape struct{ ops.KeyShape }

// pointSet is the bytes of one of a key's sets of points.
type pointSet struct {
	data      int // The points, and the list of their wires.
	resident  int // Those with the scratch of an MSM.
	leastSlot int // The smallest workspace slot in which the set can be summed in chunks.
	wholeSlot int // The slot in which it takes one chunk.
}

func (s shape) sets() []pointSet {
	scalars := msmplan.Scalars{Bits: s.Curve.Scalar.Modulus.BitLen(), MayNegate: true}
	measure := func(group, points int, repeats bool) (set pointSet) {
		if points == 0 {
			return set
		}
		g := msmplan.Group{CoordinateBytes: s.Curve.PointBytes(group, curve.Compressed)}
		selection := msmplan.Footprint(points * msmplan.WordBytes)
		set.data = selection + msmplan.Footprint(points*2*g.CoordinateBytes)
		resident := scalars
		resident.MayRepeat = repeats
		set.resident = selection + g.Bytes(msmplan.Best(points, resident, 1))
		set.leastSlot, set.wholeSlot = g.ChunkBytes(points, scalars)
		return set
	}
	sets := []pointSet{
		measure(0, s.Z, false), measure(1, s.B, s.Repeats(s.B)), measure(0, s.A, s.Repeats(s.A)), measure(0, s.K, s.Repeats(s.K)),
	}
	for _, points := range s.Committed {
		sets = append(sets, measure(0, points, false), measure(0, points, false))
	}
	return sets
}

func (s shape) matrixBytes(i int) int {
	if s.Rows == 0 {
		return 0
	}
	// A word for each row's start, two for each term, and one for each long row.
	terms := s.Terms[i]
	return msmplan.Footprint(4*(s.Rows+1)) + msmplan.Footprint(8*terms) + msmplan.Footprint(4*terms/tiles.LongRow)
}

// tailBytes bounds the definitions of the wires that follow a commitment. Only a resident key has them.
func (s shape) tailBytes() int {
	if len(s.Committed) == 0 {
		return 0
	}
	return msmplan.Footprint(s.Rows * sparse.DefinitionBytes)
}

// VectorBytes is the memory of the wires and of the three polynomials of so many proofs.
func VectorBytes(s ops.KeyShape, proofs int) int {
	bytes := proofs * s.Curve.Scalar.Bytes()
	return msmplan.Footprint(s.Wires*bytes) + 3*msmplan.Footprint(s.Domain*bytes)
}

// fixedBytes is what is never streamed.
func (s shape) fixedBytes() int {
	vector := func(n int) int { return msmplan.Footprint(n * s.Curve.Scalar.Bytes()) }
	const streamConstants = 128 << 10 // What the streams allocate on first use, with room to spare.
	twiddles := 2 * vector(max(s.Domain/2, 1))
	scales := 3 * (vector(s.Domain>>tiles.ScaleBits+1) + vector(min(s.Domain, 1<<tiles.ScaleBits)))
	total := VectorBytes(s.KeyShape, 1) + twiddles + scales + streamConstants + 3*vector(s.Coefficients)
	for _, points := range s.Committed {
		total += vector(points)
	}
	return total
}

// Needs bounds what a prover holds on a card.
func Needs(key ops.KeyShape) ops.Needs {
	s := shape{key}
	total := s.fixedBytes() + s.matrixBytes(0) + s.matrixBytes(1) + s.matrixBytes(2) + s.tailBytes()
	for _, set := range s.sets() {
		total += set.resident
	}
	return ops.Needs{Least: min(total, s.fixedBytes()+ops.Slots*s.leastSlot()), Most: total}
}

func (s shape) leastSlot() int {
	least := sparse.BandBytes(1, s.LongestRow)
	for _, set := range s.sets() {
		least = max(least, set.leastSlot)
	}
	return msmplan.Footprint(least)
}

// Within gives up as little as a budget demands: first each set's own scratch, for a workspace that
// all share, and then the data itself. Chunks of under a quarter of a set cost more time than
// uploads do, so until then the workspace gets all that the vectors leave.
func Within(key ops.KeyShape, budget int) ops.Layout {
	s, l := shape{key}, key.AllResident()
	sets := s.sets()
	if l.Bytes = Needs(key).Most; budget >= l.Bytes {
		return l
	}
	data, wholeSlot := s.matrixBytes(0)+s.matrixBytes(1)+s.matrixBytes(2), 0
	for _, set := range sets {
		data, wholeSlot = data+set.data, max(wholeSlot, msmplan.Footprint(set.wholeSlot))
	}
	rest := budget - s.fixedBytes()
	l.SlotBytes = max(min(msmplan.Fitting(max((rest-data)/ops.Slots, min(rest/ops.Slots, wholeSlot/4))), wholeSlot), s.leastSlot())
	l.Bytes = s.fixedBytes() + ops.Slots*l.SlotBytes

	place := func(bytes int) ops.Placement {
		if l.Bytes+bytes > budget {
			return ops.Streamed
		}
		l.Bytes += bytes
		return ops.Chunked
	}
	for i := range l.Matrices { // These have no work to hide their upload behind.
		l.Matrices[i] = place(s.matrixBytes(i))
	}
	for i, set := range sets {
		l.Sets[i] = place(set.data)
	}
	return l
}
