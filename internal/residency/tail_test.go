package residency

import (
	"context"
	"math"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	gnarksolver "github.com/consensys/gnark/constraint/solver"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/groth16"
	"github.com/gnitro/gnitro/internal/solver"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
)

// proveWithTail passes all callbacks on to the solver. It reports whether the solve wrote the last
// wire. Where a row is broken, the error is that of the host's check.
func (r *stepRig) proveWithTail(x, y int, transcript *groth16.Transcript) (onHost bool, err error) {
	w, err := r.NewWorkspace(r.t.Context())
	require.NoError(r.t, err)
	defer w.Close()
	full, _ := testcircuits.AssignOn(r.t, r.protocol.ID, x, y)
	_, err = r.protocol.Prove(r.t.Context(), w, func(ctx context.Context, wires []fr.Element, c solver.Callbacks[fr.Element], opts ...gnarksolver.Option) error {
		clear(wires)
		err := r.solver.Solve(ctx, wires, full, c, opts...)
		onHost = !wires[len(wires)-1].IsZero()
		return err
	}, nil, transcript)
	if err != nil && r.solver.Check(w.Wires()) != nil {
		err = r.solver.Check(w.Wires())
	}
	return onHost, err
}

func (r *stepRig) hasDefinitions() bool {
	return r.replicas[0].get().(*device[fr.Element, bn254.G1Affine, bn254.G2Affine]).definitions != nil
}

func TestTheTailIsSolvedWhereThereIsRoomForIt(t *testing.T) {
	gpu := testenv.GPU(t)
	var refusals []string
	for name, r := range map[string]*stepRig{
		"cpu": newStepRig(t, cpu.New(), 0), "resident": newStepRig(t, gpu, math.MaxInt), "streamed": newStepRig(t, gpu, 0),
	} {
		for range 2 {
			onHost, err := r.proveWithTail(3, 35, nil)
			require.NoError(t, err, name)
			require.Equal(t, name == "streamed", onHost, name)
			require.Equal(t, !onHost, r.hasDefinitions(), name)
			require.NoError(t, r.Unload())
		}
		_, err := r.proveWithTail(3, 36, nil)
		require.ErrorContains(t, err, "is not satisfied", name)
		refusals = append(refusals, err.Error())
	}
	require.Equal(t, []string{refusals[0], refusals[0], refusals[0]}, refusals)
}

func TestTheHostSolvesATailThatACardTurnsOutToHaveNoRoomFor(t *testing.T) {
	r := newStepRig(t, testenv.GPU(t), 0)
	r.isShort.Store(false)
	onHost, err := r.proveWithTail(3, 35, nil)
	require.NoError(t, err)
	require.False(t, onHost)
	require.False(t, r.hasDefinitions())
}

func TestACrossCheckSolvesTheTailInBothPlaces(t *testing.T) {
	r := newStepRig(t, testenv.GPU(t), math.MaxInt)
	first, second := groth16.NewTranscripts()
	onHost, err := r.proveWithTail(3, 35, first)
	require.NoError(t, err)
	require.True(t, onHost && r.hasDefinitions())
	r.isShort.Store(true)
	_, err = r.proveWithTail(3, 35, second)
	require.NoError(t, err)
	require.Empty(t, first.FirstDifference(second))
}
