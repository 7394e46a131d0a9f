package prover_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/auto"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/setup"
)

// emptyCard returns the emulated driver once earlier tests' provers are gone.
func emptyCard(t *testing.T) *testenv.Emulator {
	driver := testenv.Emulate(t)
	afterCollecting(t, func() bool { return driver.LiveObjects() == 0 })
	driver.PeakBytes(0)
	return driver
}

func (k keyed) leastMemory(t *testing.T) int {
	t.Helper()
	var short *prover.MemoryError
	_, err := prover.New(k.ccs, k.pk, prover.WithBackend(testenv.GPU(t)), prover.WithDeviceMemory(0))
	require.ErrorAs(t, err, &short)
	return short.Needed
}

// residentBytes is what a prover holds on an empty card, before any proof.
func (k keyed) residentBytes(t *testing.T) int {
	driver := emptyCard(t)
	p := k.prover(t, testenv.GPU(t))
	defer p.Close()
	return driver.UsedBytes(0)
}

func limitCard(t *testing.T, bytes int) {
	gpu := testenv.GPU(t)
	require.NoError(t, auto.SetMemoryLimit(gpu, bytes))
	t.Cleanup(func() { require.NoError(t, auto.SetMemoryLimit(gpu, 0)) })
}

func TestEveryBudgetIsKeptAndGivesTheSameProof(t *testing.T) {
	k := newKeyed(t, testcircuits.Lookups)
	full, _ := testcircuits.Satisfy(t, 3)
	least, onCPU := k.leastMemory(t), k.prover(t, cpu.New(), prover.WithDeviceMemory(0))
	for _, budget := range []int{least, least * 2, least * 6} {
		if !testenv.OnCard() {
			emptyCard(t)
		}
		p := k.prover(t, testenv.GPU(t), prover.WithDeviceMemory(budget))
		require.NoError(t, p.Precompute(t.Context()))
		require.NoError(t, prover.CrossCheck(t.Context(), onCPU, p, k.vk, full))
		require.NoError(t, p.Close())
		if !testenv.OnCard() {
			peak := testenv.Emulate(t).PeakBytes(0)
			require.LessOrEqual(t, peak, budget)
			require.Greater(t, peak, budget/2, "the budget goes unused")
		}
	}
}

func TestTooLittleMemorySaysHowMuchIsNeeded(t *testing.T) {
	k := newKeyed(t, testcircuits.All["long rows"])
	least, gpu := k.leastMemory(t), prover.WithBackend(testenv.GPU(t))
	_, overBudget := prover.New(k.ccs, k.pk, gpu, prover.WithDeviceMemory(least-1))
	limitCard(t, least-1)
	_, overLimit := prover.New(k.ccs, k.pk, gpu)
	for _, err := range []error{overBudget, overLimit} {
		require.ErrorIs(t, err, backend.ErrNoMemory)
		require.ErrorContains(t, err, fmt.Sprintf("a proof needs at least %d MiB", (least+1<<20-1)>>20))
	}
	require.ErrorContains(t, auto.SetMemoryLimit(testenv.GPU(t), -1), "negative")
}

func TestTheDefaultBudgetIsWhatIsFree(t *testing.T) {
	k := newKeyed(t, testcircuits.OneCommitment)
	size := k.residentBytes(t) * 9 / 10
	driver := emptyCard(t)
	driver.SetMemory(0, size)
	defer driver.SetMemory(0, 0)
	require.NoError(t, k.proveAndVerify(t, k.prover(t, testenv.GPU(t)), 3))
}

func TestTheLeastRecentlyUsedKeyIsEvicted(t *testing.T) {
	keys := []keyed{newKeyed(t, testcircuits.Cubic), newKeyed(t, testcircuits.Cubic), newKeyed(t, testcircuits.Cubic)}
	each := keys[0].residentBytes(t)
	driver := emptyCard(t)
	limitCard(t, each*5/2)
	provers := make([]*prover.Prover, len(keys))
	load := func(i int) { provers[i] = keys[i].prover(t, testenv.GPU(t), prover.WithTableMemory(0)) }
	loaded := func() (flags []bool) {
		for _, p := range provers {
			flags = append(flags, p.Info().DeviceBytes > 0)
		}
		return flags
	}
	load(0)
	load(1)
	require.NoError(t, keys[0].proveAndVerify(t, provers[0], 3))
	load(2)
	require.Equal(t, []bool{true, false, true}, loaded())
	require.NoError(t, keys[1].proveAndVerify(t, provers[1], 3))
	require.Equal(t, []bool{false, true, true}, loaded())
	require.LessOrEqual(t, driver.PeakBytes(0), each*5/2)

	// A key that cannot fit even alone disturbs nobody.
	large := newKeyed(t, testcircuits.All["long rows"])
	limitCard(t, large.leastMemory(t)/2)
	_, err := prover.New(large.ccs, large.pk, prover.WithBackend(testenv.GPU(t)))
	require.ErrorIs(t, err, backend.ErrNoMemory)
	require.Equal(t, []bool{false, true, true}, loaded())

	// Work that is no prover's finds space too.
	limitCard(t, driver.UsedBytes(0))
	_, _, err = setup.Setup(keys[0].ccs, setup.WithBackend(testenv.GPU(t)))
	require.NoError(t, err)
	require.Equal(t, []bool{false, true, false}, loaded())
}

func TestTablesGoBeforeKeys(t *testing.T) {
	large, small := newKeyed(t, testcircuits.All["long rows"]), newKeyed(t, testcircuits.Cubic)
	driver := emptyCard(t)
	p := large.prover(t, testenv.GPU(t), prover.WithTableMemory(8<<20))
	bare := driver.UsedBytes(0)
	require.NoError(t, p.Precompute(t.Context()))
	tables := driver.UsedBytes(0) - bare
	require.Greater(t, tables, 1<<20)

	driver.SetMemory(0, driver.UsedBytes(0)+small.leastMemory(t))
	defer driver.SetMemory(0, 0)
	other := small.prover(t, testenv.GPU(t))
	require.Positive(t, p.Info().DeviceBytes)
	require.NoError(t, other.Close())
	require.LessOrEqual(t, driver.UsedBytes(0), bare)
	require.NoError(t, large.proveAndVerify(t, p, 3))
}

func TestConcurrentKeysThatDoNotFitTogether(t *testing.T) {
	keys := []keyed{newKeyed(t, testcircuits.OneCommitment), newKeyed(t, testcircuits.Cubic), newKeyed(t, testcircuits.Cubic)}
	limitCard(t, 3<<20)
	var callers sync.WaitGroup
	for _, k := range keys {
		p := k.prover(t, testenv.GPU(t), prover.WithVerifyingKey(k.vk))
		callers.Go(func() { assert.NoError(t, k.proveAndVerify(t, p, 3)) })
		callers.Go(func() { assert.NoError(t, k.proveAndVerify(t, p, 4)) })
		callers.Go(func() {
			if err := p.Precompute(t.Context()); err != nil {
				assert.ErrorIs(t, err, backend.ErrNoMemory)
			}
		})
	}
	callers.Wait()
}
