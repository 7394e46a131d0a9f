package msmplan

import "github.com/gnitro/gnitro/internal/ops/tiles"

// Card is what decides whether rounds of affine additions pay.
type Card struct {
	// Wave is the number of segments that it accumulates at once.
	Wave int
	// BytesPerCycle is its memory's bandwidth, for each cycle of each multiprocessor.
	BytesPerCycle float64
}

// BestWithin returns the cheapest plan whose tables, rounds and scratch fit a budget, unless the present
// one costs no more. It is for as much of a batch as fits beside the tables.
func (g Group) BestWithin(budget int, present Plan, batch int, on Card) Plan {
	best := present
	for tables := 1; tables <= tiles.MaxTables; tables++ {
		p := g.withRounds(Best(present.Points, present.Scalars, tables), budget, on)
		// The Edwards formulas need points of odd order, and the merging of equal scalars has none in that form.
		if edwards := p; g.HasEdwardsForm && p.Scalars.MayNegate && !p.Scalars.MayRepeat {
			if edwards.Edwards, edwards.Rounds = true, 0; g.Bytes(edwards) <= budget {
				p = edwards
			}
		}
		if g.Bytes(p) <= budget && p.cost() < best.cost() {
			best = p
		}
	}
	for ; batch > 1; batch /= 2 {
		if p := best.ForBatch(batch); g.Bytes(p) <= budget && p.Entries() <= maxPoints {
			return g.withRounds(p, budget, on)
		}
	}
	return best
}

// withRounds adds as many as pay and fit.
func (g Group) withRounds(p Plan, budget int, on Card) Plan {
	if p.Edwards || p.Entries() > maxPoints/2 || on.BytesPerCycle*float64(g.CoordinateBytes) < leastBandwidth {
		return p
	}
	p.Rounds = g.maxRounds()
	p = g.WithPayingRounds(p, on)
	for p.Rounds > 0 && g.Bytes(p) > budget {
		p.Rounds--
	}
	return p
}

const (
	// MinPairs is the fewest affine additions that make up for a thread's inversion.
	MinPairs = 12
	// leastBandwidth is in bytes a cycle, times the bytes of a coordinate: an affine addition's traffic grows with those,
	// and the time that it saves with their square. BN254's G1 gains at an H200's 590, and loses at an H100's 410.
	leastBandwidth = 500
	// narrowCoordinate is BN254's, in bytes. It leaves few products to hide a round's traffic behind.
	narrowCoordinate = 32
	// leastNarrowEntries is for each thread of a wave. With fewer, too many warps wait for memory at the same time.
	leastNarrowEntries = 1400
)

// maxRounds is where a further round stops paying: one for 32 bytes, three for 48, and four beyond.
func (g Group) maxRounds() int { return min(g.CoordinateBytes/8-3, 4) }

// WithPayingRounds drops the rounds that a plan has too few entries for, as a part of a larger one may.
func (g Group) WithPayingRounds(p Plan, on Card) Plan {
	if g.CoordinateBytes == narrowCoordinate && p.Entries() < leastNarrowEntries*on.Wave {
		p.Rounds = 0
	}
	for p.Rounds > 0 && p.Entries()>>p.Rounds < MinPairs*on.Wave {
		p.Rounds--
	}
	return p
}

// SegmentLength is the fewest entries of a segment where there are several waves. Each round takes an inversion.
func (p Plan) SegmentLength() int { return [...]int{50, 100, 200, 200, 400}[p.Rounds] }
