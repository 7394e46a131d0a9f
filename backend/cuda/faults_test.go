package cuda_test

import (
	"errors"
	"os"
	"testing"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cuda"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
)

// rig proves one small statement on the emulated driver.
type rig struct {
	*testenv.Emulator
	t            *testing.T
	gpu          backend.Backend
	ccs          constraint.ConstraintSystem
	pk           groth16.ProvingKey
	vk           groth16.VerifyingKey
	full, public witness.Witness
}

func newRig(t *testing.T, statement testcircuits.Statement) *rig {
	r := &rig{Emulator: testenv.Emulate(t), t: t, gpu: testenv.GPU(t), ccs: statement.Compile(t)}
	var err error
	r.pk, r.vk, err = groth16.Setup(r.ccs)
	require.NoError(t, err)
	r.full, r.public = testcircuits.Satisfy(t, 3)
	return r
}

func (r *rig) load(opts ...prover.Option) (*prover.Prover, error) {
	return prover.New(r.ccs, r.pk, append(opts, prover.WithBackend(r.gpu), prover.WithTableMemory(0))...)
}

// prove fails the test on an invalid proof, and returns any error.
func (r *rig) prove(p *prover.Prover) error {
	proof, err := p.Prove(r.t.Context(), r.full)
	if err == nil {
		require.NoError(r.t, groth16.Verify(proof, r.vk, r.public))
	}
	return err
}

// leastMemory is a budget that leaves everything on the host.
func (r *rig) leastMemory() prover.Option {
	var short *prover.MemoryError
	_, err := r.load(prover.WithDeviceMemory(0))
	require.ErrorAs(r.t, err, &short)
	return prover.WithDeviceMemory(short.Needed)
}

// isSampled picks the rounds that run the kernels and prove once more. `make test-faults` picks all.
func isSampled(round, every int) bool {
	return round%every == 0 || os.Getenv("GNITRO_TEST_ALL_FAULTS") != ""
}

// fault is one round, in which a call fails.
type fault struct {
	*rig
	call, code int
	sampled    bool
	struck     bool
}

// during arms the fault for the length of work.
func (f *fault) during(work func()) {
	f.FailCall(f.call, f.code)
	work()
	f.struck = f.FailCall(0, 0) == 0
}

// failEach repeats a round until it has no further call to fail. None may leak, or free unwiped memory.
func (r *rig) failEach(code int, round func(*fault)) {
	defer r.SkipKernels(false)
	unwiped, f := r.UnwipedFrees(), &fault{rig: r, code: code, struck: true}
	for f.struck {
		f.call++
		f.sampled = isSampled(f.call, 128)
		r.SkipKernels(!f.sampled)
		round(f)
		require.Zero(r.t, r.LiveObjects(), "after failing call %d", f.call)
	}
	require.Equal(r.t, unwiped, r.UnwipedFrees())
	require.Greater(r.t, f.call, 100)
	r.t.Logf("injected %d faults", f.call-1)
}

func TestEveryCallOfALoadAndAProofCanFail(t *testing.T) {
	resident, streamed := newRig(t, testcircuits.OneCommitment), newRig(t, testcircuits.Cubic)
	for r, opts := range map[*rig][]prover.Option{resident: nil, streamed: {streamed.leastMemory()}} {
		r.failEach(testenv.UnknownError, func(f *fault) {
			cuda.Forget(r.gpu, f.call < 5)
			var p *prover.Prover
			var err error
			f.during(func() {
				if p, err = r.load(opts...); err == nil {
					_, err = p.Prove(t.Context(), r.full)
				}
			})
			// With no kernels run, an invalid proof means that all of its calls have passed.
			if f.struck = f.struck && (f.sampled || !errors.Is(err, prover.ErrInvalidProof)); f.struck {
				require.ErrorContains(t, err, "CUDA error 999", "call %d", f.call)
			}
			if p == nil {
				p, err = r.load(opts...)
				require.NoError(t, err, "the load after failing call %d", f.call)
			}
			if f.sampled {
				require.NoError(t, r.prove(p), "the proof after failing call %d", f.call)
			}
			require.NoError(t, p.Close())
		})
	}
}

func TestEveryCallOfAnEvictionCanFail(t *testing.T) {
	r := newRig(t, testcircuits.Cubic)
	p, err := r.load()
	require.NoError(t, err)
	r.SetMemory(0, r.UsedBytes(0)*3/2)
	defer r.SetMemory(0, 0)
	require.NoError(t, p.Close())

	r.failEach(testenv.UnknownError, func(f *fault) {
		first, err := r.load()
		require.NoError(t, err)
		var second *prover.Prover
		if f.during(func() { second, err = r.load() }); err == nil { // Closing tries each step twice.
			require.NoError(t, second.Close())
		} else {
			require.ErrorContains(t, err, "CUDA error 999", "call %d", f.call)
		}
		if f.sampled {
			require.NoError(t, r.prove(first), "the proof after failing call %d", f.call)
		}
		require.NoError(t, first.Close())
	})
}

// Another process can take memory between the planning and the allocating.
func TestALoadThatRunsOutOfMemoryMakesDoWithLess(t *testing.T) {
	r := newRig(t, testcircuits.Cubic)
	recovered := 0
	r.failEach(testenv.OutOfMemory, func(f *fault) {
		var p *prover.Prover
		var err error
		if f.during(func() { p, err = r.load() }); err != nil {
			require.ErrorContains(t, err, "CUDA error 2)")
			require.NotContains(t, err.Error(), "cuMemAlloc", "call %d", f.call)
			return
		}
		if recovered++; f.sampled {
			require.NoError(t, r.prove(p), "call %d", f.call)
		}
		require.NoError(t, p.Close())
	})
	require.Greater(t, recovered, 50)
}

// The card dies in the middle of a proof, and the tests revive it only to clean up.
func TestALostCardSaysSo(t *testing.T) {
	r := newRig(t, testcircuits.OneCommitment)
	defer r.SetFatal(0, 0)
	for _, call := range []int{1, 9, 40, 150} {
		p, err := r.load()
		require.NoError(t, err)
		r.FailCall(call, testenv.IllegalAddress)
		struck := r.prove(p)
		require.Zero(t, r.FailCall(0, 0))
		_, loadErr := r.load()
		for _, err := range []error{struck, r.prove(p), loadErr, p.Precompute(t.Context())} {
			require.ErrorIs(t, err, backend.ErrDeviceLost)
			require.ErrorContains(t, err, "must be restarted")
		}
		r.SetFatal(0, 0)
		require.NoError(t, p.Close())
	}
}

func TestAFlippedBitNeverGivesABadProof(t *testing.T) {
	r := newRig(t, testcircuits.OneCommitment)
	flips, caught := 0, 0
	for round, exists := 0, true; exists; round++ {
		if !isSampled(round, 13) {
			continue
		}
		p, err := r.load(prover.WithVerifyingKey(r.vk))
		require.NoError(t, err)
		if exists = r.FlipBit(0, round/4, round%4*9); exists {
			flips++
		}
		if err := r.prove(p); errors.Is(err, backend.ErrDeviceLost) { // An index ran past its array.
			r.SetFatal(0, 0)
		} else if err != nil {
			caught++
			require.ErrorIs(t, err, prover.ErrInvalidProof)
			require.NoError(t, r.prove(p), "the proof after flip %d", round)
		}
		require.NoError(t, p.Close())
	}
	require.Positive(t, caught)
	t.Logf("flipped %d bits, of which %d spoiled a proof", flips, caught)
}
