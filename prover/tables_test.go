package prover_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
)

func TestTablesChangeNoProof(t *testing.T) {
	k := newKeyed(t, testcircuits.Lookups)
	full, _ := testcircuits.Satisfy(t, 3)
	testenv.EachBackend(t, func(t *testing.T, b backend.Backend) {
		p := k.prover(t, b)
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		if err := p.Precompute(cancelled); err != nil { // The CPU's may be done at once.
			require.ErrorIs(t, err, context.Canceled)
		}
		require.NoError(t, k.proveAndVerify(t, p, 3), "while they are built")
		require.NoError(t, p.Precompute(t.Context()))
		require.NoError(t, prover.CrossCheck(t.Context(), k.prover(t, cpu.New()), p, k.vk, full))
		require.NoError(t, p.Close())
		require.ErrorIs(t, p.Precompute(t.Context()), prover.ErrClosed)
	})
}

func TestWhenTablesAreBuiltAndHowLarge(t *testing.T) {
	driver := emptyCard(t)
	meter, err := ops.Open(testenv.GPU(t), curve.BN254)
	require.NoError(t, err)
	defer func() { require.NoError(t, meter.Close()) }()
	free := func() int {
		bytes, _ := meter.FreeMemory()
		return bytes
	}
	k := newKeyed(t, testcircuits.All["long rows"])

	const slack = 100 << 10 // For the small buffers of further streams.
	for _, budget := range []int{0, 2 << 20} {
		p := k.prover(t, testenv.GPU(t), prover.WithTableMemory(budget))
		before := free()
		require.NoError(t, p.Precompute(t.Context()))
		require.LessOrEqual(t, before-free(), budget)
		require.Equal(t, budget > 0, before != free())
		require.NoError(t, k.proveAndVerify(t, p, 3))
		require.NoError(t, p.Close())
	}

	p := k.prover(t, testenv.GPU(t))
	before := free()
	require.NoError(t, k.proveAndVerify(t, p, 3))
	require.Never(t, func() bool { return before-free() > slack }, 300*time.Millisecond, 10*time.Millisecond)
	require.NoError(t, k.proveAndVerify(t, p, 4))
	require.Eventually(t, func() bool { return before-free() > slack }, time.Minute, time.Millisecond)
	require.NoError(t, p.Close(), "in the middle of building")
	require.Zero(t, driver.LiveObjects())
}
