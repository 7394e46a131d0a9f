package prover_test

import (
	"math/big"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/consensys/gnark-crypto/ecc"
	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/std/rangecheck"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/setup"
)

// manyRangeChecks has enough lookups that the solver leaves their argument to the back end.
func manyRangeChecks(api frontend.API, x, y frontend.Variable) error {
	for i := range 4200 {
		rangecheck.New(api).Check(api.Add(x, i), 192)
	}
	return testcircuits.Cubic(api, x, y)
}

func TestTheBackEndSolvesALargeLookupArgument(t *testing.T) {
	switch {
	case testenv.Large():
		testcircuits.EachCurve(t, func(t *testing.T, id ecc.ID) { proveLargeLookupArgument(t, id, testenv.GPU(t)) })
	case testing.Short():
		t.Skip("takes a large key")
	default: // The emulator would take minutes.
		proveLargeLookupArgument(t, ecc.BN254, cpu.New())
	}
}

func proveLargeLookupArgument(t *testing.T, id ecc.ID, on backend.Backend) {
	k := keyed{ccs: testcircuits.Statement(manyRangeChecks).CompileOn(t, id)}
	var err error
	k.pk, k.vk, err = setup.Setup(k.ccs, setup.WithBackend(on))
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "circuit.gnitro")
	require.NoError(t, setup.Prepare(t.Context(), path, k.ccs, k.pk, nil, setup.WithBackend(on), setup.WithoutChecks()))
	p, err := prover.Open(path, prover.WithBackend(on))
	require.NoError(t, err)
	defer func() { require.NoError(t, p.Close()) }()

	// The first breaks a range check, and the second the equation.
	constraintNumber := regexp.MustCompile(`constraint #\d+ `)
	for _, inputs := range [][2]int64{{-1, 3}, {3, 36}} {
		bad, _ := testcircuits.AssignOn(t, id, big.NewInt(inputs[0]), inputs[1])
		_, want := groth16.Prove(k.ccs, k.pk, bad, gnarkbackend.WithSolverOptions(solver.WithNbTasks(1)))
		require.Regexp(t, constraintNumber, want)
		_, err := p.Prove(t.Context(), bad)
		require.ErrorContains(t, err, constraintNumber.FindString(want.Error()))
	}

	var stages []string
	full, public := testcircuits.AssignOn(t, id, 3, 35)
	proof, err := p.Prove(prover.ObserveStages(t.Context(), func(stage string, _ time.Duration) { stages = append(stages, stage) }), full)
	require.NoError(t, err)
	require.NoError(t, groth16.Verify(proof, k.vk, public))
	require.Contains(t, stages, "tail")
	if testenv.Large() {
		require.NoError(t, prover.CrossCheck(t.Context(), k.prover(t, cpu.New()), p, k.vk, full))
	}
}
