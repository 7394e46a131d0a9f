package groth16

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	gnarkgroth16 "github.com/consensys/gnark/backend/groth16"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
)

func TestOnEachCurve(t *testing.T) {
	t.Run("bn254", func(t *testing.T) { testOnCurve(t, curve.BN254) })
	t.Run("bls12_381", func(t *testing.T) { testOnCurve(t, curve.BLS12381) })
	t.Run("bls12_377", func(t *testing.T) { testOnCurve(t, curve.BLS12377) })
	t.Run("bw6_761", func(t *testing.T) { testOnCurve(t, curve.BW6761) })
}

func testOnCurve[F, G1, G2 comparable](t *testing.T, on *curve.Curve[F, G1, G2]) {
	t.Run("fixed base", func(t *testing.T) { testFixedBase(t, on.Fr, on.G2) })
	for _, name := range []string{"cubic", "one commitment", "many commitments"} {
		t.Run(name, func(t *testing.T) { testAllHold(t, newHostRig(t, on, testcircuits.All[name].CompileOn(t, on.ID))) })
	}
}

func testFixedBase[F, P comparable](t *testing.T, f *curve.Field[F], g *curve.Group[F, P]) {
	var random, zero F
	require.NoError(t, f.SetRandomUnit(&random))
	base := g.Mul(g.Generator, random)
	var fixed fixedBase[F, P]
	fixed.build(g, base)
	for _, k := range []F{zero, f.One, *f.Neg(new(F), &f.One), *f.SetUint64(new(F), 1<<tableWindow), random} {
		for _, addend := range []P{*new(P), base, g.Neg(base), g.Generator} {
			require.Equal(t, g.Add(g.Mul(base, k), addend), fixed.mulAdd(f, g, base, k, addend))
		}
	}
}

// claims proves different statements, and has gnark verify each.
func (r *hostRig[F, G1, G2]) claims(t *testing.T, count int) (claims []claim[F, G1, G2]) {
	for x := range count {
		full, public := testcircuits.AssignOn(t, r.ID, x, x*x*x+x+5)
		recorded := r.record(t, full)
		proof, err := r.prove(t.Context(), &recorded)
		require.NoError(t, err)
		require.NoError(t, gnarkgroth16.Verify(gnarktypes.NewProof(r.Curve, proof), r.vk, public))
		s, err := r.statementOf(recorded.wires)
		require.NoError(t, err)
		claims = append(claims, claim[F, G1, G2]{proof, s})
	}
	return claims
}

func (c claim[F, G1, G2]) clone() claim[F, G1, G2] {
	proof := *c.proof
	c.proof, c.values, proof.Commitments = &proof, slices.Clone(c.values), slices.Clone(proof.Commitments)
	return c
}

func testAllHold[F, G1, G2 comparable](t *testing.T, r *hostRig[F, G1, G2]) {
	type damage = func(*claim[F, G1, G2])
	g1, good := r.G1, r.claims(t, leastMultiExp)
	holds := func(count int, damages map[int]damage) bool {
		claims := slices.Clone(good[:count])
		for at, apply := range damages {
			claims[at] = claims[at].clone()
			apply(&claims[at])
		}
		holds, err := r.allHold(claims)
		require.NoError(t, err)
		return holds
	}
	damages := map[string]damage{
		"A":             func(c *claim[F, G1, G2]) { c.proof.Ar = g1.Neg(c.proof.Ar) },
		"B":             func(c *claim[F, G1, G2]) { c.proof.Bs = r.G2.Generator },
		"C":             func(c *claim[F, G1, G2]) { c.proof.Krs = g1.Add(c.proof.Krs, g1.Generator) },
		"C at infinity": func(c *claim[F, G1, G2]) { c.proof.Krs = *new(G1) },
		"an input":      func(c *claim[F, G1, G2]) { c.values[1] = r.Fr.One },
	}
	if len(r.Circuit.Commitments) > 0 {
		damages["a commitment"] = func(c *claim[F, G1, G2]) { c.proof.Commitments[0] = g1.Generator }
		damages["the proof of knowledge"] = func(c *claim[F, G1, G2]) { c.proof.CommitmentPok = g1.Generator }
	}
	for _, count := range []int{1, 2, len(good)} {
		require.True(t, holds(count, nil), count)
	}
	for name, apply := range damages {
		require.False(t, holds(1, map[int]damage{0: apply}), name)
		require.False(t, holds(2, map[int]damage{0: apply}), name)
		require.False(t, holds(len(good), map[int]damage{len(good) - 1: apply}), name)
	}
	opposite := func(c *claim[F, G1, G2]) { c.proof.Krs = g1.Add(c.proof.Krs, g1.Neg(g1.Generator)) }
	require.False(t, holds(3, map[int]damage{1: damages["C"], 2: opposite}), "faults that equal weights would cancel")
	require.False(t, holds(2, map[int]damage{0: damages["C"], 1: damages["C"]}), "equal faults")
}

func TestARefusedProofAffectsNoOther(t *testing.T) {
	r := newHostRig(t, curve.BN254, testcircuits.All["one commitment"].Compile(t))
	full, public := testcircuits.Satisfy(t, 3)
	recorded := r.record(t, full)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	r.checks.underWay.Store(2) // So that every proof looks for others.

	// There are enough proofs for the later ones to be blinded with the table.
	proofs, errs := make([]gnarkgroth16.Proof, 3*usesBeforeTable), make([]error, 3*usesBeforeTable)
	isBad := func(i int) bool { return i%40 == 7 }
	var callers sync.WaitGroup
	for i := range proofs {
		callers.Go(func() {
			own := recorded
			if isBad(i) {
				own.proof.Krs = r.G1.Generator
			}
			proof, err := r.prove(t.Context(), &own)
			if errs[i] = err; err == nil {
				proofs[i] = gnarktypes.NewProof(r.Curve, proof)
			}
		})
	}
	callers.Wait()
	for i, proof := range proofs {
		if isBad(i) {
			require.ErrorIs(t, errs[i], ErrRefused)
		} else {
			require.NoError(t, errors.Join(errs[i], gnarkgroth16.Verify(proof, r.vk, public)))
		}
	}
	require.Empty(t, r.checks.waiting)
}

func TestClaimsAreBatchedOnlyWhereCoresAreShort(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var q checkQueue[int]
	q.underWay.Store(1)
	require.False(t, q.passesInBatch(0, nil), "a lone claim")

	const claims, bad = 200, 150
	q.underWay.Store(claims)
	var largest atomic.Int64
	var callers sync.WaitGroup
	passed, held := make([]bool, claims), make([]bool, claims)
	for i := range claims {
		callers.Go(func() {
			passed[i] = q.passesInBatch(i, func(batch []int) (bool, error) {
				largest.Store(max(largest.Load(), int64(len(batch))))
				for _, claim := range batch {
					held[claim] = !slices.Contains(batch, bad)
				}
				return held[batch[0]], nil
			})
		})
	}
	callers.Wait()
	require.Equal(t, held, passed)
	require.False(t, passed[bad])
	require.EqualValues(t, maxCheckBatch, largest.Load())
}
