package cardmemory

import (
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/msmplan"
	"github.com/gnitro/gnitro/internal/ops/sparse"
)

// randomKey has a domain of up to 2^26. One in five has no circuit, as when a key is inspected alone.
func randomKey(rng *rand.Rand) ops.KeyShape {
	domain := 1 << rng.IntN(27)
	wires := 1 + rng.IntN(2*domain)
	key := ops.KeyShape{
		Curve: curve.All[rng.IntN(len(curve.All))], Domain: domain, Wires: wires,
		A: rng.IntN(wires + 1), B: rng.IntN(wires + 1), K: rng.IntN(wires), Z: domain - 1,
	}
	for range rng.IntN(3) {
		key.Committed = append(key.Committed, rng.IntN(wires))
	}
	if rng.IntN(5) > 0 {
		key.Rows, key.Coefficients, key.LongestRow = 1+rng.IntN(domain), 1+rng.IntN(1000), 1+rng.IntN(wires)
		for i := range key.Terms {
			key.Terms[i] = key.LongestRow + rng.IntN(8*key.Rows)
		}
	}
	return key
}

// sample is a key's layout within a budget.
type sample struct {
	key    ops.KeyShape
	needs  ops.Needs
	budget int
	layout ops.Layout
}

// samples has budgets at both ends of each key's needs, and between them.
var samples = sync.OnceValue(func() (all []sample) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range 100 {
		key := randomKey(rng)
		needs := Needs(key)
		budgets := []int{needs.Least, max(needs.Most-1, needs.Least), needs.Most}
		for range 3 {
			budgets = append(budgets, needs.Least+rng.IntN(needs.Most-needs.Least+1))
		}
		for _, budget := range budgets {
			all = append(all, sample{key, needs, budget, Within(key, budget)})
		}
	}
	return all
})

func TestALayoutStaysWithinAnyBudgetFromTheLeastUp(t *testing.T) {
	for _, s := range samples() {
		require.LessOrEqual(t, s.layout.Bytes, s.budget, "%+v", s)
		require.GreaterOrEqual(t, s.layout.Bytes, s.needs.Least, "%+v", s)
	}
}

func TestEverythingIsResidentFromTheMostUpAndNothingBelow(t *testing.T) {
	for _, s := range samples() {
		resident := s.key.AllResident()
		if resident.Bytes = s.needs.Most; s.budget >= resident.Bytes {
			require.Equal(t, resident, s.layout)
			continue
		}
		require.Len(t, s.layout.Sets, len(resident.Sets))
		require.NotContains(t, slices.Concat(s.layout.Matrices[:], s.layout.Sets), ops.Resident, "%+v", s)
	}
}

// pointsOf lists the size and the group of each set, in a layout's order.
func pointsOf(key ops.KeyShape) (points []int, groups []msmplan.Group) {
	points = []int{key.Z, key.B, key.A, key.K}
	for _, committed := range key.Committed {
		points = append(points, committed, committed)
	}
	groups = slices.Repeat([]msmplan.Group{{CoordinateBytes: key.Curve.PointBytes(0, curve.Compressed)}}, len(points))
	groups[1].CoordinateBytes = key.Curve.PointBytes(1, curve.Compressed)
	return points, groups
}

func TestASlotHoldsAChunkOfEverySetAndTheLongestRow(t *testing.T) {
	for _, s := range samples() {
		if s.budget >= s.needs.Most {
			continue
		}
		require.GreaterOrEqual(t, s.layout.SlotBytes, sparse.BandBytes(1, s.key.LongestRow), "%+v", s)
		require.Equal(t, s.layout.SlotBytes, msmplan.Footprint(s.layout.SlotBytes), "the driver rounds no slot up")
		scalars := msmplan.Scalars{Bits: s.key.Curve.Scalar.Modulus.BitLen(), MayNegate: true}
		points, groups := pointsOf(s.key)
		for i, g := range groups {
			_, fits := g.Chunk(points[i], scalars, s.layout.SlotBytes)
			require.True(t, fits || points[i] == 0, "set %d of %+v", i, s)
		}
	}
}

func TestALayoutCountsAllThatItKeepsOnTheCard(t *testing.T) {
	placed := map[ops.Placement]int{}
	for _, s := range samples() {
		kept := ops.Slots*s.layout.SlotBytes + (s.key.Wires+3*s.key.Domain)*s.key.Curve.Scalar.Bytes()
		points, groups := pointsOf(s.key)
		for i, placement := range s.layout.Sets {
			if placed[placement]++; placement != ops.Streamed {
				kept += points[i] * 2 * groups[i].CoordinateBytes
			}
		}
		for i, placement := range s.layout.Matrices {
			if placement != ops.Streamed {
				kept += s.key.Terms[i] * 2 * msmplan.WordBytes
			}
		}
		require.GreaterOrEqual(t, s.layout.Bytes, kept, "%+v", s)
	}
	require.Len(t, placed, 3, "the keys and budgets reach every placement")
}
