package prover_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cuda"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
)

func TestACardIsChosenByIndex(t *testing.T) {
	driver, k := emptyCard(t), newKeyed(t, testcircuits.OneCommitment)
	second, err := cuda.New(1)
	require.NoError(t, err)
	require.NoError(t, k.proveAndVerify(t, k.prover(t, second), 3))
	require.Zero(t, driver.PeakBytes(0))
	require.Positive(t, driver.UsedBytes(1))

	_, err = cuda.NewPool(0, 2)
	require.ErrorContains(t, err, "CUDA device 2: no such device")
	_, err = cuda.NewPool(1, 1)
	require.ErrorContains(t, err, "named twice")
}

func TestConcurrentProofsSpreadOverAPool(t *testing.T) {
	driver, k := emptyCard(t), newKeyed(t, testcircuits.OneCommitment)
	pool, err := cuda.NewPool()
	require.NoError(t, err)
	require.Equal(t, "emulated device + emulated device", pool.Device())
	p := k.prover(t, pool, prover.WithTableMemory(0))
	before := [2]int{driver.Launches(0), driver.Launches(1)}
	var callers sync.WaitGroup
	for x := range 4 {
		callers.Go(func() { assert.NoError(t, k.proveAndVerify(t, p, x)) })
	}
	callers.Wait()
	first, second := driver.Launches(0)-before[0], driver.Launches(1)-before[1]
	require.Greater(t, min(first, second), (first+second)/5)
	require.NoError(t, p.Close())
	require.Zero(t, driver.LiveObjects())
}

func TestAPoolGoesOnWithoutALostCard(t *testing.T) {
	driver, k := emptyCard(t), newKeyed(t, testcircuits.OneCommitment)
	pool, err := cuda.NewPool()
	require.NoError(t, err)
	p := k.prover(t, pool, prover.WithTableMemory(0))
	defer driver.SetFatal(0, 0)
	defer driver.SetFatal(1, 0)

	driver.SetFatal(0, testenv.IllegalAddress)
	require.ErrorIs(t, k.proveAndVerify(t, p, 3), backend.ErrDeviceLost)
	for range 2 {
		require.NoError(t, k.proveAndVerify(t, p, 3))
	}
	driver.SetFatal(1, testenv.IllegalAddress)
	for range 3 {
		require.ErrorIs(t, k.proveAndVerify(t, p, 3), backend.ErrDeviceLost)
	}
}
