package prover_test

import (
	"context"
	"math/big"
	"slices"
	"testing"

	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint/solver"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
)

func cubicWitnesses(t *testing.T, count int) (full, public []witness.Witness) {
	full, public = make([]witness.Witness, count), make([]witness.Witness, count)
	for x := range count {
		full[x], public[x] = testcircuits.Satisfy(t, x)
	}
	return full, public
}

func TestProveAllKeepsOrderAndSetsBadWitnessesApart(t *testing.T) {
	k := newKeyed(t, testcircuits.OneCommitment)
	full, public := cubicWitnesses(t, 8)
	full[2], _ = testcircuits.Assign(t, 3, 36)
	full[4], full[5] = nil, public[5]
	testenv.EachBackend(t, func(t *testing.T, b backend.Backend) {
		p := k.prover(t, b, prover.WithVerifyingKey(k.vk))
		require.NoError(t, p.Precompute(t.Context())) // A card then takes batches.
		require.Empty(t, p.ProveAll(t.Context(), nil))
		require.Equal(t, b.Name() != "cpu", p.Concurrency() > 64)

		results := p.ProveAll(t.Context(), full)
		require.Len(t, results, len(full))
		require.ErrorContains(t, results[2].Err, "is not satisfied")
		require.ErrorContains(t, results[4].Err, "the witness is nil")
		require.ErrorIs(t, results[5].Err, witness.ErrInvalidWitness)
		for i, r := range results {
			if slices.Contains([]int{2, 4, 5}, i) {
				require.Nil(t, r.Proof)
			} else {
				require.NoError(t, r.Err)
				require.NoError(t, groth16.Verify(r.Proof, k.vk, public[i]))
			}
		}
	})
}

func TestProveAllKeepsFinishedProofsWhenCancelled(t *testing.T) {
	const cancelAt = 5
	k := newKeyed(t, testcircuits.Hinted)
	p := k.prover(t, cpu.New())
	full, public := cubicWitnesses(t, 20)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	hint := solver.OverrideHint(solver.GetHintID(testcircuits.Cube), func(modulus *big.Int, inputs, outputs []*big.Int) error {
		if inputs[0].Int64() >= cancelAt {
			cancel()
		}
		return testcircuits.Cube(modulus, inputs, outputs)
	})
	proved := 0
	for i, r := range p.ProveAll(ctx, full, gnarkbackend.WithSolverOptions(hint)) {
		if r.Err != nil || i >= cancelAt {
			require.ErrorIs(t, r.Err, context.Canceled)
			continue
		}
		require.NoError(t, groth16.Verify(r.Proof, k.vk, public[i]))
		proved++
	}
	require.Greater(t, proved, cancelAt-p.Concurrency())

	require.NoError(t, p.Close())
	require.ErrorIs(t, p.ProveAll(t.Context(), full)[19].Err, prover.ErrClosed)
	require.ErrorContains(t, (*prover.Prover)(nil).ProveAll(t.Context(), full)[0].Err, "expected a Prover")
}
