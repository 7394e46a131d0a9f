package keygen

import (
	"cmp"
	"context"
	"errors"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/groth16/snarkjs"
	"github.com/gnitro/gnitro/internal/ops"
)

// Circom makes a .zkey. The key takes the matrices over, and adds rows to them.
func Circom[F, G1, G2 comparable](
	ctx context.Context, b backend.Backend, on *curve.Curve[F, G1, G2], s *circuit.Summary, matrices circuit.Matrices[F],
) (key *snarkjs.Key[F, G1, G2], err error) {
	if len(s.Commitments) > 0 {
		return nil, errors.New("the circuit has commitments, which a .zkey cannot hold")
	}
	key = &snarkjs.Key[F, G1, G2]{Matrices: matrices}
	return key, run(ctx, b, on, nil, func(g *generator[F, G1, G2]) error { return g.generateCircom(s.Public, key) })
}

// generateCircom differs from gnark's setup in its rows, and in H: a·b - c is zero on the domain, so
// it is the sum of its values at the odd points of the domain twice as large, times their Lagrange basis.
func (g *generator[F, G1, G2]) generateCircom(public int, key *snarkjs.Key[F, G1, G2]) error {
	s := newSecrets(g.host, baseSecrets)
	defer s.wipe()
	tau, alpha, beta, gamma, delta := s.random(), s.random(), s.random(), s.random(), s.random()

	n := key.AddPublicRows(public)
	domain, err := snarkjs.NewDomain(g.host, n)
	if err != nil {
		return err
	}
	double, err := snarkjs.NewDomain(g.host, 2*n)
	if err != nil {
		return err
	}
	u, v, w := g.columns(key.Matrices, domain.Place, g.lagrange(s, tau, n))
	k := g.combineColumns(u, v, w, alpha, beta)

	all, odd := circuit.First(key.Matrices[0].Columns), make(ops.Selection, n)
	for i := range odd {
		odd[i] = uint32(double.Place(2*i + 1))
	}
	key.A, key.B1, key.B2 = multiples(g, g.G1, u, all), multiples(g, g.G1, v, all), multiples(g, g.G2, v, all)
	key.C = multiples(g, g.G1, g.scale(u, s.inverse(delta), k), all[public:])
	key.Inputs = multiples(g, g.G1, g.scale(u, s.inverse(gamma), k), all[:public])
	h := g.lagrange(s, tau, 2*n)
	key.H = multiples(g, g.G1, g.scale(h, s.inverse(delta), h), odd)

	p1, p2 := points(g, g.G1, alpha, beta, delta), points(g, g.G2, beta, delta, gamma)
	key.Alpha1, key.Beta1, key.Delta1 = p1[0], p1[1], p1[2]
	key.Beta2, key.Delta2, key.Gamma2 = p2[0], p2[1], p2[2]
	return cmp.Or(s.err, g.err)
}
