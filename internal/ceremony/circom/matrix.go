package circom

import (
	"context"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/ops/sparse"
)

// columnSums returns mᵀ·points. A card's result is verified. The CPU's is not, since that takes longer than the product.
func (g *group[F, P]) columnSums(ctx context.Context, m *sparse.Matrix[F], points []P) ([]P, error) {
	sums, err := g.ApplyMatrix(ctx, m.Transpose(), points)
	if err != nil || !g.onCard {
		return sums, err
	}
	return sums, g.checkColumnSums(ctx, m, points, sums)
}

// checkColumnSums draws weights w. The sums under w must add up to the points under m·w.
func (g *group[F, P]) checkColumnSums(ctx context.Context, m *sparse.Matrix[F], points, sums []P) error {
	if err := g.checkResult(ctx, sums); err != nil {
		return err
	}
	weights := g.Weights(len(sums))
	found, err := g.MSM(ctx, sums, weights)
	if err != nil {
		return err
	}
	want, err := g.MSM(ctx, points, circuit.Apply(g.field, m, weights))
	if err == nil && found != want {
		return ErrFault
	}
	return err
}
