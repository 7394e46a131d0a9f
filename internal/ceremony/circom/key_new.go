package circom

import (
	"context"
	"fmt"
	"io"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/groth16/snarkjs"
	"github.com/gnitro/gnitro/internal/ops/sparse"
	"github.com/gnitro/gnitro/internal/support/parallel"
	"github.com/gnitro/gnitro/internal/support/stages"
)

func (c *ceremony[F, G1, G2]) NewKey(ctx context.Context, to io.Writer, r1cs *circomfile.Circuit, p *circomfile.PowersOfTau) (Hash, error) {
	key, domain, err := c.startKey(ctx, r1cs, p)
	if err != nil {
		return Hash{}, err
	}
	// The order of the sections is snarkjs's. The matrices are written while the points are computed, and the
	// points while they are hashed.
	w := circomfile.NewKeyWriter(to, c.Curve, key, r1cs.Wires, r1cs.Public, domain)
	if err := runAll(stages.Count(ctx, c.finishKeyWork(key, domain)),
		func(ctx context.Context) error { return c.finishKey(ctx, key, r1cs.Public, domain, p) },
		stage("write matrices", func(context.Context) error {
			circomfile.WriteMatrices(w, c.Curve.Fr, key.Matrices)
			return w.Err()
		}),
	); err != nil {
		return Hash{}, err
	}
	var hash Hash
	if err := runAll(ctx,
		stage("write points", func(context.Context) error {
			w.Section(circomfile.InputsSection, curve.Bytes(key.Inputs))
			w.Section(circomfile.HSection, curve.Bytes(key.H))
			w.Section(circomfile.CSection, curve.Bytes(key.C))
			w.Section(circomfile.ASection, curve.Bytes(key.A))
			w.Section(circomfile.B1Section, curve.Bytes(key.B1))
			w.Section(circomfile.B2Section, curve.Bytes(key.B2))
			return w.Err()
		}),
		stage("circuit hash", func(ctx context.Context) (err error) {
			hash, err = c.circuitHash(ctx, key, p, 0)
			return err
		}),
	); err != nil {
		return Hash{}, err
	}
	return hash, w.KeyContributions(hash, nil)
}

// startKey returns a key with its matrices and its single points, and the size of its domain.
func (c *ceremony[F, G1, G2]) startKey(ctx context.Context, r1cs *circomfile.Circuit, p *circomfile.PowersOfTau) (*snarkjs.Key[F, G1, G2], int, error) {
	if err := r1cs.CheckForSetup(); err != nil {
		return nil, 0, blame("the .r1cs", err)
	}
	if err := p.Serves(r1cs.Curve, snarkjs.DomainSize(r1cs.Rows+r1cs.Public)); err != nil {
		return nil, 0, err
	}
	if err := p.RequirePrepared(); err != nil {
		return nil, 0, err
	}
	key, err := c.initialHeader(p)
	if err != nil {
		return nil, 0, err
	}
	if err := stages.Run(ctx, "read circuit", func() (err error) {
		key.Matrices, err = circomfile.CircuitMatrices(r1cs, c.Curve.Fr)
		return blame("the .r1cs is damaged", err)
	}); err != nil {
		return nil, 0, err
	}
	return key, key.AddPublicRows(r1cs.Public), nil
}

// initialHeader returns the single points of a key with no contribution, in which γ and δ are 1.
func (c *ceremony[F, G1, G2]) initialHeader(p *circomfile.PowersOfTau) (*snarkjs.Key[F, G1, G2], error) {
	key := &snarkjs.Key[F, G1, G2]{
		Alpha1: circomfile.TauPoints[G1](p, circomfile.AlphaTauG1)[0],
		Beta1:  circomfile.TauPoints[G1](p, circomfile.BetaTauG1)[0],
		Beta2:  circomfile.TauPoints[G2](p, circomfile.BetaG2)[0],
		Gamma2: c.g2.host.Generator, Delta1: c.g1.host.Generator, Delta2: c.g2.host.Generator,
	}
	if err := c.g1.checkFinite(key.Alpha1); err != nil {
		return nil, blame(inPtau(circomfile.AlphaTauG1), err)
	}
	if err := c.g1.checkFinite(key.Beta1); err != nil {
		return nil, blame(inPtau(circomfile.BetaTauG1), err)
	}
	return key, blame(inPtau(circomfile.BetaG2), c.g2.checkFinite(key.Beta2))
}

func inPtau(s circomfile.TauSection) string { return fmt.Sprintf("the .ptau's %s", s) }

// checker returns a check of points that start at the given index of a section of the .ptau.
func (g *group[F, P]) checker(s circomfile.TauSection, points []P, begin int) func(context.Context) error {
	return func(ctx context.Context) error { return blame(inPtau(s), g.checkAt(ctx, points, begin)) }
}

// finishKey computes the lists of points: each wire's polynomials at τ, from the Lagrange bases.
func (c *ceremony[F, G1, G2]) finishKey(ctx context.Context, key *snarkjs.Key[F, G1, G2], public, domain int, p *circomfile.PowersOfTau) error {
	a, b, rows := key.Matrices[0], key.Matrices[1], key.Matrices[0].Rows()
	basis := circomfile.LagrangeBasis[G1](p, circomfile.TauG1, domain)[:rows]
	basisG2 := circomfile.LagrangeBasis[G2](p, circomfile.TauG2, domain)[:rows]
	alphaBasis := circomfile.LagrangeBasis[G1](p, circomfile.AlphaTauG1, domain)[:rows]
	betaBasis := circomfile.LagrangeBasis[G1](p, circomfile.BetaTauG1, domain)[:rows]
	double := circomfile.LagrangeBasis[G1](p, circomfile.TauG1, 2*domain)
	if err := stages.Run(ctx, "check .ptau", func() error {
		return runAll(ctx,
			c.g2.checker(circomfile.TauG2.Lagrange(), basisG2, domain-1),
			c.g1.checker(circomfile.TauG1.Lagrange(), basis, domain-1),
			c.g1.checker(circomfile.AlphaTauG1.Lagrange(), alphaBasis, domain-1),
			c.g1.checker(circomfile.BetaTauG1.Lagrange(), betaBasis, domain-1),
			c.g1.checker(circomfile.TauG1.Lagrange(), double, 2*domain-1),
			c.g1.checker(circomfile.TauG1, hashedPowers[G1](p, domain), 0))
	}); err != nil {
		return err
	}

	// a·b - c is zero on the domain, so its values at the odd points of the domain twice as large determine it.
	key.H = parallel.Gather(double, domain, func(i int) int { return 2*i + 1 })
	return runAll(ctx,
		stage("B in G2", func(ctx context.Context) (err error) {
			key.B2, err = c.g2.columnSums(ctx, b, basisG2)
			return err
		}),
		stage("IC and C", func(ctx context.Context) error {
			sums, err := c.g1.columnSums(ctx, sparse.Stack(key.Matrices[:]...), parallel.Concat(betaBasis, alphaBasis, basis))
			if err == nil {
				key.Inputs, key.C = sums[:public], sums[public:]
			}
			return err
		}),
		stage("A", func(ctx context.Context) (err error) {
			key.A, err = c.g1.columnSums(ctx, a, basis)
			return err
		}),
		stage("B in G1", func(ctx context.Context) (err error) {
			key.B1, err = c.g1.columnSums(ctx, b, basis)
			return err
		}))
}

// finishKeyWork is the progress that finishKey makes.
func (c *ceremony[F, G1, G2]) finishKeyWork(key *snarkjs.Key[F, G1, G2], domain int) int {
	a, b, cs := key.Matrices[0], key.Matrices[1], key.Matrices[2]
	work := 4*a.Rows() + 4*domain + 2*len(a.Terms) + 3*len(b.Terms) + len(cs.Terms)
	if c.g1.onCard {
		work += 6*a.Rows() + 8*a.Columns
	}
	return work
}
