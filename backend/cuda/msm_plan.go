package cuda

import (
	"math/bits"

	"github.com/gnitro/gnitro/internal/tiles"
)

// msmPlan is the shape of an MSM. A window's signed digits have 2^(width-1) buckets, whose number
// the partition takes in two parts.
type msmPlan struct {
	points, width, windows int
	groupBits, bucketBits  int // The high part, and the whole.
}

// planMSM picks the width with the fewest field products. Below 2^6 buckets a window, the time
// goes into launches whatever the width.
func planMSM(points, scalarBits int) msmPlan {
	// An entry takes a mixed addition and its share of the partition. A bucket takes two additions.
	const perEntry, perBucket = 10, 28
	cost := func(p msmPlan) int { return perEntry*p.entries() + perBucket*p.buckets() }
	best := planWidth(points, scalarBits, 7)
	for width := best.width + 1; width <= 2*tiles.SortBits+1; width++ {
		if p := planWidth(points, scalarBits, width); cost(p) < cost(best) {
			best = p
		}
	}
	return best
}

func planWidth(points, scalarBits, width int) msmPlan {
	p := msmPlan{points: points, width: width, windows: ceilDiv(scalarBits, width), bucketBits: width - 1}
	// Split evenly, unless groups would then be smaller than a tile.
	p.groupBits = min(p.bucketBits/2, bits.Len(uint(points/tiles.SortEntries))-1)
	p.groupBits = max(p.groupBits, p.bucketBits-tiles.SortBits, 0)
	return p
}

func (p msmPlan) entries() int { return p.points * p.windows }
func (p msmPlan) groups() int  { return p.windows << p.groupBits }
func (p msmPlan) buckets() int { return p.windows << p.bucketBits }
