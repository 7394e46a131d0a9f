// Package msmplan chooses the shape of an MSM on a card, and says how much memory that takes.
package msmplan

import (
	"math/bits"

	"github.com/gnitro/gnitro/internal/ops/tiles"
)

// Plan is the shape of an MSM. Each scalar has a signed digit per window, and a digit picks one
// of 2^(width-1) buckets. With tables of the points' multiples, windows share sets of buckets.
type Plan struct {
	Scalars                Scalars
	Points, Width, Windows int
	Sets, Tables           int
	// The partition takes a bucket's number in two parts, of which GroupBits is the high one.
	GroupBits, BucketBits int
	// Rounds of batched affine additions come before the XYZZ ones. Each halves what is left.
	Rounds int
	// Edwards says that the tables and the buckets are in twisted Edwards form. There are then no rounds.
	Edwards bool
	// Batch is the number of MSMs of the same points that run as one, each with its own sets.
	Batch int
}

// Scalars is what a plan needs to know of the scalars.
type Scalars struct {
	// Bits is the size of the modulus r.
	Bits int
	// MayNegate says that a scalar k may be replaced by k - r.
	MayNegate bool
	// MayRepeat gives a plan the memory to merge equal scalars.
	MayRepeat bool
}

// signedBits includes a bit for the top digit's sign. Negating halves the scalars, and so frees that bit.
func (s Scalars) signedBits() int {
	if s.MayNegate {
		return s.Bits
	}
	return s.Bits + 1
}

const (
	// minWidth gives a set 2^6 buckets. With fewer, the time goes into launches whatever the width.
	minWidth = 7
	// maxWidth is what the partition's two passes can sort, and a bit for the sign.
	maxWidth = 2*tiles.SortBits + 1
	// maxPoints is what an entry can refer to, in all tables together.
	maxPoints = 1 << 30
	// maxSegments bounds the accumulating threads, and so their carries.
	maxSegments = 1 << 20
)

// Best picks the plan with the fewest field products among those with at most so many tables.
// The points themselves count as one.
func Best(points int, scalars Scalars, tables int) Plan {
	tables = max(min(tables, tiles.MaxTables, maxPoints/max(points, 1)), 1)
	best := New(points, scalars, minWidth, 1)
	for width := minWidth; width <= maxWidth; width++ {
		if p := New(points, scalars, width, tables); p.cost() < best.cost() {
			best = p
		}
	}
	return best
}

// New returns the plan of a width with at most so many tables.
func New(points int, scalars Scalars, width, tables int) Plan {
	p := Plan{Scalars: scalars, Points: points, Width: width, Windows: ceilDiv(scalars.signedBits(), width), BucketBits: width - 1, Batch: 1}
	p.Sets = ceilDiv(p.Windows, tables)
	p.Tables = ceilDiv(p.Windows, p.Sets)
	p.GroupBits = groupBits(points*p.Tables, p.BucketBits)
	return p
}

// groupBits splits a bucket's number evenly, unless a set's entries would then make groups smaller than a tile.
func groupBits(entries, bucketBits int) int {
	even := min(bucketBits/2, bits.Len(uint(entries/tiles.SortEntries))-1)
	return max(even, bucketBits-tiles.SortBits, 0)
}

// Part is the plan for some of the points, with the same tables and buckets.
func (p Plan) Part(points int) Plan {
	p.Points = points
	return p
}

// ForBatch is the plan for another number of MSMs.
func (p Plan) ForBatch(batch int) Plan {
	p.Batch = batch
	return p
}

// Costs are in field products, and fitted to measurements.
const (
	// entryCost is a mixed addition, and an entry's share of the partition.
	entryCost = 10
	// bucketCost is the two full additions that reduce a bucket.
	bucketCost = 36
)

// cost takes a quarter off for an entry that is added in a round, or in Edwards form.
func (p Plan) cost() int {
	cheaper := p.Entries() - p.Entries()>>p.Rounds
	if p.Edwards {
		cheaper = p.Entries()
	}
	return entryCost*p.Entries() - entryCost*cheaper/4 + bucketCost*p.Buckets()
}

// Segments bounds the accumulating threads on any card.
func (p Plan) Segments() int { return min(ceilDiv(p.Entries(), tiles.MinSegment), maxSegments) }

// Sums bounds the slots for the results of all rounds. A segment's length is rounded up to an even number, and the
// segments to whole warps. Rounds would take all but 2^-Rounds of that if every pair had one bucket, and get half the rest too.
func (p Plan) Sums() int {
	if p.Rounds == 0 {
		return 0
	}
	const warp = 32
	padded := p.Entries() + 2*p.Segments() + warp*(tiles.MinSegment+2)
	return padded - padded>>(p.Rounds+1) + p.Segments() + warp
}

// Entries is the number of (bucket, point) pairs.
func (p Plan) Entries() int { return p.Batch * p.Points * p.Windows }

// AllSets counts those of the whole batch.
func (p Plan) AllSets() int { return p.Batch * p.Sets }

// Groups is the number of parts after the partition's first pass.
func (p Plan) Groups() int { return p.AllSets() << p.GroupBits }

// Buckets is the number of buckets in all sets together.
func (p Plan) Buckets() int { return p.AllSets() << p.BucketBits }

// BitSums is the number of points that the reduction leaves: one for each bit position of a digit in each set.
func (p Plan) BitSums() int { return p.AllSets() * p.Width }

const (
	// WordBytes is the size of a counter or an index.
	WordBytes = 4
	// EntryBytes is the size of a (bucket, point) pair.
	EntryBytes = 8
)

// Group is what a plan needs to know of the points.
type Group struct {
	CoordinateBytes int
	Lanes           int // Threads per point.
	HasEdwardsForm  bool
}

// XYZZBytes is the size of a bucket.
func (g Group) XYZZBytes() int { return 4 * g.CoordinateBytes }

// TableBytes is the size of a point of a plan's tables.
func (g Group) TableBytes(p Plan) int {
	if p.Edwards {
		return 3 * g.CoordinateBytes
	}
	return g.AffineBytes()
}

// AffineBytes is the size of a point as a key has it.
func (g Group) AffineBytes() int { return 2 * g.CoordinateBytes }

// JacobianBytes is the size of a bit sum.
func (g Group) JacobianBytes() int { return 3 * g.CoordinateBytes }

func ceilDiv(a, b int) int { return (a + b - 1) / b }
