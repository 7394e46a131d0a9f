package mpc

import (
	"context"
	"fmt"

	"github.com/gnitro/gnitro/internal/ceremony/vectors"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/ops/sparse"
	"github.com/gnitro/gnitro/internal/support/parallel"
	"github.com/gnitro/gnitro/internal/support/stages"
)

// evaluationWork is the progress that evaluate makes.
func (r r1cs[F]) evaluationWork(domain int) int {
	return 4*vectors.LagrangeWork(domain) + 2*len(r.matrices[0].Terms) + 3*len(r.matrices[1].Terms) + len(r.matrices[2].Terms)
}

// evaluate returns each wire's polynomials at τ, which are the transposed matrices times the Lagrange basis at τ.
func (s session[F, G1, G2]) evaluate(ctx context.Context, r r1cs[F], c *gnarktypes.Commons[G1, G2]) (*gnarkfile.Columns[G1, G2], error) {
	n, rows := c.Domain(), r.Rows
	basis, basisG2 := parallel.Concat(c.G1.Tau[:n]), parallel.Concat(c.G2.Tau)
	alphaBasis, betaBasis := parallel.Concat(c.G1.AlphaTau), parallel.Concat(c.G1.BetaTau)
	var a, b, all *sparse.Matrix[F]
	if err := stages.Run(ctx, "Lagrange bases", func() error {
		return together(
			func() error { return s.G2.ToLagrange(ctx, basisG2) },
			func() error { return s.G1.ToLagrange(ctx, basis) },
			func() error { return s.G1.ToLagrange(ctx, alphaBasis) },
			func() error { return s.G1.ToLagrange(ctx, betaBasis) },
			func() error { a = r.matrices[0].Transpose(); return nil },
			func() error { b = r.matrices[1].Transpose(); return nil },
			func() error { all = sparse.Stack(r.matrices[:]...).Transpose(); return nil },
		)
	}); err != nil {
		return nil, err
	}
	columns := &gnarkfile.Columns[G1, G2]{}
	return columns, stages.Run(ctx, "evaluate wires", func() error {
		return together(
			func() (err error) { columns.B2, err = s.G2.ApplyMatrix(ctx, b, basisG2[:rows]); return err },
			func() (err error) { columns.A, err = s.G1.ApplyMatrix(ctx, a, basis[:rows]); return err },
			func() (err error) { columns.B1, err = s.G1.ApplyMatrix(ctx, b, basis[:rows]); return err },
			func() (err error) { // K is β·u + α·v + w, so each of the three matrices has its own basis.
				columns.K, err = s.G1.ApplyMatrix(ctx, all, parallel.Concat(betaBasis[:rows], alphaBasis[:rows], basis[:rows]))
				return err
			},
		)
	})
}

// checkWork is the progress of checking the columns' points, and of checkColumns.
func (r r1cs[F]) checkWork(domain int) int { return 8*r.Wires + 6*domain }

// checkColumns compares a random combination of each list with what it should be. The wires' polynomials under the
// same weights add up to one polynomial, whose coefficients times the powers of τ give its value at τ.
func (s session[F, G1, G2]) checkColumns(ctx context.Context, r r1cs[F], c *gnarktypes.Commons[G1, G2], columns *gnarkfile.Columns[G1, G2]) error {
	weights := s.G1.Weights(r.Wires)
	p := r.polynomials(weights, c.Domain())
	return together(
		func() error { return checkSum(ctx, s.G1, s.Curve.G1, "G1.A", columns.A, weights, p[:1], c.G1.Tau) },
		func() error { return checkSum(ctx, s.G1, s.Curve.G1, "G1.B", columns.B1, weights, p[1:2], c.G1.Tau) },
		func() error { return checkSum(ctx, s.G2, s.Curve.G2, "G2.B", columns.B2, weights, p[1:2], c.G2.Tau) },
		func() error { return s.checkK(ctx, "G1.K", c, columns.K, weights, p) },
	)
}

func (s session[F, G1, G2]) checkK(ctx context.Context, part string, c *gnarktypes.Commons[G1, G2], k []G1, weights []F, polynomials [][]F) error {
	return checkSum(ctx, s.G1, s.Curve.G1, part, k, weights, polynomials, c.G1.BetaTau, c.G1.AlphaTau, c.G1.Tau)
}

// polynomials returns, for each matrix, the coefficients of the weighted sum of its wires' polynomials.
func (r r1cs[F]) polynomials(weights []F, domain int) [][]F {
	fft := r.Field.NewFFT(uint64(domain), r.Field.Shift)
	polynomials := make([][]F, len(r.matrices))
	for i, m := range r.matrices {
		values := make([]F, domain)
		copy(values, circuit.Apply(r.Field, m, weights))
		polynomials[i] = bitReversed(values, domain)
		fft(polynomials[i], curve.FFTMode{Inverse: true, FromBitReversed: true})
	}
	return polynomials
}

// checkSum requires the weighted sum of points to be the sum of some polynomials, each on its own list of powers.
func checkSum[F, P comparable](
	ctx context.Context, group *vectors.Group[F, P], host *curve.Group[F, P], part string, points []P, weights []F, polynomials [][]F, powers ...[]P,
) error {
	found, err := group.MSM(ctx, points, weights)
	if err != nil {
		return err
	}
	values := make([]P, len(polynomials))
	for i, coefficients := range polynomials {
		if values[i], err = group.MSM(ctx, powers[i][:len(coefficients)], coefficients); err != nil {
			return err
		}
	}
	if found != host.Sum(values) {
		return fmt.Errorf("%s is not what this circuit and this phase 1 give", part)
	}
	return nil
}
