package msmplan

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/ops/tiles"
)

func TestFittingIsTheLargestAllocationWithinABudget(t *testing.T) {
	budgets := []int{0, granularity - 1, granularity, page / 2, page/2 + 1, page - 1, page, page + 1}
	rng := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		budgets = append(budgets, logUniform(rng, 36))
	}
	for _, budget := range budgets {
		require.GreaterOrEqual(t, Footprint(budget), budget)
		require.Equal(t, Footprint(budget), Footprint(Footprint(budget)))
		require.LessOrEqual(t, Footprint(Fitting(budget)), budget)
		require.Greater(t, Footprint(Fitting(budget)+1), budget)
	}
}

func TestTheScratchHoldsAnyMergingOfAnyPart(t *testing.T) {
	forRandomMSMs(func(m msm, rng *rand.Rand) {
		require.Zero(t, Best(m.Points, m.Scalars, 1).Scratch().Classes)
		m.Scalars.MayRepeat = true
		whole := New(m.Points, m.Scalars, minWidth+rng.IntN(maxWidth-minWidth+1), 1+rng.IntN(tiles.MaxTables))
		s, part := whole.Scratch(), whole.Part(1+rng.IntN(m.Points))
		for _, classes := range []int{min(1, s.Classes), min(logUniform(rng, 22), s.Classes), s.Classes} {
			merging, _ := part.Merge(part.Points, classes)
			for _, p := range []Plan{part, merging.ByClass, merging.Distinct} {
				require.LessOrEqual(t, p.Entries(), whole.Entries(), "%+v in %+v", p, whole)
				require.LessOrEqual(t, p.Groups(), s.Groups, "%+v in %+v", p, whole)
				require.LessOrEqual(t, p.Buckets(), s.BucketCounters, "%+v in %+v", p, whole)
				require.LessOrEqual(t, max(p.GroupBits, p.BucketBits-p.GroupBits), tiles.SortBits, "%+v", p)
			}
			require.GreaterOrEqual(t, merging.ByClass.Buckets(), classes)
			require.LessOrEqual(t, max(classes, merging.Distinct.Buckets()), s.Buckets, "%d classes in %+v", classes, whole)
			require.LessOrEqual(t, part.BitSums()+merging.Distinct.BitSums(), s.BitSums, "%d classes in %+v", classes, whole)
		}
	})
}

func TestAChunkFitsAnyBudgetFromTheLeastUp(t *testing.T) {
	forRandomMSMs(func(m msm, rng *rand.Rand) {
		least, whole := m.Group.ChunkBytes(m.Points, m.Scalars)
		_, fits := m.Group.Chunk(m.Points, m.Scalars, least-1)
		require.False(t, fits, "%+v", m)

		previous := 0
		for _, budget := range []int{least, least + rng.IntN(whole-least+1), whole} {
			p, fits := m.Group.Chunk(m.Points, m.Scalars, budget)
			require.True(t, fits, "%+v in %d", m, budget)
			requireRunnable(t, p)
			require.Equal(t, 1, p.Tables)
			require.LessOrEqual(t, m.Group.Bytes(p)+Footprint(p.Points*WordBytes), budget, "%+v", m)
			require.GreaterOrEqual(t, p.Points*maxChunks, m.Points, "%+v in %d", m, budget)
			require.GreaterOrEqual(t, p.Points, min(m.Points, minChunk), "%+v in %d", m, budget)
			require.GreaterOrEqual(t, p.Points, previous, "a larger budget gives no smaller chunks: %+v in %d", m, budget)
			previous = p.Points
		}
		require.Equal(t, m.Points, previous, "the whole budget cuts nothing")
	})
}
