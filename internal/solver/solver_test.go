package solver

import (
	"bytes"
	"context"
	"math/big"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark/constraint"
	cs "github.com/consensys/gnark/constraint/bn254"
	gnarksolver "github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/std/rangecheck"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/tools/workloads"
)

func TestConcurrentSolvesWithLookups(t *testing.T) {
	ccs := testcircuits.Statement(testcircuits.Lookups).Compile(t)
	for _, config := range []Config{{}, {UseGnark: true}} {
		s := compiled(t, ccs, config)
		var want [16][]element
		for i := range want {
			w, _ := testcircuits.Satisfy(t, i)
			want[i] = must(oracle(s, w))
		}
		var callers sync.WaitGroup
		for i := range want {
			w, _ := testcircuits.Satisfy(t, i)
			callers.Go(func() {
				for range 10 {
					got, err := solve(t, s, w)
					assert.NoError(t, err)
					assert.True(t, assert.ObjectsAreEqual(want[i], got), "witness %d", i)
				}
			})
		}
		callers.Wait()
	}
}

func TestPrintlnIsGnarks(t *testing.T) {
	s := compiled(t, gadget(func(api frontend.API, in variables) error {
		square := api.Mul(in[0], in[0])
		late := api.Mul(must(api.NewHint(refuseSeven, 1, api.Sub(square, 2)))[0], in[0])
		api.Println("input", in[0], "square", api.Add(square, 5), -3)
		api.Println("late", late)
		return nil
	}).compile(t, 1), Config{})
	for input, want := range map[int]string{2: "late 0", 3: "late <unsolved>"} {
		var ours, gnarks bytes.Buffer
		_, wantErr := oracle(s, assign(t, input), userHints, gnarksolver.WithLogger(zerolog.New(&gnarks)))
		_, err := solve(t, s, assign(t, input), userHints, gnarksolver.WithLogger(zerolog.New(&ours)))
		require.Equal(t, wantErr == nil, err == nil)
		require.Equal(t, gnarks.String(), ours.String())
		require.Contains(t, ours.String(), want)
	}
}

func TestErrorsHaveDebugInfoAndValuesOnlyOnRequest(t *testing.T) {
	for _, withDebugInfo := range []bool{false, true} {
		ccs := gadget(func(api frontend.API, in variables) error {
			api.AssertIsEqual(api.Mul(in[0], in[0]), 4)
			return nil
		}).compile(t, 1).(*cs.R1CS)
		if withDebugInfo {
			term := constraint.LinearExpression{{CID: constraint.CoeffIdOne, VID: 2}}
			ccs.AttachDebugInfo(ccs.NewDebugInfo("square", term, " == 4"), []int{1})
		}
		for _, useGnark := range []bool{false, true} {
			w := assign(t, 1111)
			s := compiled(t, ccs, Config{UseGnark: useGnark, Reveal: true})
			_, want := oracle(s, w)
			_, err := solve(t, s, w)
			require.IsType(t, want, err)
			require.EqualError(t, err, want.Error())
			require.ErrorContains(t, err, "1234321")

			_, err = solve(t, compiled(t, ccs, Config{UseGnark: useGnark}), w)
			require.IsType(t, want, err)
			require.ErrorContains(t, err, "constraint #1 is not satisfied")
			require.NotContains(t, err.Error(), "1234321")
			if withDebugInfo {
				require.ErrorContains(t, err, "[square] <hidden> == 4")
			}
		}
	}
}

// gnark stops at the assertion, and so never calls the hint that the bad witness makes panic.
func TestBrokenConstraintExplainsALaterPanic(t *testing.T) {
	explode := func(_ *big.Int, inputs, outputs []*big.Int) error {
		outputs[0].Div(big.NewInt(1), inputs[0])
		return nil
	}
	s := compiled(t, gadget(func(api frontend.API, in variables) error {
		api.AssertIsEqual(in[0], 1)
		_, err := api.NewHint(explode, 1, api.Mul(in[0], in[0]))
		return err
	}).compile(t, 1), Config{})
	require.False(t, agree(t, s, assign(t, 0), gnarksolver.WithHints(explode)))
}

func TestEveryMaskIsDrawn(t *testing.T) {
	s := compiled(t, testcircuits.All["many commitments"].Compile(t), Config{})
	w, _ := testcircuits.Satisfy(t, 3)
	id, _ := s.HintID(MaskHint)
	var calls atomic.Int64
	for range 2 {
		must(solve(t, s, w, gnarksolver.OverrideHint(id, func(*big.Int, []*big.Int, []*big.Int) error { calls.Add(1); return nil })))
	}
	require.EqualValues(t, 2*len(s.Commitments), calls.Load())
}

func TestCancellingStopsTheSolve(t *testing.T) {
	const rows = 100_000
	ccs := gadget(func(api frontend.API, in variables) error {
		x := must(api.NewHint(scramble, 1, in[0]))[0]
		for range rows {
			x = api.Mul(x, x)
		}
		return nil
	}).compile(t, 1)
	for _, useGnark := range []bool{false, true} {
		s := compiled(t, ccs, Config{UseGnark: useGnark})
		ctx, cancel := context.WithCancel(t.Context())
		wires := make([]element, s.Wires)
		err := s.Solve(ctx, wires, assign(t, 3), Callbacks[fr.Element]{}, gnarksolver.OverrideHint(gnarksolver.GetHintID(scramble),
			func(q *big.Int, in, out []*big.Int) error { cancel(); return scramble(q, in, out) }))
		require.ErrorIs(t, err, context.Canceled)
		require.True(t, wires[rows/10].IsZero())
		require.True(t, useGnark || agree(t, s, assign(t, 3), userHints))
	}
}

func TestASolveWipesItsScratch(t *testing.T) {
	s := compiled(t, gadget(func(api frontend.API, in variables) error {
		sum := api.Add(in[0], must(api.NewHint(scramble, 1, api.Add(in[0], 1)))[0], 5)
		api.AssertIsDifferent(api.Mul(sum, sum), api.ToBinary(in[0], 2*pageWires)[0])
		return nil
	}).compile(t, 1), Config{})
	r := newRun(s.program, s.trust)
	s.keepRun(r)
	require.True(t, agree(t, s, assign(t, 3), userHints, gnarksolver.WithNbTasks(1)))
	m := r.machines[0]
	temporaries, integer := m.arrays[inTemporaries>>indexBits], m.hints.values[0].Bits()
	require.NotEmpty(t, temporaries)
	require.Equal(t, make([]element, len(temporaries)), temporaries)
	require.Equal(t, []big.Word{0}, integer)
	require.Equal(t, make([]word, s.Wires), r.wireWords)
}

func TestWorkersShareTheMemoryForCountingLookups(t *testing.T) {
	s := compiled(t, gadget(func(api frontend.API, in variables) error {
		rangecheck.New(api).Check(in[0], 64)
		return nil
	}).compile(t, 1), Config{})
	r := newRun(s.program, s.trust)
	s.keepRun(r)
	for range 8 {
		require.True(t, agree(t, s, assign(t, 3)))
		slices.Reverse(r.machines)
	}
	require.Len(t, r.counters.idle, 1)
	tally := r.counters.idle[0].words.tallies[0]
	require.NotEmpty(t, tally)
	require.Equal(t, make([]uint32, len(tally)), tally)
}

func TestACollectionLeavesTheMemoryOfTheLastSolve(t *testing.T) {
	s := compiled(t, gadget(func(api frontend.API, in variables) error {
		api.ToBinary(in[0], 8)
		return nil
	}).compile(t, 1), Config{})
	r := newRun(s.program, s.trust)
	s.keepRun(r)
	runtime.GC()
	runtime.GC()
	require.True(t, agree(t, s, assign(t, 3)))
	require.NotEmpty(t, r.machines)
	require.Same(t, r, s.takeRun())
}

func TestReportedWiresAreFinal(t *testing.T) {
	job := must(workloads.Merkle(ecc.BN254, 100, rand.NewChaCha8([32]byte{})).Compile())
	s := compiled(t, job.System, Config{})
	want, wires := must(oracle(s, job.Witness)), make([]element, s.Wires)
	counts := []int{0}
	require.NoError(t, s.Solve(t.Context(), wires, job.Witness, Callbacks[element]{Solved: func(count int) {
		last := counts[len(counts)-1]
		if assert.Greater(t, count, last) {
			assert.True(t, slices.Equal(want[last:count], wires[last:count]), "wires %d to %d", last, count)
		}
		counts = append(counts, count)
	}}, gnarksolver.WithNbTasks(2)))
	// The paths are independent, and could all end together. They are to end one after another.
	require.Greater(t, len(counts), 20)
}

func TestOneTaskAtATimeIsHonoured(t *testing.T) {
	s := compiled(t, testcircuits.Statement(testcircuits.Hinted).Compile(t), Config{})
	w, _ := testcircuits.Satisfy(t, 3)
	var running atomic.Int64
	must(solve(t, s, w, gnarksolver.WithNbTasks(1), gnarksolver.OverrideHint(gnarksolver.GetHintID(testcircuits.Cube),
		func(q *big.Int, in, out []*big.Int) error {
			defer running.Add(-1)
			assert.EqualValues(t, 1, running.Add(1))
			runtime.Gosched()
			return testcircuits.Cube(q, in, out)
		})))
}

func TestUnknownSystemsGoToGnark(t *testing.T) {
	s := compiled(t, testcircuits.Statement(testcircuits.GKR).Compile(t), Config{})
	require.Regexp(t, "gkr|GKR", s.WhyGnark)
	w, _ := testcircuits.Satisfy(t, 3)
	require.Equal(t, must(oracle(s, w)), must(solve(t, s, w)))

	ccs := testcircuits.Statement(testcircuits.Cubic).Compile(t)
	ccs.AddInternalVariable()
	_, err := circuit.Open[element](ccs)
	require.ErrorIs(t, err, circuit.ErrMalformed, "it is not merely unknown")
	require.ErrorContains(t, err, "no instruction defines wire")
}

func TestDamagedSystemsAreErrors(t *testing.T) {
	w, _ := testcircuits.Satisfy(t, 3)
	ccs := testcircuits.Statement(testcircuits.OneCommitment).Compile(t).(*cs.R1CS)
	refused := 0
	for i, word := range ccs.CallData {
		for _, damage := range []uint32{word + 1, 1 << 29, 1<<32 - 1} {
			ccs.CallData[i] = damage
			system, err := circuit.Open[element](ccs)
			if err == nil {
				s := must(New(system, Config{}))
				require.NoError(t, s.WhyGnark)
				_, err = solve(t, s, w)
			}
			if err != nil {
				refused++
			}
		}
		ccs.CallData[i] = word
	}
	require.Greater(t, refused, 2*len(ccs.CallData))
}

func TestProgramIsCompactAndSolvingAllocatesLittle(t *testing.T) {
	job := must(workloads.Merkle(ecc.BN254, 4, rand.NewChaCha8([32]byte{})).Compile())
	s := compiled(t, job.System, Config{})
	mimc := compiled(t, gadget(func(api frontend.API, in variables) error { gadgets["mimc"](api, in); return nil }).compile(t, 60), Config{})
	for _, s := range []*Solver[element]{s, mimc} {
		words := 0
		for _, task := range s.program.tasks {
			words += len(task.code)
		}
		require.Less(t, words, 12*s.Rows, "term by term, either takes over 25 words a row")
	}

	wires := make([]element, s.Wires)
	require.Less(t, testing.AllocsPerRun(20, func() { require.NoError(t, s.Solve(t.Context(), wires, job.Witness, Callbacks[fr.Element]{})) }), 50.0)
}
