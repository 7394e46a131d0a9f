package cuda

import (
	"math/bits"

	"github.com/gnitro/gnitro/internal/tiles"
)

// msmPlan is the shape of an MSM. Each scalar has a signed digit per window, and a digit picks one
// of 2^(width-1) buckets. With tables of the points' multiples, windows share sets of buckets.
type msmPlan struct {
	scalars                scalarShape
	points, width, windows int
	sets, tables           int
	// The partition takes a bucket's number in two parts, of which groupBits is the high one.
	groupBits, bucketBits int
	// rounds of batched affine additions come before the XYZZ ones. Each halves what is left.
	rounds int
}

// scalarShape is the size of the modulus r, and whether a scalar k may be replaced by k - r.
type scalarShape struct {
	bits      int
	mayNegate bool
}

// signedBits includes the top digit's sign, for which negating makes room.
func (s scalarShape) signedBits() int {
	if s.mayNegate {
		return s.bits
	}
	return s.bits + 1
}

const (
	// Below 2^6 buckets a set, the time goes into launches whatever the width.
	minWidth, maxWidth = 7, 2*tiles.SortBits + 1
	// maxPoints is what an entry can refer to, in all tables together.
	maxPoints = 1 << 30
	// maxSegments bounds the accumulating threads, and so their carries, on any card.
	maxSegments = 1 << 20
)

// maxRounds keeps the start of every segment clear of the entries that rounds absorb.
const maxRounds = 3

var _ [tiles.MinSegment - 1<<maxRounds]struct{} // Fails to compile if it does not.

// planMSM picks the plan with the fewest field products among those with at most so many tables.
// The points themselves count as one.
func planMSM(points int, scalars scalarShape, tables int) msmPlan {
	tables = max(min(tables, tiles.MaxTables, maxPoints/max(points, 1)), 1)
	best := newPlan(points, scalars, minWidth, 1)
	for width := minWidth; width <= maxWidth; width++ {
		if p := newPlan(points, scalars, width, tables); p.cost() < best.cost() {
			best = p
		}
	}
	return best
}

// planWithin returns the cheapest plan whose tables, rounds and scratch fit a budget, unless the
// present one is no dearer.
func (g groupShape) planWithin(budget int, present msmPlan, leastPairs int) msmPlan {
	best := present
	for tables := 1; tables <= tiles.MaxTables; tables++ {
		for p := planMSM(present.points, present.scalars, tables); g.bytes(p) <= budget; p.rounds++ {
			if p.cost() < best.cost() {
				best = p
			}
			if !g.gainsFromRounds() || p.rounds == maxRounds || p.pairs(p.rounds) < leastPairs || p.entries() > maxPoints {
				break
			}
		}
	}
	return best
}

// bytes is a plan's memory, with as many carries as any card would have.
func (g groupShape) bytes(p msmPlan) int {
	carries := min(p.entries()/tiles.MinSegment, maxSegments) * (tiles.MergeWidth + 1) / tiles.MergeWidth
	return (p.tables*p.points+p.sums())*2*g.coordinateBytes + 2*p.entries()*entryBytes +
		(p.buckets()+carries)*(g.xyzzBytes()+wordBytes)
}

func newPlan(points int, scalars scalarShape, width, tables int) msmPlan {
	p := msmPlan{scalars: scalars, points: points, width: width, windows: ceilDiv(scalars.signedBits(), width), bucketBits: width - 1}
	p.sets = ceilDiv(p.windows, tables)
	p.tables = ceilDiv(p.windows, p.sets)
	// Split evenly, unless groups would then be smaller than a tile.
	p.groupBits = min(p.bucketBits/2, bits.Len(uint(points*p.tables/tiles.SortEntries))-1)
	p.groupBits = max(p.groupBits, p.bucketBits-tiles.SortBits, 0)
	return p
}

// cost is in field products, fitted to measurements: a mixed addition and a share of the partition
// for an entry, a quarter less where it is added in a round, and two additions for a bucket.
func (p msmPlan) cost() int { return 10*p.entries() - 5*p.sums()/2 + 36*p.buckets() }

// pairs is the most that a round adds, and sums what all of them do.
func (p msmPlan) pairs(round int) int { return (p.entries() + 1<<round - 1) >> (round + 1) }

func (p msmPlan) sums() (total int) {
	for round := range p.rounds {
		total += p.pairs(round)
	}
	return total
}

func (p msmPlan) entries() int { return p.points * p.windows }
func (p msmPlan) groups() int  { return p.sets << p.groupBits }
func (p msmPlan) buckets() int { return p.sets << p.bucketBits }
