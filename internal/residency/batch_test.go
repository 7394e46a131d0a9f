package residency

import (
	"context"
	"errors"
	"math"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	gnarksolver "github.com/consensys/gnark/constraint/solver"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/backend/cuda"
	"github.com/gnitro/gnitro/internal/groth16"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/solver"
	"github.com/gnitro/gnitro/internal/support/stages"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
)

// caller is one proof of a test of batches.
type caller struct {
	ctx    context.Context
	spoilt bool // Its first wire after the constant is wrong.
	err    error
}

func newBatchRig(t *testing.T) *stepRig {
	r := newTabledRig(t, testenv.GPU(t))
	r.step = 0
	return r
}

func (r *stepRig) proveAs(c *caller, x int) error {
	w, err := r.NewWorkspace(c.ctx)
	if err != nil {
		return err
	}
	defer w.Close()
	full, _ := testcircuits.Satisfy(r.t, x)
	_, err = r.protocol.Prove(c.ctx, w, func(ctx context.Context, wires []fr.Element, callbacks solver.Callbacks[fr.Element], _ ...gnarksolver.Option) error {
		err := r.solver.Solve(ctx, wires, full, callbacks)
		if c.spoilt {
			wires[1].SetUint64(1)
		}
		return err
	}, nil, nil)
	return err
}

func (q *waitingProofs[F, G1, G2]) count() int {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return len(q.proofs)
}

// together keeps the cards busy until the callers wait for one, in their order. It then calls waiting, and returns when all have.
func (r *stepRig) together(callers []caller, waiting func()) {
	for range r.replicas {
		<-r.idle
	}
	var running sync.WaitGroup
	for i := range callers {
		c := &callers[i]
		if c.ctx == nil {
			c.ctx = r.t.Context()
		}
		running.Go(func() { c.err = r.proveAs(c, 3+i) })
		require.Eventually(r.t, func() bool { return r.waiting.count() == i+1 }, time.Minute, time.Millisecond)
	}
	waiting()
	for _, replica := range r.replicas {
		r.idle <- replica
	}
	running.Wait()
	r.background.Wait()
	require.Zero(r.t, r.waiting.count())
	require.Zero(r.t, r.wires.lent())
}

func TestConcurrentProofsShareTheirLaunches(t *testing.T) {
	driver, r := testenv.Emulate(t), newBatchRig(t)
	launches := func(proofs int) int {
		callers, before := make([]caller, proofs), 0
		r.together(callers, func() { before = driver.Launches(0) })
		for _, c := range callers {
			require.NoError(t, c.err)
		}
		return driver.Launches(0) - before
	}
	alone := launches(1)
	require.Less(t, launches(6), alone*3/2)
}

func TestConcurrentProofsFailAlone(t *testing.T) {
	r := newBatchRig(t)
	callers := []caller{{spoilt: true}, {}, {spoilt: true}, {spoilt: true}, {}, {spoilt: true}}
	r.together(callers, func() {})
	for i, c := range callers {
		if c.spoilt {
			require.ErrorAs(t, c.err, new(groth16.BrokenRow), "proof %d", i)
			require.Equal(t, callers[0].err, c.err, "rows are numbered within a proof")
		} else {
			require.NoError(t, c.err, "proof %d", i)
		}
	}
}

func TestCancellingLeavesTheRestOfABatch(t *testing.T) {
	const proofs = 3
	r := newBatchRig(t)
	for cancelled := range proofs {
		for _, isSummed := range []bool{false, true} {
			ctx, cancel := context.WithCancel(t.Context())
			callers := make([]caller, proofs)
			callers[cancelled].ctx = stages.Observe(ctx, func(stage string, _ time.Duration) {
				if stage != stages.Solve {
					cancel()
				}
			})
			r.together(callers, func() {
				if !isSummed {
					cancel()
				}
			})
			for i, c := range callers {
				if i == cancelled {
					require.ErrorIs(t, c.err, context.Canceled)
				} else {
					require.NoError(t, c.err)
				}
			}
		}
	}
}

func TestConcurrentProofsOutliveTheirBatchVectors(t *testing.T) {
	for name, change := range map[string]func(*stepRig){
		"tables dropped": (*stepRig).dropTables,
		"unloaded":       func(r *stepRig) { require.NoError(t, r.Unload()) },
	} {
		r, callers := newBatchRig(t), make([]caller, 2)
		r.together(callers, func() { change(r) })
		require.NoError(t, errors.Join(callers[0].err, callers[1].err), name)
	}
}

func TestAPoolTakesBatches(t *testing.T) {
	testenv.Emulate(t)
	pool, err := cuda.NewPool()
	require.NoError(t, err)
	r, callers := newTabledRig(t, pool), make([]caller, 5)
	r.step = 0
	r.together(callers, func() {})
	for _, c := range callers {
		require.NoError(t, c.err)
	}
}

func TestOnlyACardWithTablesTakesBatches(t *testing.T) {
	r := newBatchRig(t)
	require.True(t, r.takesBatches())
	r.dropTables()
	require.False(t, r.takesBatches())
	require.False(t, newTabledRig(t, cpu.New()).takesBatches())
	require.False(t, newStepRig(t, testenv.GPU(t), math.MaxInt).takesBatches())
}

// All cores are wanted, so the waits sleep and their calls fail too.
func TestEveryCallOfABatchCanFail(t *testing.T) {
	driver, r := testenv.Emulate(t), newBatchRig(t)
	ops.WantCores(runtime.GOMAXPROCS(0))
	defer ops.WantCores(-runtime.GOMAXPROCS(0))
	// prove reports whether the batch came as far as the call that fails.
	prove := func(call int) (struck bool, err error) {
		callers := make([]caller, 2)
		r.together(callers, func() { driver.FailCall(call, testenv.UnknownError) })
		if struck = driver.FailCall(0, 0) == 0 && call > 0; struck {
			require.ErrorContains(t, callers[0].err, "emulated failure", "call %d", call)
			require.Equal(t, callers[0].err, callers[1].err)
		}
		return struck, errors.Join(callers[0].err, callers[1].err)
	}
	// Running the kernels is slow, so only `make test-faults` proves again after every failure.
	stride := 113
	if os.Getenv("GNITRO_TEST_ALL_FAULTS") != "" {
		stride = 1
	}
	for call, struck := 1, true; struck; call += stride {
		struck, _ = prove(call)
		_, err := prove(0)
		require.NoError(t, err, "after failing call %d", call)
	}

	driver.SkipKernels(true)
	defer driver.SkipKernels(false)
	call := 0
	for struck := true; struck; struck, _ = prove(call) {
		call++
	}
	require.Greater(t, call, 100)
}
