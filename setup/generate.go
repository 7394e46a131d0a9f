package setup

import (
	"cmp"
	"context"

	"github.com/consensys/gnark-crypto/ecc"
	"golang.org/x/sync/errgroup"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

// generator fills in a pair of keys. After a failure its steps do nothing, and err has the cause.
type generator[F, G1, G2 comparable] struct {
	*ops.Session[F, G1, G2]
	host   *curve.Field[F]
	system *circuit.System[F]

	pk  curve.ProvingKey[F, G1, G2]
	vk  curve.VerifyingKey[G1, G2]
	err error
}

// generate follows Groth's paper: with uᵢ, vᵢ and wᵢ the polynomials of wire i's columns, the keys
// hold uᵢ(τ), vᵢ(τ), kᵢ = β·uᵢ(τ) + α·vᵢ(τ) + wᵢ(τ) over δ or γ, and τⁱ·(τⁿ - 1)/δ.
func (g *generator[F, G1, G2]) generate() error {
	s := newSecrets(g.host, 32+4*len(g.system.Commitments))
	defer s.wipe()
	tau, alpha, beta, gamma, delta := s.random(), s.random(), s.random(), s.random(), s.random()
	one, pk, vk := &g.host.One, &g.pk, &g.vk

	pk.DomainSize = ecc.NextPowerOfTwo(uint64(g.system.Rows))
	n := int(pk.DomainSize)
	u, v, w := g.columns(g.lagrange(s, tau, n))
	k := g.combine(w, one, w, beta, u)
	k = g.combine(k, one, k, alpha, v)

	pk.G1.A = multiples(&g.err, g.G1, u, circuit.Unmarked(pk.InfinityA))
	pk.G1.B = multiples(&g.err, g.G1, v, circuit.Unmarked(pk.InfinityB))
	pk.G2.B = multiples(&g.err, g.G2, v, circuit.Unmarked(pk.InfinityB))
	z := g.powers(n, s.mul(s.sub(s.power(tau, n), one), s.inverse(delta)), tau)
	pk.G1.Z = multiples(&g.err, g.G1, z, circuit.First(n-1))

	// u has served, and takes the multiples of k.
	scaled := func(x *F) ops.Vector[F] { return g.combine(u, x, k, new(F), k) }
	pk.G1.K = multiples(&g.err, g.G1, scaled(s.inverse(delta)), g.system.PrivateWires())
	overGamma := s.inverse(gamma)
	vk.G1.K = multiples(&g.err, g.G1, scaled(overGamma), g.system.VerifierWires())

	// Committed wires are the verifier's in effect, so they are over γ. Each commitment has its own σ.
	base := s.random()
	for _, commitment := range g.system.Commitments {
		sigma, wires := s.random(), circuit.Indices(commitment.PrivateCommitted)
		pk.Commitments = append(pk.Commitments, curve.CommitmentKey[G1]{
			Basis:         multiples(&g.err, g.G1, scaled(overGamma), wires),
			BasisExpSigma: multiples(&g.err, g.G1, scaled(s.mul(sigma, overGamma)), wires),
		})
		check := points(g, g.G2, base, s.neg(s.mul(sigma, base)))
		vk.Commitments = append(vk.Commitments, curve.CommitmentCheck[G2]{G: check[0], GSigmaNeg: check[1]})
	}
	vk.Hashed = g.system.Commitments.GetPublicAndCommitmentCommitted(g.system.Commitments.CommitmentIndexes(), g.system.Public)

	p1, p2 := points(g, g.G1, alpha, beta, delta), points(g, g.G2, beta, delta, gamma)
	pk.G1.Alpha, pk.G1.Beta, pk.G1.Delta = p1[0], p1[1], p1[2]
	vk.G1.Alpha, vk.G1.Beta, vk.G1.Delta = p1[0], p1[1], p1[2]
	pk.G2.Beta, pk.G2.Delta = p2[0], p2[1]
	vk.G2.Beta, vk.G2.Delta, vk.G2.Gamma = p2[0], p2[1], p2[2]
	return cmp.Or(s.err, g.err)
}

// lagrange returns the Lagrange basis at τ. Its j-th member is Σ τⁱ·ω^(-ij)/n, which is the
// polynomial Σ τ^(n-i)·Xⁱ/n at ωʲ, less (τⁿ - 1)/n for that polynomial's constant term.
func (g *generator[F, G1, G2]) lagrange(s *secrets[F], tau *F, n int) ops.Vector[F] {
	one := &g.host.One
	tauN, overN := s.power(tau, n), s.inverse(g.host.SetUint64(s.zero(), uint64(n)))
	values := g.powers(n, tauN, s.inverse(tau))
	g.do(func() error {
		domain, err := g.Field.NewDomain(n)
		if err != nil {
			return err
		}
		return domain.Transform(ops.OneRow(values), ops.Transform[F]{In: ops.BitReversed, Shift: g.host.One})
	})
	return g.combine(values, overN, values, overN, g.powers(n, s.sub(one, tauN), one))
}

// columns weighs each wire's columns of A, B and C by the Lagrange basis, and sets the infinity masks.
func (g *generator[F, G1, G2]) columns(lagrange ops.Vector[F]) (u, v, w ops.Vector[F]) {
	results := [3]ops.Vector[F]{g.vector(g.system.Wires), g.vector(g.system.Wires), g.vector(g.system.Wires)}
	g.do(func() error {
		matrices, err := g.system.Matrices()
		if err != nil {
			return err
		}
		var group errgroup.Group
		for i, m := range matrices {
			group.Go(func() error {
				transposed, err := g.Field.NewMatrix(m.Transpose(), ops.Resident)
				if err != nil {
					return err
				}
				return transposed.Apply(context.Background(), results[i], lagrange)
			})
		}
		g.pk.InfinityA, g.pk.InfinityB = g.system.EmptyColumns(matrices[0]), g.system.EmptyColumns(matrices[1])
		return group.Wait()
	})
	return results[0], results[1], results[2]
}

func (g *generator[F, G1, G2]) do(step func() error) {
	if g.err == nil {
		g.err = step()
	}
}

func (g *generator[F, G1, G2]) vector(n int) (v ops.Vector[F]) {
	g.do(func() (err error) {
		v, err = g.Field.NewVector(n)
		return err
	})
	return v
}

func (g *generator[F, G1, G2]) powers(n int, scale, x *F) ops.Vector[F] {
	v := g.vector(n)
	g.do(func() error { return g.Field.Powers(v, scale, x) })
	return v
}

func (g *generator[F, G1, G2]) combine(z ops.Vector[F], x *F, a ops.Vector[F], y *F, b ops.Vector[F]) ops.Vector[F] {
	g.do(func() error { return g.Field.Combine(z, x, a, y, b) })
	return z
}

func multiples[F, P comparable](err *error, group ops.Group[F, P], v ops.Vector[F], selected ops.Selection) []P {
	products := make([]P, len(selected))
	if *err == nil {
		*err = group.Multiples(products, v, selected)
	}
	return products
}

// points multiplies the generator by a few secrets. gnark-crypto would take them as big integers,
// whose copies cannot be wiped.
func points[F, G1, G2, P comparable](g *generator[F, G1, G2], group ops.Group[F, P], scalars ...*F) []P {
	values := make([]F, len(scalars))
	defer clear(values)
	for i, x := range scalars {
		values[i] = *x
	}
	v := g.vector(len(values))
	g.do(func() error { return v.Upload(values) })
	return multiples(&g.err, group, v, circuit.First(len(values)))
}
