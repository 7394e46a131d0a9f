// Package keygen makes Groth16 keys on a back end, in gnark's form or in circom's.
package keygen

import (
	"cmp"
	"context"
	"sync"

	"github.com/consensys/gnark-crypto/ecc"
	"golang.org/x/sync/errgroup"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/ops"
)

// generator fills in a pair of keys. After a failure its steps do nothing, and err has the cause.
type generator[F, G1, G2 comparable] struct {
	*ops.Session[F, G1, G2]
	ctx    context.Context
	host   *curve.Field[F]
	system *circuit.System[F] // Nil for a circom key.
	err    error
}

// Gnark makes gnark's two keys.
func Gnark[F, G1, G2 comparable](
	ctx context.Context, b backend.Backend, on *curve.Curve[F, G1, G2], system *circuit.System[F],
) (pk *gnarktypes.ProvingKey[F, G1, G2], vk *gnarktypes.VerifyingKey[G1, G2], err error) {
	pk, vk = &gnarktypes.ProvingKey[F, G1, G2]{}, &gnarktypes.VerifyingKey[G1, G2]{}
	return pk, vk, run(ctx, b, on, system, func(g *generator[F, G1, G2]) error { return g.generate(pk, vk) })
}

func run[F, G1, G2 comparable](
	ctx context.Context, b backend.Backend, on *curve.Curve[F, G1, G2], system *circuit.System[F], generate func(*generator[F, G1, G2]) error,
) error {
	return ops.With(b, on, func(session *ops.Session[F, G1, G2]) error {
		return generate(&generator[F, G1, G2]{Session: session, ctx: ctx, host: on.Fr, system: system})
	})
}

// generate follows Groth's paper: with uᵢ, vᵢ and wᵢ the polynomials of wire i's columns, the keys
// hold uᵢ(τ), vᵢ(τ), kᵢ = β·uᵢ(τ) + α·vᵢ(τ) + wᵢ(τ) over δ or γ, and τⁱ·(τⁿ - 1)/δ.
func (g *generator[F, G1, G2]) generate(pk *gnarktypes.ProvingKey[F, G1, G2], vk *gnarktypes.VerifyingKey[G1, G2]) error {
	matrices, err := g.system.Matrices()
	if err != nil {
		return err
	}
	s := newSecrets(g.host, baseSecrets+secretsPerCommitment*len(g.system.Commitments))
	defer s.wipe()
	tau, alpha, beta, gamma, delta := s.random(), s.random(), s.random(), s.random(), s.random()

	pk.DomainSize = ecc.NextPowerOfTwo(uint64(g.system.Rows))
	n := int(pk.DomainSize)
	var masks sync.WaitGroup
	masks.Go(func() {
		pk.InfinityA, pk.InfinityB = g.system.EmptyColumns(matrices[0]), g.system.EmptyColumns(matrices[1])
	})
	u, v, w := g.columns(matrices, nil, g.lagrange(s, tau, n))
	k := g.combineColumns(u, v, w, alpha, beta)
	masks.Wait()

	pk.G1.A = multiples(g, g.G1, u, circuit.Unmarked(pk.InfinityA))
	pk.G1.B = multiples(g, g.G1, v, circuit.Unmarked(pk.InfinityB))
	pk.G2.B = multiples(g, g.G2, v, circuit.Unmarked(pk.InfinityB))
	z := g.powers(n, s.mul(s.sub(s.power(tau, n), &g.host.One), s.inverse(delta)), tau)
	pk.G1.Z = multiples(g, g.G1, z, circuit.First(n-1))

	// u is no longer needed, so its memory takes the multiples of k.
	pk.G1.K = multiples(g, g.G1, g.scale(u, s.inverse(delta), k), g.system.PrivateWires())
	kOverGamma := g.scale(u, s.inverse(gamma), k)
	vk.G1.K = multiples(g, g.G1, kOverGamma, g.system.VerifierWires())

	// Committed wires are the verifier's in effect, so they too are over γ.
	pk.Commitments, vk.Commitments = g.commitmentKeys(s, kOverGamma)
	vk.Hashed = g.system.HashedInputs()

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

// columns returns each wire's polynomials at τ: its columns of A, B and C times the Lagrange basis.
// Row i takes the basis's member place(i), or member i where place is nil.
func (g *generator[F, G1, G2]) columns(matrices circuit.Matrices[F], place func(row int) int, lagrange ops.Vector[F]) (u, v, w ops.Vector[F]) {
	wires := matrices[0].Columns
	results := [3]ops.Vector[F]{g.vector(wires), g.vector(wires), g.vector(wires)}
	g.do(func() error {
		var group errgroup.Group
		for i, m := range matrices {
			group.Go(func() error {
				m := m.Transpose()
				for j := 0; place != nil && j < len(m.Terms); j++ {
					m.Columns, m.Terms[j].Column = lagrange.Len(), uint32(place(int(m.Terms[j].Column)))
				}
				transposed, err := g.Field.NewMatrix(m, ops.Resident)
				if err != nil {
					return err
				}
				return transposed.Apply(g.ctx, results[i], lagrange, 1)
			})
		}
		return group.Wait()
	})
	return results[0], results[1], results[2]
}

// combineColumns returns β·u + α·v + w, in w's memory.
func (g *generator[F, G1, G2]) combineColumns(u, v, w ops.Vector[F], alpha, beta *F) ops.Vector[F] {
	one := &g.host.One
	return g.combine(w, one, g.combine(w, one, w, beta, u), alpha, v)
}

func (g *generator[F, G1, G2]) scale(z ops.Vector[F], x *F, a ops.Vector[F]) ops.Vector[F] {
	return g.combine(z, x, a, new(F), a)
}

func (g *generator[F, G1, G2]) do(step func() error) {
	if g.err == nil {
		g.err = g.ctx.Err()
	}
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

func multiples[F, G1, G2, P comparable](g *generator[F, G1, G2], group ops.Group[F, P], v ops.Vector[F], selected ops.Selection) []P {
	products := make([]P, len(selected))
	g.do(func() error { return group.Multiples(products, v, selected) })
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
	return multiples(g, group, v, circuit.First(len(values)))
}
