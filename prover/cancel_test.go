package prover_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/support/stages"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
)

// stuckField calls wait in the middle of each quotient.
type stuckField struct {
	ops.Field[fr.Element]
	wait func()
}

func (f stuckField) Mul(z, a, b ops.Vector[fr.Element]) error {
	f.wait()
	return f.Field.Mul(z, a, b)
}

func TestCancellingDoesNotWaitForTheBackEndButCloseDoes(t *testing.T) {
	k := newKeyed(t, testcircuits.OneCommitment)
	full, _ := testcircuits.Satisfy(t, 3)
	ctx, cancel := context.WithCancel(t.Context())
	unstuck := make(chan struct{})
	p := k.prover(t, faultyBackend{cpu.New().(ops.Processor), func(f ops.Field[fr.Element]) ops.Field[fr.Element] {
		return stuckField{f, func() { cancel(); <-unstuck }}
	}})
	_, err := p.Prove(ctx, full)
	require.ErrorIs(t, err, context.Canceled)

	queued, stop := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer stop()
	_, err = p.Prove(queued, full)
	require.ErrorIs(t, err, context.DeadlineExceeded)

	closed := make(chan error, 2)
	for range cap(closed) {
		go func() { closed <- p.Close() }()
	}
	require.Never(t, func() bool { return len(closed) > 0 }, 50*time.Millisecond, time.Millisecond)
	close(unstuck)
	require.NoError(t, <-closed)
	require.NoError(t, <-closed)
}

func TestCancelledProofsHoldNothing(t *testing.T) {
	driver, k := emptyCard(t), newKeyed(t, testcircuits.OneCommitment)
	full, _ := testcircuits.Satisfy(t, 3)
	p := k.prover(t, testenv.GPU(t), prover.WithDeviceMemory(k.leastMemory(t)))
	for _, after := range []string{stages.Solve, "upload", "quotient", stages.Solve, "upload"} { // More than there are buffers.
		ctx, cancel := context.WithCancel(t.Context())
		_, err := p.Prove(stages.Observe(ctx, func(stage string, _ time.Duration) {
			if stage == after {
				cancel()
			}
		}), full)
		require.ErrorIs(t, err, context.Canceled, after)
		cancel()
	}
	require.NoError(t, k.proveAndVerify(t, p, 3))
	require.NoError(t, p.Close())
	require.Zero(t, driver.LiveObjects())
}

func TestCloseRacesWithProofs(t *testing.T) {
	k := newKeyed(t, testcircuits.OneCommitment)
	p := k.prover(t, testenv.GPU(t))
	var callers sync.WaitGroup
	proved := make(chan struct{}, 3)
	for range cap(proved) {
		callers.Go(func() {
			err := k.proveAndVerify(t, p, 3)
			for proved <- struct{}{}; err == nil; {
				err = k.proveAndVerify(t, p, 3)
			}
			assert.ErrorIs(t, err, prover.ErrClosed)
		})
	}
	<-proved
	for range 2 {
		callers.Go(func() { assert.NoError(t, p.Close()) })
	}
	callers.Wait()
}

func TestAProofLeavesNoWitnessInPinnedMemory(t *testing.T) {
	driver, k := emptyCard(t), newKeyed(t, testcircuits.Cubic)
	p := k.prover(t, testenv.GPU(t))
	secret := curve.Bytes([]fr.Element{fr.NewElement(177)})
	for _, y := range []int{177*177*177 + 177 + 5, 0} {
		full, _ := testcircuits.Assign(t, 177, y)
		seen := false
		_, err := p.Prove(stages.Observe(t.Context(), func(stage string, _ time.Duration) {
			if stage == stages.Solve {
				seen = driver.PinnedMemoryHas(secret, len(secret))
			}
		}), full)
		require.Equal(t, y == 0, err != nil)
		require.True(t, seen)
		require.False(t, driver.PinnedMemoryHas(secret, len(secret)))
	}
}
