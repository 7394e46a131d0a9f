package setup_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/consensys/gnark/backend/groth16/bn254/mpcsetup"
	cs "github.com/consensys/gnark/constraint/bn254"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/ceremony/mpc"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/support/stages"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/setup"
)

// requireFlipIsCaught flips a bit in one allocation after another, at the first progress of a step, until one spoils
// its result. A step that succeeds must check its own result.
func requireFlipIsCaught(t *testing.T, driver *testenv.Emulator, step func(context.Context) error) {
	t.Helper()
	for allocation := range 40 {
		flip := sync.OnceFunc(func() { driver.FlipBit(0, allocation%8, 0) })
		err := step(stages.WatchProgress(t.Context(), func(float64) { flip() }))
		if errors.Is(err, backend.ErrDeviceLost) { // An index ran past its array.
			driver.SetFatal(0, 0)
		} else if err != nil {
			require.ErrorContains(t, err, "the hardware may be faulty")
			return
		}
	}
	t.Fatal("no flipped bit reached a result")
}

func TestFlippedBitsDoNotSpoilACeremony(t *testing.T) {
	if testing.Short() {
		t.Skip("the emulated driver is slow")
	}
	driver, gpu, h := testenv.Emulate(t), testenv.GPU(t), newHonest(t, oneConstraint, 1)
	requireFlipIsCaught(t, driver, func(ctx context.Context) error {
		p := h.object(t, 0)
		err := setup.ContributePhase2(ctx, p, setup.WithBackend(gpu))
		if err == nil {
			require.NoError(t, h.object(t, 0).Verify(gnarkReads[*mpcsetup.Phase2](t, saveBytes(t, encode(t, p)))[0]))
		} else {
			require.Equal(t, loadBytes(t, h.paths[0]), encode(t, p))
		}
		return err
	})

	// The public functions would first check phase 1, and the flip would land there.
	c := mpc.New(gpu, curve.BN254.Info)
	require.NoError(t, c.SetPhase1(t.Context(), gnarktypes.Open(h.commons)))
	requireFlipIsCaught(t, driver, func(ctx context.Context) error {
		err := c.Initialize(ctx, h.ccs)
		if err == nil {
			require.Equal(t, loadBytes(t, h.paths[0]), encode(t, c.Phase2File(t.Context())))
		}
		return err
	})

	evaluations := new(mpcsetup.Phase2).Initialize(h.ccs.(*cs.R1CS), h.commons)
	want, _ := h.object(t, 1).Seal(h.commons, &evaluations, secondBeacon)
	require.NoError(t, c.SetPhase2(t.Context(), gnarktypes.Open(h.object(t, 1))))
	require.NoError(t, c.SetEvaluations(t.Context(), gnarktypes.Open(&evaluations)))
	requireFlipIsCaught(t, driver, func(ctx context.Context) error {
		keys, err := c.Seal(ctx, secondBeacon)
		if err == nil {
			require.Equal(t, encode(t, want), encode(t, keys.Proving))
		}
		return err
	})
}

func TestAContributionLeavesNothingOnTheCard(t *testing.T) {
	if testing.Short() {
		t.Skip("the emulated driver is slow")
	}
	driver, gpu, h := testenv.Emulate(t), setup.WithBackend(testenv.GPU(t)), newHonest(t, testcircuits.Cubic, 0)
	unwiped, live := driver.UnwipedFrees(), driver.LiveObjects()
	require.NoError(t, setup.ContributePhase2(t.Context(), h.object(t, 0), gpu))
	ctx, cancel := context.WithCancel(t.Context())
	require.ErrorIs(t, setup.ContributePhase2(stages.WatchProgress(ctx, func(float64) { cancel() }), h.object(t, 0), gpu), context.Canceled)
	require.Equal(t, []int{unwiped, live}, []int{driver.UnwipedFrees(), driver.LiveObjects()})
}

func TestEqualEntropyGivesOtherContributions(t *testing.T) {
	h, entropy := newHonest(t, testcircuits.OneCommitment, 0), setup.WithEntropy([]byte("dice"))
	first, second := h.object(t, 0), h.object(t, 0)
	previous := *first
	require.NoError(t, setup.ContributePhase2(t.Context(), first, onCPU, entropy))
	require.NoError(t, setup.ContributePhase2(t.Context(), second, onCPU, entropy))
	require.NotEqual(t, first.Parameters.G2.Delta, second.Parameters.G2.Delta)
	require.NotEqual(t, first.Parameters.G2.Delta, first.Parameters.G2.Sigma[0])
	require.Equal(t, loadBytes(t, h.paths[0]), encode(t, &previous), "a copy of the struct stays as it was")
}

func TestInitialisingShowsProgressAndCanBeCancelled(t *testing.T) {
	h := newHonest(t, testcircuits.OneCommitment, 0)
	var transformed, finished atomic.Bool
	ctx := stages.Observe(t.Context(), func(string, time.Duration) { transformed.Store(true) })
	_, err := setup.InitializePhase2(stages.WatchProgress(ctx, func(fraction float64) {
		if transformed.Load() && fraction > 0.99 {
			finished.Store(true)
		}
	}), new(mpcsetup.Phase2), h.ccs, h.commons, onCPU)
	require.NoError(t, err)
	require.True(t, finished.Load())

	ctx, cancel := context.WithCancel(t.Context())
	var p mpcsetup.Phase2
	_, err = setup.InitializePhase2(stages.Observe(ctx, func(string, time.Duration) { cancel() }), &p, h.ccs, h.commons, onCPU)
	require.ErrorIs(t, err, context.Canceled)
	require.Zero(t, p)
}
