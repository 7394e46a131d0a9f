package cuda_test

import (
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/frontend"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cuda"
	"github.com/gnitro/gnitro/internal/curve"
	protocol "github.com/gnitro/gnitro/internal/groth16"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/residency"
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
	tableBytes   int // The provers' budget for tables.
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
	return prover.New(r.ccs, r.pk, append(opts, prover.WithBackend(r.gpu), prover.WithTableMemory(r.tableBytes))...)
}

// withTables gives the rig's provers a budget for tables, and checks that they build some.
func (r *rig) withTables() *rig {
	r.tableBytes = 2 << 20
	p, err := r.load()
	require.NoError(r.t, err)
	bare := r.UsedBytes(0)
	require.NoError(r.t, p.Precompute(r.t.Context()))
	// A small key takes less with tables than without, since its windows then share their buckets.
	require.NotEqual(r.t, bare, r.UsedBytes(0))
	require.NoError(r.t, p.Close())
	return r
}

// precompute builds the tables now if the rig has a budget for them, so that no call is left for the background.
func (r *rig) precompute(p *prover.Prover) error {
	if r.tableBytes == 0 {
		return nil
	}
	return p.Precompute(r.t.Context())
}

// withAndWithoutTables runs a test on a rig of each kind.
func withAndWithoutTables(t *testing.T, statement testcircuits.Statement, test func(*testing.T, *rig)) {
	t.Run("no tables", func(t *testing.T) { test(t, newRig(t, statement)) })
	t.Run("tables", func(t *testing.T) { test(t, newRig(t, statement).withTables()) })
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
		f.sampled = isSampled(f.call, 64)
		r.SkipKernels(!f.sampled)
		round(f)
		require.Zero(r.t, r.LiveObjects(), "after failing call %d", f.call)
	}
	require.Equal(r.t, unwiped, r.UnwipedFrees())
	require.Greater(r.t, f.call, 100)
	r.t.Logf("injected %d faults", f.call-1)
}

func TestEveryCallOfALoadAndAProofCanFail(t *testing.T) {
	withAndWithoutTables(t, testcircuits.OneCommitment, func(t *testing.T, r *rig) { failLoadAndProof(t, r) })
	t.Run("streamed", func(t *testing.T) {
		r := newRig(t, testcircuits.Cubic)
		failLoadAndProof(t, r, r.leastMemory())
	})
}

func failLoadAndProof(t *testing.T, r *rig, opts ...prover.Option) {
	r.failEach(testenv.UnknownError, func(f *fault) {
		cuda.Forget(r.gpu, f.call < 5)
		var p *prover.Prover
		var err error
		f.during(func() {
			if p, err = r.load(opts...); err == nil {
				err = r.precompute(p)
			}
			if err == nil {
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
		require.NoError(t, r.precompute(p), "the tables after failing call %d", f.call)
		require.NoError(t, p.Close())
	})
}

// The provers here are too small to look for equal scalars. The kernels always run, since they decide what follows.
func TestEveryCallOfAMergingMSMCanFail(t *testing.T) {
	driver := testenv.Emulate(t)
	unwiped := driver.UnwipedFrees()
	session, err := ops.Open(testenv.GPU(t), curve.BN254)
	require.NoError(t, err)
	g1, scalar := curve.BN254.G1, new(fr.Element).MustSetRandom()
	points := slices.Repeat([]bn254.G1Affine{g1.Generator}, 800)
	bases, err := session.G1.NewBases(points, ops.Use{Repeats: true})
	require.NoError(t, err)
	v, err := session.Field.NewVector(len(points))
	require.NoError(t, err)
	require.NoError(t, v.Upload(slices.Repeat([]fr.Element{*scalar}, len(points))))

	for call, struck := 1, true; struck; call++ {
		driver.FailCall(call, testenv.UnknownError)
		sum, err := bases.MSM(t.Context(), v)
		if struck = driver.FailCall(0, 0) == 0; struck {
			require.ErrorContains(t, err, "CUDA error 999", "call %d", call)
			continue
		}
		require.NoError(t, err)
		require.Equal(t, g1.Mul(g1.Sum(points), *scalar), sum)
	}
	require.NoError(t, session.Close())
	require.Zero(t, driver.LiveObjects())
	require.Equal(t, unwiped, driver.UnwipedFrees())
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
		f.loadBeside(first, r)
		require.NoError(t, first.Close())
	})
}

// withLargerKey has enough points for its tables to take more memory than they save in buckets.
func withLargerKey(api frontend.API, x, y frontend.Variable) error {
	power := x
	for range 500 {
		power = api.Mul(power, x)
	}
	api.AssertIsDifferent(power, 0)
	return testcircuits.Cubic(api, x, y)
}

func TestEveryCallOfDroppingTablesCanFail(t *testing.T) {
	r, small := newRig(t, withLargerKey).withTables(), newRig(t, testcircuits.Cubic)
	p, err := small.load()
	require.NoError(t, err)
	needed := p.Info().DeviceBytes
	require.NoError(t, p.Close())
	defer r.SetMemory(0, 0)

	r.failEach(testenv.UnknownError, func(f *fault) {
		r.SetMemory(0, 0)
		first, err := r.load()
		require.NoError(t, err)
		bare := first.Info().DeviceBytes
		require.NoError(t, r.precompute(first))
		require.Greater(t, first.Info().DeviceBytes, bare)
		r.SetMemory(0, r.UsedBytes(0)+needed-1)
		if f.loadBeside(first, small); !f.struck {
			require.Equal(t, bare, first.Info().DeviceBytes, "the key stays, and its tables go")
		}
		require.NoError(t, first.Close())
	})
}

// loadBeside loads another rig's key during the fault, after which the first prover must still work.
func (f *fault) loadBeside(first *prover.Prover, other *rig) {
	var second *prover.Prover
	var err error
	if f.during(func() { second, err = other.load() }); err == nil { // Closing tries each step twice.
		require.NoError(f.t, second.Close())
	} else {
		require.ErrorContains(f.t, err, "CUDA error 999", "call %d", f.call)
	}
	if f.sampled {
		require.NoError(f.t, f.prove(first), "the proof after failing call %d", f.call)
	}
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

func TestABuildingThatRunsOutOfMemoryLeavesAWorkingKey(t *testing.T) {
	r := newRig(t, testcircuits.Cubic).withTables()
	r.failEach(testenv.OutOfMemory, func(f *fault) {
		p, err := r.load()
		require.NoError(t, err)
		if f.during(func() { err = r.precompute(p) }); f.struck {
			require.ErrorContains(t, err, "CUDA error 2)", "call %d", f.call)
		}
		if f.sampled {
			require.NoError(t, r.prove(p), "the proof after failing call %d", f.call)
		}
		require.NoError(t, r.precompute(p), "the tables after failing call %d", f.call)
		require.NoError(t, p.Close())
	})
}

func TestEveryCallOfATransformCanFail(t *testing.T) {
	r := newRig(t, testcircuits.Cubic)
	r.tableBytes = 64 << 20
	transform := residency.WithTransform(t.Context())
	r.failEach(testenv.UnknownError, func(f *fault) {
		p, err := r.load()
		require.NoError(t, err)
		require.NoError(t, r.precompute(p))
		if f.during(func() { err = p.Precompute(transform) }); f.struck {
			require.ErrorContains(t, err, "CUDA error 999", "call %d", f.call)
		} else if f.sampled || !errors.Is(err, protocol.ErrBadTransform) { // With no kernels run, its check may fail.
			require.NoError(t, err)
		}
		if f.sampled {
			require.NoError(t, r.prove(p), "the proof after failing call %d", f.call)
			require.NoError(t, p.Precompute(transform), "the transform after failing call %d", f.call)
			require.NoError(t, r.prove(p), "the transformed key after failing call %d", f.call)
		}
		require.NoError(t, p.Close())
	})
}

// The card dies in the middle of a proof, and the tests revive it only to clean up.
func TestALostCardSaysSo(t *testing.T) { withAndWithoutTables(t, testcircuits.OneCommitment, loseCard) }

func loseCard(t *testing.T, r *rig) {
	defer r.SetFatal(0, 0)
	for _, call := range []int{1, 9, 40, 150} {
		p, err := r.load()
		require.NoError(t, err)
		require.NoError(t, r.precompute(p))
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
	withAndWithoutTables(t, testcircuits.OneCommitment, flipBits)
}

func flipBits(t *testing.T, r *rig) {
	flips, caught := 0, 0
	for round, exists := 0, true; exists; round++ {
		if !isSampled(round, 13) {
			continue
		}
		p, err := r.load(prover.WithVerifyingKey(r.vk))
		require.NoError(t, err)
		require.NoError(t, r.precompute(p))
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
