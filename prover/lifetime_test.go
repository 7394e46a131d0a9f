package prover_test

import (
	"runtime"
	"sync"
	"testing"
	"time"

	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	cs "github.com/consensys/gnark/constraint/bn254"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/auto"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
)

type proveFunc func(constraint.ConstraintSystem, groth16.ProvingKey, witness.Witness, ...gnarkbackend.ProverOption) (groth16.Proof, error)

// The two have one signature, or this would not compile.
var _ = []proveFunc{groth16.Prove, prover.Prove}

func (k keyed) dropIn(t *testing.T) error {
	testenv.GPU(t)
	full, public := testcircuits.Satisfy(t, 3)
	proof, err := prover.Prove(k.ccs, k.pk, full)
	if err != nil {
		return err
	}
	return groth16.Verify(proof, k.vk, public)
}

func afterCollecting(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, func() bool { runtime.GC(); return condition() }, time.Minute, 10*time.Millisecond)
}

func nothingCached() bool { return len(prover.Cached()) == 0 }

func TestProveKeepsTheKeyUntilRelease(t *testing.T) {
	k := newKeyed(t, testcircuits.OneCommitment)
	var callers sync.WaitGroup
	for range 3 {
		callers.Go(func() { assert.NoError(t, k.dropIn(t)) })
	}
	callers.Wait()
	loaded := prover.Cached()
	require.Len(t, loaded, 1)
	require.Equal(t, auto.Choose().Backend, loaded[0].Backend())

	runtime.GC()
	require.NoError(t, k.dropIn(t))
	require.Same(t, loaded[0], prover.Cached()[0])

	prover.Release(k.pk)
	require.Empty(t, prover.Cached())
	require.ErrorIs(t, k.proveAndVerify(t, loaded[0], 3), prover.ErrClosed)
	prover.Release(k.pk)
	prover.Release(nil)

	for range 4 {
		callers.Go(func() { assert.NoError(t, k.dropIn(t)) })
		callers.Go(func() { prover.Release(k.pk) })
	}
	callers.Wait()
	prover.Release(k.pk)
}

func TestProveNoticesRefilledObjects(t *testing.T) {
	k := newKeyed(t, testcircuits.Cubic)
	defer prover.Release(k.pk)
	require.NoError(t, k.dropIn(t))
	// The first has the same shape, so ReadFrom writes into the same arrays.
	for _, statement := range []testcircuits.Statement{testcircuits.Cubic, testcircuits.OneCommitment} {
		other := newKeyed(t, statement)
		_, err := k.pk.ReadFrom(encode(t, other.pk))
		require.NoError(t, err)
		if k.vk = other.vk; other.ccs.GetNbConstraints() != k.ccs.GetNbConstraints() {
			require.ErrorIs(t, k.dropIn(t), prover.ErrKeyMismatch)
			require.Empty(t, prover.Cached())
			*k.ccs.(*cs.R1CS) = *other.ccs.(*cs.R1CS)
		}
		require.NoError(t, k.dropIn(t))
		require.Len(t, prover.Cached(), 1)
	}
}

func TestProveHoldsKeyAndCircuitWeakly(t *testing.T) {
	k := newKeyed(t, testcircuits.Lookups)
	require.NoError(t, k.dropIn(t))
	require.Len(t, prover.Cached(), 1)
	runtime.KeepAlive(k)
	ccs := k.ccs
	afterCollecting(t, nothingCached)
	runtime.KeepAlive(ccs)

	k = newKeyed(t, testcircuits.Cubic)
	require.NoError(t, k.dropIn(t))
	pk := k.pk
	afterCollecting(t, nothingCached)
	runtime.KeepAlive(pk)
}

func TestDeviceMemoryIsWipedAndFreed(t *testing.T) {
	driver := testenv.Emulate(t)
	nothingLive := func() bool { return driver.LiveObjects() == 0 }
	afterCollecting(t, nothingLive)
	unwiped := driver.UnwipedFrees()
	k := newKeyed(t, testcircuits.OneCommitment)

	p := k.prover(t, testenv.GPU(t))
	require.NoError(t, k.proveAndVerify(t, p, 3))
	require.False(t, nothingLive())
	require.NoError(t, p.Close())
	require.True(t, nothingLive())

	unreachable, err := prover.New(k.ccs, k.pk, prover.WithBackend(testenv.GPU(t)))
	require.NoError(t, err)
	require.NoError(t, k.proveAndVerify(t, unreachable, 3))
	afterCollecting(t, nothingLive)
	require.Equal(t, unwiped, driver.UnwipedFrees())
}
