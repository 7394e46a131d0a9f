package cpu

import (
	"hash/maphash"
	"slices"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

const (
	// minClass is the fewest equal scalars that are merged. The inversion for the sum of two costs what it saves.
	minClass = 3
	// maxClass is the most points that one core adds up. A commoner value makes several classes.
	maxClass = 1024
	// classGrain is the number of classes in a core's range.
	classGrain = 16
	// slotsPerScalar keeps the hash table at most half full.
	slotsPerScalar = 2
)

// class is some terms of an MSM whose scalars are equal, as a list that runs backwards from the last.
type class struct{ last, size uint32 }

// sumRepeating is an MSM that pays once for a repeated scalar: k·P + k·Q = k·(P + Q). It overwrites the scalars.
func (g *group[F, P]) sumRepeating(points []P, scalars []F) (infinity P, err error) {
	classes, previous := g.field.findClasses(scalars)
	sums, distinct := make([]P, len(classes)), make([]F, len(classes))
	defer clear(classes)
	defer clear(previous)
	defer clear(sums)
	defer clear(distinct)

	parallel.Ranges(len(classes), classGrain, func(begin, end int) {
		var members []P
		var zero F
		for c := begin; c < end; c++ {
			at, size := classes[c].last, int(classes[c].size)
			distinct[c], members = scalars[at], slices.Grow(members, size)[:size]
			for i := range members {
				members[i], scalars[at] = points[at], zero
				at = previous[at]
			}
			sums[c] = g.Sum(members)
			clear(members)
			members = members[:0]
		}
	})
	merged, err := g.MultiExp(sums, distinct)
	if err != nil {
		return infinity, err
	}
	rest, err := g.MultiExp(points, scalars)
	return g.Add(merged, rest), err
}

// findClasses also returns, for each member of a class, the member before it. Its table holds positions and no
// values, and is not a map, so that it can be wiped.
func (f *field[F]) findClasses(scalars []F) (classes []class, previous []uint32) {
	table, seed := make([]class, slotsPerScalar*len(scalars)), maphash.MakeSeed()
	classes, previous = make([]class, 0, len(scalars)/minClass), make([]uint32, len(scalars))
	var integer F
	limbs := curve.Limbs(&integer)
	defer clear(table)
	defer clear(limbs)

	for i := range scalars {
		// A scalar of one word has too few digits for a class to save much.
		if f.Integer(&integer, &scalars[i]); slices.Max(limbs[1:]) == 0 {
			continue
		}
		slot := maphash.Bytes(seed, curve.Bytes(scalars[i:i+1])) % uint64(len(table))
		for table[slot].size > 0 && scalars[table[slot].last] != scalars[i] {
			slot = (slot + 1) % uint64(len(table))
		}
		c := &table[slot]
		if c.size == maxClass {
			classes, c.size = append(classes, *c), 0
		}
		previous[i], c.last, c.size = c.last, uint32(i), c.size+1
	}
	for _, c := range table {
		if c.size >= minClass {
			classes = append(classes, c)
		}
	}
	return classes, previous
}
