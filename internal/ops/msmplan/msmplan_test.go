package msmplan

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/ops/tiles"
)

// msm is the input of the planner.
type msm struct {
	Group   Group
	Points  int
	Scalars Scalars
}

// logUniform returns a number from 1 to 2^bits, with every order of magnitude as likely.
func logUniform(rng *rand.Rand, bits int) int { return 1 + rng.IntN(1<<rng.IntN(bits+1)) }

// forRandomMSMs checks a property on the coordinates and scalars of the supported curves, with up to 2^27 points.
func forRandomMSMs(property func(m msm, rng *rand.Rand)) {
	groups := []Group{{32, 1}, {64, 2}, {48, 1}, {96, 2}, {96, 1}}
	scalarBits := []int{253, 254, 255, 377}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		scalars := Scalars{Bits: scalarBits[rng.IntN(len(scalarBits))], MayNegate: rng.IntN(2) == 0}
		property(msm{groups[rng.IntN(len(groups))], logUniform(rng, 27), scalars}, rng)
	}
}

// requireRunnable checks what the kernels assume of a plan.
func requireRunnable(t *testing.T, p Plan) {
	t.Helper()
	bits := p.Scalars.Bits
	if !p.Scalars.MayNegate {
		bits++ // The top digit may carry.
	}
	require.GreaterOrEqual(t, p.Windows*p.Width, bits, "the windows cover the scalar: %+v", p)
	require.Less(t, (p.Windows-1)*p.Width, bits, "no window is empty: %+v", p)
	require.GreaterOrEqual(t, p.Sets*p.Tables, p.Windows, "each window has a set and a table: %+v", p)
	require.Less(t, p.Sets*(p.Tables-1), p.Windows, "no table is unused: %+v", p)
	require.LessOrEqual(t, p.Tables, tiles.MaxTables, "%+v", p)
	require.Equal(t, p.Sets<<(p.Width-1), p.Buckets(), "%+v", p)
	for _, passBits := range []int{p.GroupBits, p.BucketBits - p.GroupBits} {
		require.True(t, 0 <= passBits && passBits <= tiles.SortBits, "a pass can sort its part of a bucket's number: %+v", p)
	}
	require.LessOrEqual(t, 1<<p.Rounds, tiles.MinSegment, "%+v", p)
}

func TestEveryWidthGivesARunnablePlan(t *testing.T) {
	forRandomMSMs(func(m msm, rng *rand.Rand) {
		tables := 1 + rng.IntN(tiles.MaxTables)
		for width := minWidth; width <= maxWidth; width++ {
			p := New(m.Points, m.Scalars, width, tables)
			requireRunnable(t, p)
			require.LessOrEqual(t, p.Tables, tables, "%+v", p)
		}
	})
}

func TestBestKeepsToItsTablesAndMoreOfThemNeverCostMore(t *testing.T) {
	forRandomMSMs(func(m msm, _ *rand.Rand) {
		previous := Best(m.Points, m.Scalars, 0)
		require.Equal(t, 1, previous.Tables)
		for _, tables := range []int{1, 2, 5, tiles.MaxTables, 1000} {
			p := Best(m.Points, m.Scalars, tables)
			requireRunnable(t, p)
			require.LessOrEqual(t, p.Tables, tables, "%+v", p)
			require.LessOrEqual(t, p.Tables*p.Points, maxPoints, "an entry can refer to every point: %+v", p)
			require.LessOrEqual(t, p.cost(), previous.cost(), "%+v", p)
			previous = p
		}
	})
}

func TestBestWithinKeepsItsBudgetAndGainsFromALargerOne(t *testing.T) {
	withTables, withRounds := 0, 0
	forRandomMSMs(func(m msm, rng *rand.Rand) {
		present, leastPairs := Best(m.Points, m.Scalars, 1), logUniform(rng, 22)
		budget := rng.IntN(8 * m.Group.Bytes(present))
		p := m.Group.BestWithin(budget, present, leastPairs)
		require.LessOrEqual(t, m.Group.BestWithin(2*budget, present, leastPairs).cost(), p.cost(), "%+v in %d", m, budget)
		if p == present {
			return
		}
		requireRunnable(t, p)
		require.Equal(t, m.Points, p.Points)
		require.LessOrEqual(t, m.Group.Bytes(p), budget, "%+v", p)
		require.Less(t, p.cost(), present.cost(), "%+v", p)
		if p.Tables > 1 {
			withTables++
		}
		if p.Rounds > 0 {
			withRounds++
			require.Equal(t, 2, m.Group.Lanes, "rounds gain only over Fp2")
			require.GreaterOrEqual(t, p.Pairs(p.Rounds-1), leastPairs, "%+v", p)
		}
	})
	require.Greater(t, withTables, 100)
	require.Greater(t, withRounds, 20)
}

func TestPairsIsWhatEachRoundAddsInOneBucket(t *testing.T) {
	for entries := 1; entries < 100; entries++ {
		p, left := Plan{Points: entries, Windows: 1, Rounds: maxRounds}, entries
		for round := range p.Rounds {
			require.Equal(t, left/2, p.Pairs(round), "round %d of %d entries", round, entries)
			left -= left / 2
		}
		require.Equal(t, entries-left, p.Sums())
	}
}
