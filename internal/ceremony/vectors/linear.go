package vectors

import (
	"context"
	"math/bits"

	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/sparse"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// Each grain is under a millisecond of work.
const (
	swapGrain       = 1 << 13
	differenceGrain = 1 << 8
)

// Scale multiplies point i by first·ratioⁱ, in place. The factors may be secret: no copy of them outlives the session.
func (g *Group[F, P]) Scale(ctx context.Context, points []P, first, ratio *F) error {
	return g.inShare(ctx, func() error { return g.group.Scale(ctx, points, first, ratio, g.budget) })
}

// LagrangeWork is the progress that ToLagrange makes on n points: the number of its butterflies.
func LagrangeWork(n int) int { return n / 2 * (bits.Len(uint(n)) - 1) }

// ToLagrange turns the points τʲ·G into Lᵢ(τ)·G, in place. Lᵢ is 1 at the i-th power of gnark-crypto's root of unity.
func (g *Group[F, P]) ToLagrange(ctx context.Context, points []P) error {
	logSize, err := ops.Log2(len(points))
	if err != nil {
		return err
	}
	parallel.Ranges(len(points), swapGrain, func(begin, end int) {
		for i := begin; i < end; i++ {
			if j := int(bits.Reverse64(uint64(i)) >> (64 - logSize)); i < j {
				points[i], points[j] = points[j], points[i]
			}
		}
	})
	return g.inShare(ctx, func() error { return g.group.ToLagrange(ctx, points, g.scalars.One, g.scalars.One, g.budget) })
}

// ApplyMatrix returns a sum for each row of m, given a point for each column. Its progress is m's terms.
func (g *Group[F, P]) ApplyMatrix(ctx context.Context, m *sparse.Matrix[F], points []P) ([]P, error) {
	sums := make([]P, m.Rows())
	return sums, g.inShare(ctx, func() error { return g.group.ApplyMatrix(ctx, sums, m, points, g.budget) })
}

// Differences returns a[i] - b[i] for each point of a. It runs on the host, and makes no progress.
func (g *Group[F, P]) Differences(a, b []P) []P {
	differences := make([]P, len(a))
	parallel.Ranges(len(a), differenceGrain, func(begin, end int) {
		for i := begin; i < end; i++ {
			differences[i] = g.host.Add(a[i], g.host.Neg(b[i]))
		}
	})
	return differences
}
