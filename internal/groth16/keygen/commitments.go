package keygen

import (
	"context"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/sparse"
)

// commitmentKeys makes the Pedersen keys, whose bases have the logarithms k at the committed wires.
// Each commitment has its own σ. The wires of all lie side by side in one vector, so that the work is
// linear in their number.
func (g *generator[F, G1, G2]) commitmentKeys(s *secrets[F], k ops.Vector[F]) (keys []gnarktypes.CommitmentKey[G1], checks []gnarktypes.CommitmentCheck[G2]) {
	if len(g.system.Commitments) == 0 {
		return nil, nil
	}
	var wires []int
	bounds := []int{0}
	for _, commitment := range g.system.Commitments {
		wires = append(wires, commitment.PrivateCommitted...)
		bounds = append(bounds, len(wires))
	}
	logarithms, all := g.gather(k, wires), circuit.First(len(wires))
	basis := multiples(g, g.G1, logarithms, all)

	base := s.random()
	inG2 := []*F{base}
	for i := range g.system.Commitments {
		sigma := s.random()
		inG2 = append(inG2, s.neg(s.mul(sigma, base)))
		if g.err == nil {
			own := logarithms.Slice(bounds[i], bounds[i+1])
			g.scale(own, sigma, own)
		}
	}
	timesSigma, verifying := multiples(g, g.G1, logarithms, all), points(g, g.G2, inG2...)

	for i := range g.system.Commitments {
		begin, end := bounds[i], bounds[i+1]
		keys = append(keys, gnarktypes.CommitmentKey[G1]{Basis: basis[begin:end:end], BasisExpSigma: timesSigma[begin:end:end]})
		checks = append(checks, gnarktypes.CommitmentCheck[G2]{G: verifying[0], GSigmaNeg: verifying[1+i]})
	}
	return keys, checks
}

// gather returns v's elements at the given places, as the product with a matrix of one 1 in each row.
func (g *generator[F, G1, G2]) gather(v ops.Vector[F], places []int) ops.Vector[F] {
	m := &sparse.Matrix[F]{Columns: g.system.Wires, Starts: []uint32{0}, Coefficients: g.system.Coefficients[:sparse.One+1]}
	for _, place := range places {
		m.Terms = append(m.Terms, sparse.Term{Coefficient: sparse.One, Column: uint32(place)})
		m.Starts = append(m.Starts, uint32(len(m.Terms)))
	}
	gathered := g.vector(len(places))
	g.do(func() error {
		loaded, err := g.Field.NewMatrix(m, ops.Resident)
		if err != nil {
			return err
		}
		return loaded.Apply(context.Background(), gathered, v, 1)
	})
	return gathered
}
