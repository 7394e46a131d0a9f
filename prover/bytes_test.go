package prover_test

import (
	"errors"
	"fmt"
	"math/big"
	"testing"

	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	cs "github.com/consensys/gnark/constraint/bn254"
	"github.com/consensys/gnark/constraint/solver"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
)

var bothSolvers = [][]prover.Option{nil, {prover.WithGnarkSolver()}}

const satisfying = `{"X": 3, "Y": 35}`

func TestProveBytesTakesBothForms(t *testing.T) {
	k := newKeyed(t, testcircuits.OneCommitment)
	p := k.prover(t, cpu.New())
	full, want := testcircuits.Satisfy(t, 3)
	for _, data := range [][]byte{encode(t, full).Bytes(), []byte(satisfying)} {
		proof, public, err := p.ProveBytes(t.Context(), data)
		require.NoError(t, err)
		require.Equal(t, encode(t, want), encode(t, public))
		require.NoError(t, groth16.Verify(proof, k.vk, public))
	}
	require.NoError(t, p.Close())
	_, _, err := p.ProveBytes(t.Context(), []byte(satisfying))
	require.ErrorIs(t, err, prover.ErrClosed)
}

func TestProveBytesBlamesTheWitnessAndQuotesNoValue(t *testing.T) {
	k := newKeyed(t, testcircuits.Cubic)
	full, _ := testcircuits.Satisfy(t, 3)
	for _, opts := range bothSolvers {
		p := k.prover(t, cpu.New(), opts...)
		for cause, data := range map[string]string{
			"its header":       "",
			"cut short":        encode(t, full).String()[:40],
			`"Y" is missing`:   `{"X": 987654}`,
			"is not satisfied": `{"X": 987654, "Y": 35}`,
		} {
			_, _, err := p.ProveBytes(t.Context(), []byte(data))
			require.ErrorIs(t, err, witness.ErrInvalidWitness)
			require.ErrorContains(t, err, cause)
			require.NotContains(t, err.Error(), "987654")
			require.Equal(t, cause == "is not satisfied", errors.As(err, new(*cs.UnsatisfiedConstraintError)))
		}
	}
}

func TestProveBytesHidesAHintsMessage(t *testing.T) {
	k := newKeyed(t, testcircuits.Hinted)
	quoting := gnarkbackend.WithSolverOptions(solver.OverrideHint(solver.GetHintID(testcircuits.Cube),
		func(_ *big.Int, inputs, _ []*big.Int) error { return fmt.Errorf("cannot take %v", inputs[0]) }))
	for _, opts := range bothSolvers {
		_, _, err := k.prover(t, cpu.New(), opts...).ProveBytes(t.Context(), []byte(satisfying), quoting)
		require.ErrorIs(t, err, witness.ErrInvalidWitness)
		require.NotContains(t, err.Error(), "cannot take")

		_, _, err = k.prover(t, cpu.New(), append(opts, prover.WithValuesInErrors())...).ProveBytes(t.Context(), []byte(satisfying), quoting)
		require.ErrorContains(t, err, "cannot take 3")

		_, _, err = k.prover(t, cpu.New(), opts...).ProveBytes(t.Context(), []byte(satisfying))
		require.ErrorContains(t, err, "missing hint")
		require.NotErrorIs(t, err, witness.ErrInvalidWitness)
	}
}

func TestACardLostInACommitmentIsNotTheWitnessesFault(t *testing.T) {
	driver, k := emptyCard(t), newKeyed(t, testcircuits.OneCommitment)
	defer driver.SetFatal(0, 0)
	for _, opts := range bothSolvers {
		p := k.prover(t, testenv.GPU(t), opts...)
		require.NoError(t, k.proveAndVerify(t, p, 3)) // Its buffers exist now, so the commitment is the first to fail.
		driver.SetFatal(0, testenv.IllegalAddress)
		_, _, err := p.ProveBytes(t.Context(), []byte(satisfying))
		require.ErrorIs(t, err, backend.ErrDeviceLost)
		require.ErrorContains(t, err, "commitment 0")
		require.NotErrorIs(t, err, witness.ErrInvalidWitness)
		driver.SetFatal(0, 0)
		require.NoError(t, p.Close())
	}
}
