package residency

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	gnarkgroth16 "github.com/consensys/gnark/backend/groth16"
	gnarksolver "github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/backend/cuda"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/groth16"
	"github.com/gnitro/gnitro/internal/groth16/provingkey"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/solver"
	"github.com/gnitro/gnitro/internal/support/stages"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
)

type testWorkspace = Workspace[fr.Element, bn254.G1Affine, bn254.G2Affine]

// testStep cuts the test circuit's 45 or so wires into a few steps.
const testStep = 8

// committedPowers has committed wires all through its first half.
func committedPowers(api frontend.API, x, y frontend.Variable) error {
	powers := []frontend.Variable{x}
	for range 20 {
		powers = append(powers, api.Mul(powers[len(powers)-1], x))
	}
	product, err := api.(frontend.Committer).Commit(powers...)
	for _, power := range powers[1:] {
		product = api.Mul(product, power)
	}
	api.AssertIsDifferent(product, 0)
	return errors.Join(err, testcircuits.Cubic(api, x, y))
}

// stepRig proves with a key that takes steps although it is small. Every proof is checked against the verifying key.
type stepRig struct {
	*Key[fr.Element, bn254.G1Affine, bn254.G2Affine]
	t        *testing.T
	solver   *solver.Solver[fr.Element]
	protocol groth16.Protocol[fr.Element, bn254.G1Affine, bn254.G2Affine]
}

func newStepRig(t *testing.T, on backend.Backend, budget int, change ...func(*provingkey.Key[bn254.G1Affine, bn254.G2Affine])) *stepRig {
	ccs := testcircuits.Statement(committedPowers).Compile(t)
	pk, vk, err := gnarkgroth16.Setup(ccs)
	require.NoError(t, err)
	system, err := circuit.Open[fr.Element](ccs)
	require.NoError(t, err)
	view, err := provingkey.View(curve.BN254, pk)
	require.NoError(t, err)
	key, err := provingkey.Fit(system, &view)
	require.NoError(t, err)
	for _, apply := range change {
		apply(key)
	}
	matrices, err := system.Matrices()
	require.NoError(t, err)

	r := &stepRig{t: t}
	r.solver, err = solver.New(system, solver.Config{MinTail: 1})
	require.NoError(t, err)
	r.protocol.Curve, r.protocol.Circuit, r.protocol.Key = curve.BN254, &system.Summary, key
	r.protocol.VerifyingKey, err = provingkey.Pair(curve.BN254, vk, key, &system.Summary)
	require.NoError(t, err)
	source := Source[fr.Element, bn254.G1Affine, bn254.G2Affine]{
		Curve: curve.BN254, Key: key, Matrices: system.Matrices, Quotient: groth16.GnarkQuotient[fr.Element],
	}
	r.Key, err = Load(t.Context(), source, matrices, Config{Backend: on, DeviceMemory: budget})
	if short := new(Shortage); errors.As(err, &short) {
		r.Key, err = Load(t.Context(), source, matrices, Config{Backend: on, DeviceMemory: short.Needed})
	}
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, r.Close()) })
	require.Zero(t, r.step)
	r.step = testStep
	return r
}

// pacedSolve is a solve whose wires appear when the test says. Until then they hold wrong values.
type pacedSolve struct {
	*testWorkspace
	t        *testing.T
	solution []fr.Element
	report   func(count int)
}

// reveal starts a step if one is due.
func (s pacedSolve) reveal(count int) {
	copy(s.buffer[s.steps.solved:count], s.solution[s.steps.solved:])
	s.report(count)
}

// takeStep returns once the step has given its card back.
func (s pacedSolve) takeStep(count int) {
	s.reveal(count)
	require.Equal(s.t, count, s.wiresTaken())
	_ = s.steps.running.Wait() // The proof reports the error.
}

func (w *Workspace[F, G1, G2]) wiresTaken() int {
	w.steps.mutex.Lock()
	defer w.steps.mutex.Unlock()
	return w.steps.taken
}

// prove calls pace in the middle of the solve.
func (r *stepRig) prove(ctx context.Context, x int, pace func(pacedSolve) error) error {
	w, err := r.NewWorkspace(ctx)
	require.NoError(r.t, err)
	defer w.Close()
	full, _ := testcircuits.Satisfy(r.t, x)
	_, err = r.protocol.Prove(ctx, w, func(ctx context.Context, wires []fr.Element, callbacks solver.Callbacks[fr.Element], _ ...gnarksolver.Option) error {
		s := pacedSolve{w, r.t, make([]fr.Element, len(wires)), callbacks.Solved}
		require.NoError(r.t, r.solver.Solve(ctx, s.solution, full, solver.Callbacks[fr.Element]{Commit: callbacks.Commit}))
		fr.Vector(wires).MustSetRandom()
		if err := pace(s); err != nil {
			return err
		}
		s.reveal(len(wires))
		return nil
	}, nil, nil)
	return err
}

func inThreeSteps(s pacedSolve) error {
	for _, count := range []int{9, 17, 26} {
		s.reveal(count - 2)
		s.takeStep(count)
	}
	return nil
}

func atOnce(pacedSolve) error { return nil }

func TestStepsGiveAValidProof(t *testing.T) {
	gpu := testenv.GPU(t)
	pool, err := cuda.NewPool()
	require.NoError(t, err)
	for name, load := range map[string]func(*testing.T) *stepRig{
		"resident": func(t *testing.T) *stepRig { return newStepRig(t, gpu, math.MaxInt) },
		"streamed": func(t *testing.T) *stepRig { return newStepRig(t, gpu, 0) },
		"pool":     func(t *testing.T) *stepRig { return newStepRig(t, pool, math.MaxInt) },
		"points out of order": func(t *testing.T) *stepRig {
			return newStepRig(t, cpu.New(), 0, func(k *provingkey.Key[bn254.G1Affine, bn254.G2Affine]) {
				slices.Reverse(k.A.Points)
				slices.Reverse(k.A.Wires)
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := load(t)
			require.NoError(t, r.prove(t.Context(), 3, inThreeSteps))
			require.NoError(t, r.prove(t.Context(), 4, inThreeSteps))
		})
	}
}

func TestAStepIsNotDoneAgain(t *testing.T) {
	r := newStepRig(t, cpu.New(), 0)
	require.NoError(t, r.prove(t.Context(), 3, func(s pacedSolve) error {
		s.takeStep(33)
		s.buffer[30].SetOne() // Uploading this would break a row.
		return nil
	}))
}

func TestBetweenStepsTheCardIsFreeForProofsAndEviction(t *testing.T) {
	r := newStepRig(t, testenv.GPU(t), math.MaxInt)
	require.NoError(t, r.prove(t.Context(), 3, func(s pacedSolve) error {
		s.takeStep(10)
		require.NoError(t, r.prove(t.Context(), 4, inThreeSteps))
		s.takeStep(20)
		require.NoError(t, r.prove(t.Context(), 5, atOnce))
		s.takeStep(30)
		return r.Unload()
	}))
}

// stuckPoints keeps steps running until it is closed.
type stuckPoints struct {
	groth16.Points[fr.Element, bn254.G1Affine]
	unstuck chan struct{}
}

func (s stuckPoints) PartialMSM(ctx context.Context, v ops.Vector[fr.Element], begin, end int) (bn254.G1Affine, error) {
	<-s.unstuck
	return s.Points.PartialMSM(ctx, v, begin, end)
}

func TestTheQuotientDoesNotWaitForAStep(t *testing.T) {
	r, unstuck := newStepRig(t, testenv.GPU(t), math.MaxInt), make(chan struct{})
	d := r.replicas[0].get().(*device[fr.Element, bn254.G1Affine, bn254.G2Affine])
	const setA = 2
	d.A = groth16.NewWirePoints(stuckPoints{d.tables.sets[setA].(*pointSet[fr.Element, bn254.G1Affine]), unstuck}, curve.BN254.G1, r.source.Key.A.Wires)
	ctx := stages.Observe(t.Context(), func(stage string, _ time.Duration) {
		if stage == "quotient" {
			close(unstuck)
		}
	})
	require.NoError(t, r.prove(ctx, 3, func(s pacedSolve) error {
		s.reveal(10)
		s.reveal(30)
		assert.Equal(t, 10, s.wiresTaken(), "one step runs at a time")
		return nil
	}))
}

func TestAStepIsTakenOnlyWhereItHelps(t *testing.T) {
	r := newStepRig(t, testenv.GPU(t), math.MaxInt)
	isTaken := func(count int) bool {
		w, err := r.NewWorkspace(t.Context())
		require.NoError(t, err)
		defer w.Close()
		w.Solved(count)
		return w.wiresTaken() > 0
	}
	require.False(t, isTaken(testStep-1), "too few wires")
	require.False(t, isTaken(r.shape.Wires-1), "the solve is about to end")
	busy := <-r.idle
	require.False(t, isTaken(testStep), "the card is busy")
	r.idle <- busy
	require.True(t, isTaken(testStep))
	require.NoError(t, r.Unload())
	require.False(t, isTaken(testStep), "the key is evicted")
	require.NoError(t, r.prove(t.Context(), 3, atOnce))
}

func TestOnlyTheFirstStepIsSmaller(t *testing.T) {
	require.Equal(t, 2*minStep, nextStep(6*minStep, 0))
	require.Equal(t, 6*minStep, nextStep(6*minStep, 1))
	require.Equal(t, minStep, nextStep(2*minStep, 0))
}

func TestAProofThatEndsDuringAStepLeavesNothing(t *testing.T) {
	r := newStepRig(t, testenv.GPU(t), math.MaxInt)
	errHint := errors.New("a hint has failed")
	for _, want := range []error{errHint, context.Canceled} {
		ctx, cancel := context.WithCancel(t.Context())
		var w *testWorkspace
		require.ErrorIs(t, r.prove(ctx, 3, func(s pacedSolve) error {
			w = s.testWorkspace
			if s.reveal(30); errors.Is(want, errHint) {
				return errHint
			}
			cancel()
			return nil
		}), want)
		cancel()
		r.background.Wait()
		require.Equal(t, make([]fr.Element, len(w.buffer)), w.buffer)
		require.Zero(t, w.partial.Sums)
		require.NoError(t, r.prove(t.Context(), 4, atOnce))
	}
}

func TestAnyCallOfAStepCanFailItsProof(t *testing.T) {
	driver, r := testenv.Emulate(t), newStepRig(t, testenv.GPU(t), math.MaxInt)
	require.NoError(t, r.prove(t.Context(), 3, atOnce)) // The first proof computes constants that later ones need.
	defer driver.SkipKernels(false)
	call := 0
	for struck := true; struck; {
		call++
		driver.SkipKernels(true)
		err := r.prove(t.Context(), 3, func(s pacedSolve) error {
			driver.FailCall(call, testenv.UnknownError)
			s.takeStep(30)
			struck = driver.FailCall(0, 0) == 0
			return nil
		})
		if struck {
			require.ErrorContains(t, err, "CUDA error 999", "call %d", call)
		}
	}
	require.Greater(t, call, 50)
	driver.SkipKernels(false)
	require.NoError(t, r.prove(t.Context(), 3, inThreeSteps))
}
