package groth16

import (
	"context"
	"reflect"
	"runtime"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	gnarkgroth16 "github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	gnarksolver "github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/logger"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/groth16/provingkey"
	"github.com/gnitro/gnitro/internal/solver"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/tools/workloads"
)

// hostRig runs the protocol with no back end.
type hostRig[F, G1, G2 comparable] struct {
	Protocol[F, G1, G2]
	solver *solver.Solver[F]
	ccs    constraint.ConstraintSystem
	pk     gnarkgroth16.ProvingKey
	vk     gnarkgroth16.VerifyingKey
}

func newHostRig[F, G1, G2 comparable](t testing.TB, on *curve.Curve[F, G1, G2], ccs constraint.ConstraintSystem) *hostRig[F, G1, G2] {
	logger.Disable()
	r := &hostRig[F, G1, G2]{ccs: ccs}
	system, err := circuit.Open[F](ccs)
	require.NoError(t, err)
	r.pk, r.vk, err = gnarkgroth16.Setup(ccs)
	require.NoError(t, err)
	view, err := provingkey.View(on, r.pk)
	require.NoError(t, err)
	r.Curve, r.Circuit = on, &system.Summary
	r.Key, err = provingkey.Fit(system, &view)
	require.NoError(t, err)
	r.VerifyingKey, err = provingkey.Pair(on, r.vk, r.Key, r.Circuit)
	require.NoError(t, err)
	r.solver, err = solver.New(system, solver.Config{})
	require.NoError(t, err)
	return r
}

// replay is a Workspace that takes its sums and commitments from a proof by gnark, so they cost nothing.
type replay[F, G1, G2 comparable] struct {
	key     *provingkey.Key[G1, G2]
	on      *curve.Curve[F, G1, G2]
	witness witness.Witness
	proof   gnarktypes.Proof[G1, G2]
	wires   []F
}

func (r *hostRig[F, G1, G2]) record(t testing.TB, w witness.Witness) replay[F, G1, G2] {
	proof, err := gnarkgroth16.Prove(r.ccs, r.pk, w)
	require.NoError(t, err)
	mirror := reflect.ValueOf(proof).Elem().Convert(reflect.TypeFor[gnarktypes.Proof[G1, G2]]()).Interface().(gnarktypes.Proof[G1, G2])
	return replay[F, G1, G2]{key: r.Key, on: r.Curve, witness: w, proof: mirror}
}

func (w *replay[F, G1, G2]) Wires() []F                  { return w.wires }
func (*replay[F, G1, G2]) Solved(int)                    {}
func (*replay[F, G1, G2]) TakeTail(*solver.Tail[F]) bool { return true }

func (w *replay[F, G1, G2]) Commit(_ context.Context, i int, _ func([]F)) (G1, error) {
	return w.proof.Commitments[i], nil
}

func (w *replay[F, G1, G2]) Sums(context.Context, *Transcript) (*Sums[G1, G2], error) {
	runtime.Gosched() // A real proof waits for its sums, which lets the other callers run.
	g1, g2 := w.on.G1, w.on.G2
	s := &Sums[G1, G2]{A: g1.Add(w.proof.Ar, g1.Neg(w.key.Alpha)), B: g2.Add(w.proof.Bs, g2.Neg(w.key.Beta)), K: w.proof.Krs}
	if s.Knowledge = make([]G1, len(w.proof.Commitments)); len(s.Knowledge) > 0 {
		s.Knowledge[0] = w.proof.CommitmentPok
	}
	return s, nil
}

func (r *hostRig[F, G1, G2]) prove(ctx context.Context, w *replay[F, G1, G2]) (*gnarktypes.Proof[G1, G2], error) {
	if w.wires == nil {
		w.wires = make([]F, r.Circuit.Wires)
	}
	return r.Prove(ctx, w, func(ctx context.Context, wires []F, callbacks solver.Callbacks[F], opts ...gnarksolver.Option) error {
		return r.solver.Solve(ctx, wires, w.witness, callbacks, opts...)
	}, nil, nil)
}

// BenchmarkHostShare times all of a small proof but its sums. With -cpu 1 on an idle machine, the times are CPU time.
func BenchmarkHostShare(b *testing.B) {
	for _, name := range []string{"chain-10", "eddsa-13"} {
		b.Run(name, func(b *testing.B) {
			w, err := workloads.New(name, ecc.BN254, 1)
			require.NoError(b, err)
			compiled, err := w.Compile()
			require.NoError(b, err)
			benchmarkHostShare(b, compiled)
		})
	}
	b.Run("one commitment", func(b *testing.B) {
		full, _ := testcircuits.Satisfy(b, 3)
		benchmarkHostShare(b, workloads.Compiled{System: testcircuits.Statement(testcircuits.OneCommitment).Compile(b), Witness: full})
	})
}

func benchmarkHostShare(b *testing.B, w workloads.Compiled) {
	r := newHostRig(b, curve.BN254, w.System)
	recorded, vk := r.record(b, w.Witness), r.VerifyingKey
	for _, c := range []struct {
		name           string
		selfCheck      bool
		callersPerCore int
	}{{"unchecked", false, 1}, {"checked", true, 1}, {"checked, 5 callers a core", true, 5}, {"checked, 16 callers a core", true, 16}} {
		b.Run(c.name, func(b *testing.B) {
			if r.VerifyingKey = nil; c.selfCheck {
				r.VerifyingKey = vk
			}
			b.ReportAllocs()
			b.SetParallelism(c.callersPerCore)
			b.RunParallel(func(more *testing.PB) {
				for own := recorded; more.Next(); {
					if _, err := r.prove(b.Context(), &own); err != nil {
						b.Error(err)
					}
				}
			})
		})
	}
}
