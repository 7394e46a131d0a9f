package solver

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/consensys/gnark"
	"github.com/consensys/gnark/constraint"
	cs "github.com/consensys/gnark/constraint/bn254"
	gnarksolver "github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/logger"
	"github.com/consensys/gnark/std/lookup/logderivlookup"
	"github.com/consensys/gnark/std/rangecheck"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/support/guard"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
)

// everyFeature has levels of over 50 instructions, which gnark solves in goroutines of its own.
func everyFeature(api frontend.API, x, y frontend.Variable) error {
	table := logderivlookup.New(api)
	for i := range 5 {
		table.Insert(api.Mul(x, api.Add(x, i)))
	}
	for i := range 60 {
		api.Mul(api.Add(x, i), y)
	}
	api.Println("entry", table.Lookup(x)[0], "bit", api.ToBinary(x, 3)[0], api.IsZero(y), 7)
	rangecheck.New(api).Check(y, 8)
	must(api.(frontend.Committer).Commit(api.Div(x, y), y))
	return testcircuits.Cubic(api, x, y)
}

// flips returns the bits to flip in a file: a seeded few, or twenty times as many with GNITRO_TEST_ALL_FAULTS.
func flips(file []byte, few int) []int {
	bits := rand.New(rand.NewPCG(1, 2)).Perm(8 * len(file))
	if os.Getenv("GNITRO_TEST_ALL_FAULTS") != "" {
		few *= 20
	}
	return bits[:min(few, len(bits))]
}

func TestAFlippedBitInACircuitFileIsRefusedOrHarmless(t *testing.T) {
	logger.Disable()
	w, _ := testcircuits.Satisfy(t, 3)
	opts := []gnarksolver.Option{gnarksolver.WithNbTasks(4), gnarksolver.WithLogger(zerolog.New(new(bytes.Buffer)))}
	ccs := testcircuits.Statement(everyFeature).Compile(t).(*cs.R1CS)
	ccs.AttachDebugInfo(ccs.NewDebugInfo("y", constraint.LinearExpression{{CID: constraint.CoeffIdOne, VID: 1}}), []int{0, 70})
	opts = append(opts, fixedMask(compiled(t, ccs, Config{}))...) // A flip may change the name that it goes by.
	var file bytes.Buffer
	must(ccs.WriteTo(&file))

	refused, solved := 0, 0
	for _, bit := range flips(file.Bytes(), 1000) {
		damaged := slices.Clone(file.Bytes())
		damaged[bit/8] ^= 1 << (bit % 8)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if c, err := gnarkfile.DecodeCircuit(damaged); err != nil {
			refused++
		} else {
			ours, gnarks := compiled(t, c.System, Config{}), compiled(t, c.System, Config{UseGnark: true})
			require.NoError(t, ours.WhyGnark, "bit %d", bit)
			must(ours.Matrices())
			got, err := solve(t, ours, w, opts...)
			want, wantErr := solve(t, gnarks, w, opts...)
			if err == nil && wantErr == nil {
				solved++
				require.Equal(t, want, got, "bit %d", bit)
			} else if !isAboutAHint(wantErr) {
				require.NotErrorIs(t, wantErr, guard.ErrPanic, "bit %d", bit)
				require.Equal(t, wantErr == nil, err == nil, "bit %d: %v, and gnark: %v", bit, err, wantErr)
			}
		}
		runtime.ReadMemStats(&after)
		require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(32<<20), "bit %d", bit)
	}
	t.Logf("of %d bytes, %d flips were refused and %d solved", file.Len(), refused, solved)
	require.Greater(t, refused, 300)
	require.Greater(t, solved, 50)
}

// isAboutAHint holds where a hint fails, or is missing: gnark needs even those that nothing calls.
func isAboutAHint(err error) bool {
	return errors.Is(err, ErrMissingHints) || errors.As(err, new(*HintError))
}

func TestAFlippedBitInAGKRCircuitFileIsNoCrash(t *testing.T) {
	logger.Disable()
	w, _ := testcircuits.Satisfy(t, 3)
	ccs := testcircuits.Statement(testcircuits.GKR).Compile(t)
	if hasOldGKR(&ccs.(*cs.R1CS).System) {
		t.Skip("this version of gnark keeps GKR circuits where they cannot be checked")
	}
	if gnark.Version.Minor == 15 {
		t.Skip("this version of gnark panics on a GKR circuit that it has read from a file")
	}
	var file bytes.Buffer
	must(ccs.WriteTo(&file))
	must(solve(t, compiled(t, must(gnarkfile.DecodeCircuit(file.Bytes())).System, Config{}), w))

	// The GKR circuit itself is among the blueprints.
	start := bytes.Index(file.Bytes(), []byte("Blueprints"))
	blueprints := file.Bytes()[start : bytes.Index(file.Bytes(), []byte("HashName"))+100]
	failed := 0
	for _, bit := range flips(blueprints, 100) {
		blueprints[bit/8] ^= 1 << (bit % 8)
		c, err := gnarkfile.DecodeCircuit(file.Bytes())
		blueprints[bit/8] ^= 1 << (bit % 8)
		if err == nil {
			_, err = solve(t, compiled(t, c.System, Config{}), w)
		}
		if err != nil {
			failed++
		}
	}
	require.Greater(t, failed, 30)
}

// doubler is a custom blueprint whose call data is an input wire and an output wire. It declares no output.
type doubler struct{ before func() }

func (*doubler) CalldataSize() int                    { return 2 }
func (*doubler) NbConstraints() int                   { return 0 }
func (*doubler) NbOutputs(constraint.Instruction) int { return 0 }

func (*doubler) UpdateInstructionTree(in constraint.Instruction, tree constraint.InstructionTree) constraint.Level {
	tree.InsertWire(in.Calldata[1], 0)
	return 0
}

func (d *doubler) Solve(s constraint.Solver[constraint.U64], in constraint.Instruction) error {
	d.before()
	s.SetValue(in.Calldata[1], s.GetValue(constraint.CoeffIdTwo, in.Calldata[0]))
	return nil
}

func TestACustomBlueprintIsLeftToGnark(t *testing.T) {
	blueprint, system := &doubler{func() {}}, cs.NewR1CS(0)
	id := system.AddBlueprint(blueprint)
	system.AddPublicVariable("1")
	x := system.AddSecretVariable("x")
	for range 200 {
		system.AddInstruction(id, []uint32{uint32(x), uint32(system.AddInternalVariable())})
	}
	s := compiled(t, system, Config{})
	require.ErrorContains(t, s.WhyGnark, "doubler")
	require.EqualValues(t, 42, must(solve(t, s, assign(t, 21)))[201].Uint64())

	for want, end := range map[error]func(){guard.ErrPanic: func() { panic("no") }, guard.ErrGoexit: runtime.Goexit} {
		blueprint.before = end
		_, err := solve(t, s, assign(t, 21))
		require.ErrorIs(t, err, want)
		_, unsatisfied := gnarktypes.AsUnsatisfied(s.Curve, err)
		require.False(t, unsatisfied)
	}

	blueprint.before = func() {}
	system.AddInternalVariable()
	_, err := solve(t, compiled(t, system, Config{}), assign(t, 21))
	require.ErrorIs(t, err, circuit.ErrMalformed)
}

func TestAHugeSizeNeverReachesGnarksHints(t *testing.T) {
	ccs := gadget(func(api frontend.API, in variables) error {
		_, err := api.NewHint(rangecheck.DecomposeHint, 1, 8, 1<<40, in[0])
		return err
	}).compile(t, 1)
	for _, useGnark := range []bool{false, true} {
		_, err := solve(t, compiled(t, ccs, Config{UseGnark: useGnark}), assign(t, 3))
		require.ErrorIs(t, err, circuit.ErrMalformed)
		require.NotErrorAs(t, err, new(*HintError))
	}
}

func TestADivisorOfZeroInGnarksNativeCountIsAnError(t *testing.T) {
	ccs := testcircuits.Statement(everyFeature).Compile(t).(*cs.R1CS)
	id, _ := compiled(t, ccs, Config{}).HintID(countHint)
	for i, instruction := range ccs.Instructions {
		if data := circuit.CallData(&ccs.System, uint32(i)); circuit.KindOf(ccs.Blueprints[instruction.BlueprintID]) == circuit.Hint && data[1] == uint32(id) {
			data[circuit.HintInputs+4] = constraint.CoeffIdZero // The second input, which is the width of a row.
		}
	}
	w, _ := testcircuits.Satisfy(t, 3)
	_, err := solve(t, compiled(t, ccs, Config{UseGnark: true}), w, gnarksolver.WithLogger(zerolog.Nop()))
	var failure *HintError
	require.ErrorAs(t, err, &failure)
	require.Equal(t, countHint, failure.Name)
}
