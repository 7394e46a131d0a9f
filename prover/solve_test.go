package prover_test

import (
	"crypto/sha256"
	"slices"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	cs "github.com/consensys/gnark/constraint/bn254"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
)

func TestProveFromWiresSolvedElsewhere(t *testing.T) {
	k := newKeyed(t, testcircuits.All["many commitments"])
	full, public := testcircuits.Satisfy(t, 3)
	elsewhere := k.prover(t, cpu.New())
	wires, err := prover.Solve[fr.Element](t.Context(), elsewhere, full)
	require.NoError(t, err)
	wrong, _ := testcircuits.Assign(t, 3, 36)
	_, err = prover.Solve[fr.Element](t.Context(), elsewhere, wrong)
	require.ErrorAs(t, err, new(*cs.UnsatisfiedConstraintError))
	_, err = prover.Solve[uint64](t.Context(), elsewhere, full)
	require.ErrorContains(t, err, "not fr.Element")

	changed := func(wire int) []fr.Element {
		own := slices.Clone(wires)
		own[wire].SetUint64(1234)
		return own
	}
	testenv.EachBackend(t, func(t *testing.T, b backend.Backend) {
		p, before := k.prover(t, b), slices.Clone(wires)
		proof, err := prover.ProveWires(t.Context(), p, wires)
		require.NoError(t, err)
		require.NoError(t, groth16.Verify(proof, k.vk, public))
		require.Equal(t, before, wires)

		for message, wires := range map[string][]fr.Element{
			"the circuit has":           wires[1:],
			"wire 0 is not":             changed(0),
			"challenge of commitment 0": changed(2),
			"challenge of commitment 3": changed(k.ccs.GetCommitments().CommitmentIndexes()[3]),
		} {
			_, err = prover.ProveWires(t.Context(), p, wires)
			require.ErrorIs(t, err, witness.ErrInvalidWitness)
			require.ErrorContains(t, err, message)
		}
		_, err = prover.ProveWires(t.Context(), p, wires, gnarkbackend.WithProverHashToFieldFunction(sha256.New()))
		require.ErrorContains(t, err, "hash to field")
		_, err = prover.ProveWires(t.Context(), p, changed(len(wires)-1))
		require.ErrorAs(t, err, new(*cs.UnsatisfiedConstraintError))

		require.NoError(t, p.Close())
		_, err = prover.ProveWires(t.Context(), p, wires)
		require.ErrorIs(t, err, prover.ErrClosed)
	})
}

func TestProveFromGnarksWires(t *testing.T) {
	k := newKeyed(t, testcircuits.Cubic)
	full, public := testcircuits.Satisfy(t, 3)
	solution, err := k.ccs.Solve(full)
	require.NoError(t, err)
	proof, err := prover.ProveWires(t.Context(), k.prover(t, cpu.New()), solution.(*cs.R1CSSolution).W)
	require.NoError(t, err)
	require.NoError(t, groth16.Verify(proof, k.vk, public))
}

func TestBothSolversGiveOneProof(t *testing.T) {
	full, _ := testcircuits.Satisfy(t, 3)
	for name, statement := range testcircuits.All {
		k := newKeyed(t, statement)
		ours := k.prover(t, cpu.New())
		require.Equal(t, name == "gkr", ours.WhyGnarkSolver() != nil)
		gnarks, err := prover.New(k.ccs, k.pk, prover.WithBackend(cpu.New()), prover.WithGnarkSolver())
		require.NoError(t, err)
		require.Error(t, gnarks.WhyGnarkSolver())
		require.NoError(t, prover.CrossCheck(t.Context(), ours, gnarks, k.vk, full), name)
		require.NoError(t, gnarks.Close())
	}
}
