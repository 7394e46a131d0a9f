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
	groups := []Group{{32, 1, false}, {64, 2, false}, {48, 1, false}, {48, 1, true}, {96, 2, false}, {96, 1, false}}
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
	require.Equal(t, p.Batch*p.Sets<<(p.Width-1), p.Buckets(), "%+v", p)
	for _, passBits := range []int{p.GroupBits, p.BucketBits - p.GroupBits} {
		require.True(t, 0 <= passBits && passBits <= tiles.SortBits, "a pass can sort its part of a bucket's number: %+v", p)
	}
	require.Less(t, p.Sums(), maxPoints, "an entry can refer to every sum: %+v", p)
	require.False(t, p.Edwards && (p.Rounds > 0 || !p.Scalars.MayNegate), "%+v", p)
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
	seen := map[string]int{}
	forRandomMSMs(func(m msm, rng *rand.Rand) {
		present, on := Best(m.Points, m.Scalars, 1), Card{logUniform(rng, 17), 20 * rng.Float64()}
		budget, batch := rng.IntN(8*m.Group.Bytes(present)), logUniform(rng, 5)
		alone := m.Group.BestWithin(budget, present, 1, on)
		require.LessOrEqual(t, m.Group.BestWithin(2*budget, present, 1, on).cost(), alone.cost(), "%+v in %d", m, budget)
		require.True(t, alone == present || alone.cost() < present.cost(), "%+v", alone)
		p := m.Group.BestWithin(budget, present, batch, on)
		if p == present {
			return
		}
		requireRunnable(t, p)
		require.Equal(t, m.Points, p.Points)
		require.Equal(t, alone.Tables, p.Tables, "a batch takes no memory from the tables")
		require.LessOrEqual(t, p.Batch, batch)
		require.LessOrEqual(t, m.Group.Bytes(p), budget, "%+v", p)
		for feature, has := range map[string]bool{"tables": p.Tables > 1, "rounds": p.Rounds > 0, "batch": p.Batch > 1, "Edwards": p.Edwards} {
			if has {
				seen[feature]++
			}
		}
	})
	for _, feature := range []string{"tables", "rounds", "batch", "Edwards"} {
		require.Greater(t, seen[feature], 20, feature)
	}
}

func TestRoundsFollowTheCardsBandwidth(t *testing.T) {
	const wave = 1 << 16
	h200, h100, consumer := Card{wave, 18.4}, Card{wave, 12.8}, Card{wave, 3.1}
	for _, c := range []struct {
		coordinate, points int
		on                 Card
		rounds             int
	}{
		{32, 1 << 24, h200, 1},
		{32, 1 << 20, h200, 0},
		{32, 1 << 24, h100, 0},
		{48, 1 << 22, h100, 3},
		{64, 1 << 22, h100, 4},
		{64, 1 << 12, h100, 0},
		{96, 1 << 22, consumer, 0},
	} {
		p := Group{CoordinateBytes: c.coordinate}.BestWithin(1<<40, Best(c.points, Scalars{Bits: 254, MayNegate: true}, 1), 1, c.on)
		require.Equal(t, c.rounds, p.Rounds, "%+v", c)
	}
}

// This repeats how kernels/msm/accumulate.cuh cuts the entries, and gives each warp its rows.
func TestSumsHasRoomForEveryWarpsRows(t *testing.T) {
	const warp = 32
	rng := rand.New(rand.NewPCG(3, 4))
	for range 10_000 {
		p := Plan{Points: logUniform(rng, 28), Windows: 1, Batch: 1, Rounds: 1 + rng.IntN(4)}
		total, used := logUniform(rng, 28)%p.Entries()+1, min(warp*logUniform(rng, 15), p.Segments())
		length := max((total/used/2+1)*2, tiles.MinSegment)
		require.LessOrEqual(t, ceilDiv(ceilDiv(total, length), warp)*warp*(length-length>>(p.Rounds+1)), p.Sums(), "%d of %+v in %d", total, p, used)
	}
}
