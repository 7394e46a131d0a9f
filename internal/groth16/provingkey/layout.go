package provingkey

import (
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/msmplan"
	"github.com/gnitro/gnitro/internal/ops/sparse"
	"github.com/gnitro/gnitro/internal/ops/tiles"
)

// Layout says what of a circuit and key lies on a card.
type Layout struct {
	// SlotBytes is 0 where everything is resident, and there is no workspace.
	SlotBytes int
	Matrices  [3]ops.Placement
	// Sets are Z, B, A and K, and then each commitment's basis and proof of knowledge.
	Sets []ops.Placement
	// Bytes bounds all that is allocated, before any tables.
	Bytes int
}

// pointSet is the memory of a set's points and selection, and of that with an MSM's scratch.
type pointSet struct{ data, resident, leastSlot, wholeSlot int }

func (s Shape) sets() []pointSet {
	scalars := msmplan.Scalars{Bits: s.Curve.Scalar.Modulus.BitLen(), MayNegate: true}
	measure := func(group, points int) (set pointSet) {
		if points == 0 {
			return set
		}
		g := msmplan.Group{CoordinateBytes: s.Curve.PointBytes(group, curve.Compressed)}
		selection := msmplan.Footprint(points * msmplan.WordBytes)
		set.data = selection + msmplan.Footprint(points*2*g.CoordinateBytes)
		set.resident = selection + g.Bytes(msmplan.Best(points, scalars, 1))
		set.leastSlot, set.wholeSlot = g.ChunkBytes(points, scalars)
		return set
	}
	sets := []pointSet{measure(0, s.Z), measure(1, s.B), measure(0, s.A), measure(0, s.K)}
	for _, points := range s.Committed {
		sets = append(sets, measure(0, points), measure(0, points))
	}
	return sets
}

func (s Shape) matrixBytes(i int) int {
	if s.Rows == 0 {
		return 0
	}
	terms := s.Terms[i]
	return msmplan.Footprint(4*(s.Rows+1)) + msmplan.Footprint(8*terms) + msmplan.Footprint(4*terms/tiles.LongRow)
}

// fixedBytes is what is never streamed.
func (s Shape) fixedBytes() int {
	vector := func(n int) int { return msmplan.Footprint(n * s.Curve.Scalar.Bytes()) }
	const streamConstants = 128 << 10
	twiddles := 2 * vector(max(s.Domain/2, 1))
	scales := 3 * (vector(s.Domain>>tiles.ScaleBits+1) + vector(min(s.Domain, 1<<tiles.ScaleBits)))
	total := vector(s.Wires) + 3*vector(s.Domain) + twiddles + scales + streamConstants + 3*vector(s.Coefficients)
	for _, points := range s.Committed {
		total += vector(points)
	}
	return total
}

// DeviceBytes bounds what a prover holds on a card with everything resident, before any tables.
func (s Shape) DeviceBytes() int {
	total := s.fixedBytes() + s.matrixBytes(0) + s.matrixBytes(1) + s.matrixBytes(2)
	for _, set := range s.sets() {
		total += set.resident
	}
	return total
}

// LeastDeviceBytes is the smallest budget that Within takes.
func (s Shape) LeastDeviceBytes() int {
	return min(s.DeviceBytes(), s.fixedBytes()+ops.Slots*s.leastSlot())
}

func (s Shape) leastSlot() int {
	least := sparse.BandBytes(1, s.LongestRow)
	for _, set := range s.sets() {
		least = max(least, set.leastSlot)
	}
	return msmplan.Footprint(least)
}

// Within gives up as little as a budget demands: first each set's own scratch, for a workspace that
// all share, and then the data itself. Chunks of under a quarter of a set cost more time than
// uploads do, so until then the workspace gets all that the vectors leave.
func (s Shape) Within(budget int) Layout {
	sets := s.sets()
	l := Layout{Sets: make([]ops.Placement, len(sets)), Bytes: s.DeviceBytes()}
	if budget >= l.Bytes {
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
