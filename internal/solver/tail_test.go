package solver

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/std/rangecheck"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/ops"
)

// anyTail gives even the smallest circuit with a commitment a tail.
var anyTail = Config{MinTail: 1}

func tailOnHost[F comparable](t *testing.T) func(*Tail[F], []F) {
	return func(tail *Tail[F], wires []F) { require.NoError(t, tail.Solve(t.Context(), wires)) }
}

// tailOnBackEnd uploads only the wires that the tail calls known.
func tailOnBackEnd[F comparable](t *testing.T, s *Solver[F]) func(*Tail[F], []F) {
	return func(tail *Tail[F], wires []F) {
		session := must(ops.OpenField(cpu.New(), s.Field))
		defer func() { require.NoError(t, session.Close()) }()
		var loaded [3]ops.Matrix[F]
		for i, m := range must(s.Matrices()) {
			loaded[i] = must(session.Field.NewMatrix(m, ops.Resident))
		}
		v := must(session.Field.NewVector(len(wires)))
		for _, span := range tail.Known {
			require.NoError(t, v.Slice(int(span.Begin), int(span.End)).Upload(wires[span.Begin:span.End]))
		}
		require.NoError(t, must(session.Field.NewDefinitions(loaded, tail.Batches)).Solve(t.Context(), v))
		require.NoError(t, v.Download(wires))
	}
}

func tailWires[F comparable](s *Solver[F]) (wires []int) {
	for _, b := range s.tail.Batches {
		for _, d := range b.Definitions {
			wires = append(wires, int(d.Column))
		}
	}
	slices.Sort(wires)
	return wires
}

func TestALookupArgumentIsLeftToTheBackEnd(t *testing.T) {
	const checks, digits = 6000, 12
	ccs := gadget(func(api frontend.API, in variables) error {
		for i := range checks {
			rangecheck.New(api).Check(api.Add(in[0], i), 16*digits)
		}
		return nil
	}).compile(t, 1)
	s := compiled(t, ccs, Config{})
	for _, s := range []*Solver[element]{s, must(FromCache(s.System, s.Cache(), Config{}))} {
		tail, challenge := tailWires(s), s.Commitments[0].CommitmentIndex
		require.Greater(t, len(tail), checks*digits)
		require.Len(t, tail, s.Wires-1-challenge)
		require.Equal(t, []Span{{0, uint32(challenge + 1)}}, s.tail.Known)
		require.Less(t, len(s.tail.Batches), 10)
	}
	require.True(t, agree(t, s, assign(t, 1<<60)))
	require.False(t, agree(t, s, assign(t, -1)))

	untouched := 0
	_, err := solveWithTail(t, s, assign(t, 5), func(_ *Tail[element], wires []element) {
		for _, wire := range tailWires(s) {
			if wires[wire].Uint64() == 0xbad {
				untouched++
			}
		}
	})
	require.Error(t, err)
	require.Equal(t, len(tailWires(s)), untouched)
}

func TestWhatTheHostNeedsIsNotInTheTail(t *testing.T) {
	const chain = maxTailHeight + 5
	s := compiled(t, gadget(func(api frontend.API, in variables) error {
		challenge := must(api.(frontend.Committer).Commit(in[0]))
		must(api.NewHint(scramble, 1, api.Mul(api.Mul(challenge, in[0]), in[0])))
		api.Println(api.Mul(challenge, challenge))
		for range chain {
			challenge = api.DivUnchecked(in[1], challenge)
		}
		return nil
	}).compile(t, 2), anyTail)
	tail := tailWires(s)
	require.Len(t, tail, maxTailHeight)
	require.Equal(t, s.Wires-maxTailHeight, tail[0])
	require.True(t, agree(t, s, assign(t, 3, 4), userHints))
	require.True(t, agree(t, s, assign(t, 3, 0), userHints), "0/0 is 0")
}

// The sums fork, are scaled, and are read by other rows and by a hint, each of which cuts a chain.
func TestChainedSumsAreInTheTail(t *testing.T) {
	for seed := range 40 {
		const terms = 600
		rng, isPlain := rand.New(rand.NewPCG(uint64(seed), 1)), seed == 0
		g := gadget(func(api frontend.API, in variables) error {
			challenge := must(api.(frontend.Committer).Commit(in[0]))
			sums := variables{0, 0, 0}
			for i := range terms {
				sum := &sums[rng.IntN(len(sums))]
				*sum = api.Add(*sum, api.DivUnchecked(in[1], api.Sub(challenge, i)))
				switch choice := rng.IntN(terms / 2); {
				case isPlain:
				case choice < 3:
					*sum = sums[choice]
				case choice < 6:
					*sum = api.Add(api.Mul(*sum, choice), sums[choice-3])
				case choice < 9:
					sums[choice-6] = api.Mul(*sum, in[0])
				case choice == 9:
					must(api.NewHint(scramble, 1, *sum))
				}
			}
			return nil
		})
		s := compiled(t, g.compileOn(t, fr.Modulus(), 2, frontend.WithCompressThreshold(4)), anyTail)
		if isPlain {
			require.Len(t, tailWires(s), s.Wires-1-s.Commitments[0].CommitmentIndex)
			require.LessOrEqual(t, len(s.tail.Batches), 4)
		}
		require.True(t, agree(t, s, assign(t, 3, 4), userHints))
		require.True(t, agree(t, must(FromCache(s.System, s.Cache(), Config{})), assign(t, -3, 5), userHints))
	}
}
