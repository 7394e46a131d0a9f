package residency

import (
	"context"
	"math"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/backend/cuda"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/groth16"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/testing/testenv"
)

type testDevice = device[fr.Element, bn254.G1Affine, bn254.G2Affine]

// newTabledRig returns a key whose tables are built.
func newTabledRig(t *testing.T, on backend.Backend) *stepRig {
	r := newStepRig(t, on, math.MaxInt)
	r.config.TableMemory = 64 << 20
	require.NoError(t, r.Precompute(t.Context()))
	return r
}

func (r *stepRig) device(card int) *testDevice { return r.replicas[card].get().(*testDevice) }

func (r *stepRig) transformNow() error { return r.Precompute(WithTransform(r.t.Context())) }

func (r *stepRig) dropTables() {
	memory := r.replicas[0].memory
	require.NoError(r.t, memory.lock.Acquire(r.t.Context(), 1))
	defer memory.lock.Release(1)
	require.NoError(r.t, r.replicas[0].dropTables(r.t.Context()))
}

// usesTransformed tells by the sum K, which differs between the forms.
func (r *stepRig) usesTransformed(card int) bool {
	wires := make(fr.Vector, r.shape.Wires)
	wires.MustSetRandom()
	var sums groth16.PartialSums[bn254.G1Affine, bn254.G2Affine]
	require.NoError(r.t, r.device(card).Extend(r.t.Context(), &sums, wires))
	return sums.K != r.originalK(wires)
}

func (r *stepRig) originalK(wires []fr.Element) bn254.G1Affine {
	var scalars []fr.Element
	for _, wire := range r.source.Key.K.Wires {
		scalars = append(scalars, wires[wire])
	}
	sum, err := curve.BN254.G1.MultiExp(r.source.Key.K.Points, scalars)
	require.NoError(r.t, err)
	return sum
}

// hookedGroup calls a function with the result of each NTT over points.
type hookedGroup struct {
	ops.Group[fr.Element, bn254.G1Affine]
	after func(ctx context.Context, points []bn254.G1Affine)
}

func (g hookedGroup) ToLagrange(ctx context.Context, points []bn254.G1Affine, shift, scale fr.Element, budget int) error {
	defer g.after(ctx, points)
	return g.Group.ToLagrange(ctx, points, shift, scale, budget)
}

func (r *stepRig) hook(after func(ctx context.Context, points []bn254.G1Affine)) (undo func()) {
	session := r.device(0).session
	own := session.G1
	session.G1 = hookedGroup{own, after}
	return func() { session.G1 = own }
}

func TestAProofKeepsToOneFormOfTheKey(t *testing.T) {
	// Each change comes after a step. Those that lose the transformed key need one first.
	for name, test := range map[string]struct {
		before, after bool
		change        func(*stepRig)
	}{
		"no change":      {true, true, func(*stepRig) {}},
		"transformed":    {false, true, func(r *stepRig) { require.NoError(r.t, r.transformNow()) }},
		"tables dropped": {true, false, (*stepRig).dropTables},
		"evicted": {true, false, func(r *stepRig) {
			require.NoError(r.t, r.Unload())
			require.NoError(r.t, r.prove(r.t.Context(), 5, atOnce))
		}},
		"transformed again": {true, true, func(r *stepRig) {
			r.dropTables()
			require.NoError(r.t, r.transformNow())
		}},
	} {
		t.Run(name, func(t *testing.T) {
			for _, stepsAgain := range []bool{false, true} {
				r := newTabledRig(t, testenv.GPU(t))
				if test.before {
					require.NoError(t, r.transformNow())
				}
				require.Equal(t, test.before, r.usesTransformed(0))
				require.NoError(t, r.prove(t.Context(), 3, func(s pacedSolve) error {
					s.takeStep(26)
					if test.change(r); stepsAgain {
						s.takeStep(35)
					}
					return nil
				}))
				require.Equal(t, test.after, r.usesTransformed(0))
			}
		})
	}
}

func TestAPoolMayHaveOneTransformedCard(t *testing.T) {
	testenv.Emulate(t)
	pool, err := cuda.NewPool()
	require.NoError(t, err)
	r := newTabledRig(t, pool)
	require.NoError(t, r.replicas[1].transformIfAsked(WithTransform(t.Context())))
	require.False(t, r.usesTransformed(0))
	require.True(t, r.usesTransformed(1))
	// The cards take turns. With three turns a proof, each card begins one.
	for x := range 2 {
		require.NoError(t, r.prove(t.Context(), 3+x, func(s pacedSolve) error {
			s.takeStep(17)
			s.takeStep(30)
			return nil
		}))
	}
}

func TestABatchUsesTheTransformedKey(t *testing.T) {
	r := newTabledRig(t, testenv.GPU(t))
	d, wires := r.device(0), make(fr.Vector, 3*r.shape.Wires)
	wires.MustSetRandom()
	sum := func() (members []*groth16.Member[fr.Element, bn254.G1Affine, bn254.G2Affine]) {
		for i := range 3 {
			members = append(members, &groth16.Member[fr.Element, bn254.G1Affine, bn254.G2Affine]{
				Wires: wires[i*r.shape.Wires:][:r.shape.Wires], Sums: new(groth16.Sums[bn254.G1Affine, bn254.G2Affine]),
			})
		}
		require.NoError(t, d.SumBatch(t.Context(), *d.batch.vectors.Load(), members))
		return members
	}
	original := sum()
	require.NoError(t, r.transformNow())
	for i, m := range sum() {
		want := original[i].Sums
		require.NotEqual(t, want.K, m.Sums.K)
		require.Equal(t, curve.BN254.G1.Add(want.K, want.Z), curve.BN254.G1.Add(m.Sums.K, m.Sums.Z))
		require.Equal(t, groth16.BrokenRow(0), m.Broken, "rows are still checked")
	}
}

func TestAWrongTransformIsNeverUsed(t *testing.T) {
	driver, r := testenv.Emulate(t), newTabledRig(t, testenv.GPU(t))
	held, _ := r.Memory()
	for wrong := range 2 {
		transforms := 0
		undo := r.hook(func(_ context.Context, points []bn254.G1Affine) {
			if transforms++; transforms == wrong+1 {
				points[3] = curve.BN254.G1.Generator
			}
		})
		before := driver.UsedBytes(0)
		require.ErrorIs(t, r.transformNow(), groth16.ErrBadTransform)
		const constants = 64 << 10 // What streams and the domain allocate on first use.
		require.InDelta(t, before, driver.UsedBytes(0), constants)
		require.False(t, r.usesTransformed(0))
		undo()
	}
	after, _ := r.Memory()
	require.Equal(t, held, after)
	require.NoError(t, r.prove(t.Context(), 3, atOnce))
}

func TestATransformDelaysNoProofAndGivesWay(t *testing.T) {
	for name, interrupt := range map[string]func(*stepRig){
		"tables dropped": (*stepRig).dropTables,
		"unloaded":       func(r *stepRig) { require.NoError(r.t, r.Unload()) },
	} {
		t.Run(name, func(t *testing.T) {
			r, halfway, result := newTabledRig(t, testenv.GPU(t)), make(chan struct{}), make(chan error)
			r.hook(func(ctx context.Context, _ []bn254.G1Affine) {
				close(halfway)
				<-ctx.Done()
			})
			go func() { result <- r.transformNow() }()
			<-halfway
			require.NoError(t, r.prove(t.Context(), 3, inThreeSteps))
			interrupt(r)
			require.ErrorIs(t, <-result, errTablesEvicted)
			require.NoError(t, r.prove(t.Context(), 4, atOnce))
			require.False(t, r.usesTransformed(0))
		})
	}
}

func TestATransformStaysWithinTheBudgetOfTables(t *testing.T) {
	driver, r := testenv.Emulate(t), newTabledRig(t, testenv.GPU(t))
	require.NoError(t, r.prove(t.Context(), 3, atOnce)) // The first proof allocates constants, which no budget counts.
	held, _ := r.Memory()
	before, tables := driver.UsedBytes(0), int(r.device(0).tables.bytes.Load())
	for room := 16 << 10; ; room += room / 4 {
		r.config.TableMemory = tables + room
		driver.PeakBytes(0)
		err := r.transformNow()
		require.LessOrEqual(t, driver.PeakBytes(0)-before, room)
		if err == nil {
			break
		}
		require.ErrorIs(t, err, backend.ErrNoMemory)
	}
	transformed, _ := r.Memory()
	require.GreaterOrEqual(t, transformed-held, driver.UsedBytes(0)-before)

	r.dropTables()
	bare, _ := r.Memory()
	require.Equal(t, held-tables, bare)
}

func TestOnlyAKeyWithTablesIsTransformed(t *testing.T) {
	for name, r := range map[string]*stepRig{
		"no tables": newStepRig(t, testenv.GPU(t), math.MaxInt), "streamed": newStepRig(t, testenv.GPU(t), 0), "CPU": newStepRig(t, cpu.New(), 0),
	} {
		require.ErrorContains(t, r.transformNow(), "resident on a card and has tables", name)
	}
}

func TestProofsStartATransformOnlyWhereItPays(t *testing.T) {
	for _, pays := range []bool{true, false} {
		r := newTabledRig(t, testenv.GPU(t))
		if pays { // The test key's committed wires are too many, unless K counts as having them.
			r.shape.K = r.shape.Wires
		}
		d := r.device(0)
		d.countProofs(d.transformation.patience - 1)
		require.Nil(t, d.transformation.building)
		require.NoError(t, r.prove(t.Context(), 3, atOnce))
		<-d.transformation.building.done
		require.Equal(t, pays, r.usesTransformed(0))
		d.countProofs(1 << 30)
		require.Equal(t, pays, d.transformation.building != nil)
	}
}

func TestAFailedTransformWaitsAsLongAgain(t *testing.T) {
	var attempts []int
	state := &transformation{patience: 10, run: func(_ context.Context, proofs int) error {
		if attempts = append(attempts, proofs); proofs < 15 {
			return notDue(15)
		} else if proofs < 60 {
			return backend.ErrNoMemory
		}
		return nil
	}}
	for range 300 {
		if state.countProofs(1); state.building != nil {
			<-state.building.done
		}
	}
	require.Equal(t, []int{10, 15, 32, 66}, attempts)
}

func TestWhenATransformPays(t *testing.T) {
	const n = 1 << 22
	shape := ops.KeyShape{Curve: curve.BN254.Info, Domain: n, K: n / 2, Terms: [3]int{2: n}}
	plain := proofsBeforeTransform(shape, shape.K)
	require.InDelta(t, 3000, plain, 200)
	require.Greater(t, proofsBeforeTransform(shape, shape.K+n/10), 2*plain)
	require.Equal(t, math.MaxInt, proofsBeforeTransform(shape, n))
	shape.Curve = curve.BLS12381.Info
	require.Greater(t, proofsBeforeTransform(shape, shape.K), 2*plain)
}
