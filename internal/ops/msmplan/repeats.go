package msmplan

import (
	"math/bits"

	"github.com/gnitro/gnitro/internal/ops/tiles"
)

// Merging is how the points whose scalars repeat are summed. The scalars of one value form a class.
type Merging struct {
	// ByClass adds up the points of each class. It has one window, whose digits are the points' classes.
	ByClass Plan
	// Distinct is the MSM of those sums, which have no tables.
	Distinct Plan
}

// pointsPerClass bounds the classes, and so their memory, to a quarter of the points. Their MSM then has fewer
// entries than the points' own, even with the narrowest windows against the widest.
const pointsPerClass = 4

var _ [pointsPerClass*minWidth - maxWidth]struct{} // Fails to compile if that is not so.

// maxClasses is 0 for a plan that merges nothing. A class's number is sorted as a bucket's is.
func (p Plan) maxClasses() int {
	if !p.Scalars.MayRepeat {
		return 0
	}
	return min(p.Points/pointsPerClass, 1<<(2*tiles.SortBits))
}

func (p Plan) merging(classes int) Merging {
	classBits := bits.Len(uint(classes - 1))
	return Merging{
		ByClass:  Plan{Points: p.Points, Windows: 1, Sets: 1, Tables: 1, Batch: 1, BucketBits: classBits, GroupBits: groupBits(p.Points, classBits)},
		Distinct: Best(classes, p.Scalars, 1),
	}
}

// classCost is a class's share of the conversion to affine form, in field products.
const classCost = 32

// Merge plans for so many of the points in so many classes, and returns the field products that it saves.
func (p Plan) Merge(members, classes int) (m Merging, saved int) {
	if classes == 0 {
		return m, 0
	}
	m = p.merging(classes)
	return m, entryCost*members*(p.Windows-1) - classCost*classes - m.Distinct.cost()
}
