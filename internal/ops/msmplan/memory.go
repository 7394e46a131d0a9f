package msmplan

import (
	"iter"

	"github.com/gnitro/gnitro/internal/ops/tiles"
)

const (
	// page is the unit in which the driver maps memory. An allocation of over half of one shares none.
	page = 2 << 20
	// granularity is what the driver rounds smaller allocations up to.
	granularity = 512
)

// Footprint is what the driver takes for an allocation: it gives large ones pages of their own.
func Footprint(bytes int) int {
	if bytes > page/2 {
		return ceilDiv(bytes, page) * page
	}
	return ceilDiv(bytes, granularity) * granularity
}

// Fitting is the largest allocation whose Footprint is within a budget.
func Fitting(budget int) int {
	if budget >= page {
		return budget / page * page
	}
	return min(budget, page/2) / granularity * granularity
}

// Scratch is the lengths of the arrays that a plan's MSM works in. Merging equal scalars uses them too.
type Scratch struct {
	Groups, BucketCounters, Buckets, BitSums int
	// Classes is the most classes of equal scalars that are merged, and Members the most points in them.
	Classes, Members int
}

// Scratch has room for the plan, for any part of it, and for any Merging of those.
func (p Plan) Scratch() Scratch {
	s := Scratch{Groups: p.Groups(), BucketCounters: p.Buckets(), Buckets: p.Buckets(), BitSums: p.BitSums()}
	if s.Classes = p.maxClasses(); s.Classes == 0 {
		return s
	}
	// With fewer classes the windows are no wider, so there are fewer buckets, but there may be more sets.
	largest := p.merging(s.Classes)
	mostSets := ceilDiv(p.Scalars.signedBits(), minWidth)
	s.Groups = max(s.Groups, largest.ByClass.Groups(), mostSets<<largest.Distinct.GroupBits)
	s.BucketCounters = max(s.BucketCounters, largest.ByClass.Buckets(), largest.Distinct.Buckets())
	s.Buckets = max(s.Buckets, s.Classes, largest.Distinct.Buckets())
	s.BitSums += p.Scalars.signedBits() + maxWidth
	s.Members = p.Points
	return s
}

// Bytes bounds a plan's memory, taking the most carries that any card would have.
func (g Group) Bytes(p Plan) (total int) {
	s := p.Scratch()
	carries := p.Segments()
	merged := ceilDiv(carries, tiles.MergeWidth)
	for _, bytes := range []int{
		p.Tables * p.Points * g.TableBytes(p), p.Sums() * g.AffineBytes(),
		p.Entries() * EntryBytes, p.Entries() * EntryBytes,
		s.Groups * WordBytes, (s.Groups + 1) * WordBytes, (s.Groups + 1) * WordBytes,
		s.BucketCounters * WordBytes, s.Buckets * g.XYZZBytes(), s.BitSums * g.JacobianBytes(),
		carries * g.XYZZBytes(), carries * WordBytes, merged * g.XYZZBytes(), merged * WordBytes,
		s.Members * WordBytes, s.Classes * WordBytes, s.Classes * g.AffineBytes(),
	} {
		total += Footprint(bytes)
	}
	return total
}

const (
	// maxChunks is the most that a set is cut into. With more the time grows fast, and the memory that is
	// saved is small beside a proof's vectors.
	maxChunks = 64
	// minChunk is the fewest points of a chunk. Below that its buckets take the memory, and not its points.
	minChunk = 256
)

// chunks lists the plans for a set's chunks from the largest down, each with its memory.
func (g Group) chunks(points int, scalars Scalars) iter.Seq2[Plan, int] {
	return func(yield func(Plan, int) bool) {
		for count := 1; count <= max(min(maxChunks, points/minChunk), 1); count++ {
			p := Best(ceilDiv(points, count), scalars, 1)
			if !yield(p, g.Bytes(p)+Footprint(p.Points*WordBytes)) {
				return
			}
		}
	}
}

// Chunk returns the plan of the largest chunk of a set that fits, with its points and their selection.
func (g Group) Chunk(points int, scalars Scalars, budget int) (p Plan, fits bool) {
	for p, bytes := range g.chunks(points, scalars) {
		if bytes <= budget {
			return p, true
		}
	}
	return p, false
}

// ChunkBytes returns the least budget that Chunk accepts, and the one with which it cuts nothing.
func (g Group) ChunkBytes(points int, scalars Scalars) (least, whole int) {
	for p, bytes := range g.chunks(points, scalars) {
		if p.Points == points {
			least, whole = bytes, bytes
		}
		least = min(least, bytes)
	}
	return least, whole
}
