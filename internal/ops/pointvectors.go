package ops

import (
	"context"
	"errors"
	"fmt"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops/sparse"
)

// PointVectors is linear algebra on arrays of points on the host, all of which are in the subgroup. A card works in
// short launches, between which other operations run and a cancellation is noticed. It holds at most budget bytes, and
// streams what is larger. A budget of under a few points fails with backend.ErrNoMemory. After an error the results are void.
//
// Each operation advances the context's progress: by its points, its butterflies or its terms.
type PointVectors[F, P comparable] interface {
	// Scale multiplies point i by first·ratioⁱ, in place. The factors may be secret: all that is derived from them is wiped.
	Scale(ctx context.Context, points []P, first, ratio *F, budget int) error
	// ToLagrange is an NTT over points, in place. It takes a point τʲ·G for each j < n, in bit-reversed order, and
	// leaves scale·Lᵢ(τ)·G in natural order. Lᵢ is the polynomial that is 1 at shift·ωⁱ and 0 on the rest of that coset.
	ToLagrange(ctx context.Context, points []P, shift, scale F, budget int) error
	// ApplyMatrix sets sums, one for each row, to m times points, one for each column. They must not overlap.
	ApplyMatrix(ctx context.Context, sums []P, m *sparse.Matrix[F], points []P, budget int) error
}

// PointStage is one stage of ToLagrange. The points lie in runs of 2·Half. The k-th points a and b of a run's
// two halves become a ± twiddle·b, where the twiddle is Rootᵏ times First in the first run, and times Others in the rest.
type PointStage[F comparable] struct {
	Half                int
	Root, First, Others F
}

// PlanLagrange checks the arguments of ToLagrange, and returns its stages and the factor of the first point.
//
// Result i is scale/n times the sum of Pⱼ/(shift·ωⁱ)ʲ. The shift is folded into the twiddles. So is the factor
// scale/n: in each stage the first half of the first run has it already, and the second half gets it with its twiddles.
func PlanLagrange[F comparable](f *curve.Field[F], n int, shift, scale F) (stages []PointStage[F], factor F, err error) {
	logSize, root, err := DomainRoot(f, n)
	if err != nil {
		return nil, factor, err
	}
	if shift == *new(F) {
		return nil, factor, errors.New("expected the shift of a coset, found 0")
	}
	f.Mul(&factor, f.Inverse(&factor, f.SetUint64(&factor, uint64(n))), &scale)
	f.Inverse(&root, &root)
	f.Inverse(&shift, &shift)
	stages = make([]PointStage[F], logSize)
	for i := logSize - 1; i >= 0; i-- {
		stages[i] = PointStage[F]{Half: 1 << i, Root: root, First: *f.Mul(new(F), &shift, &factor), Others: shift}
		f.Mul(&root, &root, &root)
		f.Mul(&shift, &shift, &shift)
	}
	return stages, factor, nil
}

// CheckApplyMatrix checks the arguments of ApplyMatrix.
func CheckApplyMatrix[F, P comparable](sums []P, m *sparse.Matrix[F], points []P) error {
	if len(sums) != m.Rows() || len(points) != m.Columns {
		return fmt.Errorf("expected %d sums of %d points, found %d of %d", m.Rows(), m.Columns, len(sums), len(points))
	}
	return nil
}
