package circom

import (
	"context"
	"math/bits"
	"sync"

	"github.com/gnitro/gnitro/internal/format/circomfile"
)

// sectionVerifier verifies a list of powers Pᵢ and its Lagrange bases. It sums ρⁱ·Pᵢ once, for a random ρ. The whole
// sum shows that the points are powers of τ, and its first n terms are what the basis of n points must give too.
//
// Its steps are listed in their order. Each needs those above it to have passed on the whole section.
type sectionVerifier interface {
	id() circomfile.TauSection
	// addChunk requires some of the powers to be in the subgroup, and adds them to the sum.
	addChunk(ctx context.Context, begin, end int) error
	// checkPowers requires the first point to be the record's, and each of the others to be τ times the one before.
	checkPowers() error
	// checkLagrangePoints requires some points of the section of bases to be in the subgroup.
	checkLagrangePoints(ctx context.Context, begin, end int) error
	// checkLagrange compares the basis of n points with the powers.
	checkLagrange(ctx context.Context, n int) error
}

// verifyPasses is the progress that a sectionVerifier makes for each point: a check and a sum.
const verifyPasses = 2

// verifier is the sectionVerifier for points of type P.
type verifier[F, P comparable] struct {
	*powers[F, P]
	rho   F
	mutex sync.Mutex
	// sums[k] has the terms whose i has k bits, so that the terms of each domain are some of these in full.
	sums []P
}

func (s *powers[F, P]) newVerifier() (sectionVerifier, error) {
	v := &verifier[F, P]{powers: s, sums: make([]P, bits.Len(uint(len(s.points())))+1)}
	return v, s.field.SetRandomUnit(&v.rho)
}

func (v *verifier[F, P]) addChunk(ctx context.Context, begin, end int) error {
	if err := v.checkAt(ctx, v.between(begin, end), begin); err != nil {
		return blame(v.section.String(), err)
	}
	for begin < end {
		k := bits.Len(uint(begin))
		limit := min(end, 1<<k)
		sum, err := v.sumOverPowers(ctx, v.rho, begin, limit, v.between)
		if err != nil {
			return err
		}
		v.mutex.Lock()
		v.sums[k] = v.host.Add(v.sums[k], sum)
		v.mutex.Unlock()
		begin = limit
	}
	return nil
}

// checkPowers tests τ·Σ ρⁱ·Pᵢ₋₁ = Σ ρⁱ·Pᵢ over 0 < i < n. Other points pass for fewer than n values of ρ.
func (v *verifier[F, P]) checkPowers() error {
	g, points, sum := v.host, v.points(), v.host.Sum(v.sums)
	n := len(points)
	if err := v.checkStart(); err != nil || n == 1 {
		return err
	}
	lastTerm := g.Mul(points[n-1], *v.field.Pow(new(F), &v.rho, n-1))
	withoutLast, withoutFirst := g.Add(sum, g.Neg(lastTerm)), g.Add(sum, g.Neg(points[0]))
	return blame(v.section.String(), v.requireFollows(g.Mul(withoutLast, v.rho), withoutFirst))
}

func (v *verifier[F, P]) checkLagrangePoints(ctx context.Context, begin, end int) error {
	bases := v.section.Lagrange()
	return blame(bases.String(), v.checkAt(ctx, circomfile.TauPoints[P](v.file, bases)[begin:end], begin))
}

func (v *verifier[F, P]) checkLagrange(ctx context.Context, n int) error {
	basis, byPowers := circomfile.LagrangeBasis[P](v.file, v.section, n), v.host.Sum(v.sums[:bits.Len(uint(n))])
	return blame(v.section.Lagrange().String(), v.checkBasis(ctx, basis, v.rho, byPowers))
}
