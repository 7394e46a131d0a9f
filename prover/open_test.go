package prover_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/consensys/gnark"
	"github.com/consensys/gnark-crypto/ecc"
	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/internal/tools/inspect"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/setup"
)

func (k keyed) prepare(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "file.gnitro")
	require.NoError(t, setup.Prepare(t.Context(), path, k.ccs, k.pk, k.vk, setup.WithBackend(cpu.New())))
	return path
}

func open(t *testing.T, path string, opts ...prover.Option) *prover.Prover {
	p, err := prover.Open(path, append([]prover.Option{prover.WithBackend(cpu.New())}, opts...)...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, p.Close()) })
	return p
}

func TestPreparedProverIsTheSameProver(t *testing.T) {
	test := func(t *testing.T, id ecc.ID, statement testcircuits.Statement) {
		k := newKeyedOn(t, id, statement)
		path := k.prepare(t)
		direct, p, withGnark := k.prover(t, cpu.New()), open(t, path), open(t, path, prover.WithGnarkSolver())
		require.NoError(t, os.Remove(path))
		require.Equal(t, direct.WhyGnarkSolver() == nil, p.WhyGnarkSolver() == nil)
		require.Error(t, withGnark.WhyGnarkSolver())
		full, err := p.ParseWitness([]byte(`{"X": 3, "Y": 35}`))
		require.NoError(t, err)
		require.NoError(t, prover.CrossCheck(t.Context(), direct, p, p.VerifyingKey(), full))
		require.NoError(t, prover.CrossCheck(t.Context(), direct, withGnark, k.vk, full))

		for _, x := range []int{4, 1000} { // The second is beyond a lookup's table.
			wrong, _ := testcircuits.AssignOn(t, id, x, 35)
			_, want := direct.Prove(t.Context(), wrong)
			_, got := p.Prove(t.Context(), wrong)
			require.EqualError(t, got, want.Error())
		}
	}
	for name, statement := range testcircuits.All {
		if name != "gkr" || gnark.Version.Minor != 15 { // That version cannot solve GKR from its own files.
			t.Run(name, func(t *testing.T) { test(t, ecc.BN254, statement) })
		}
	}
	testcircuits.EachCurve(t, func(t *testing.T, id ecc.ID) { test(t, id, testcircuits.OneCommitment) })
}

func TestPreparedCircuitPrints(t *testing.T) {
	k := newKeyed(t, func(api frontend.API, x, y frontend.Variable) error {
		api.Println("square", api.Mul(x, x))
		return testcircuits.Cubic(api, x, y)
	})
	var log bytes.Buffer
	require.NoError(t, k.proveAndVerify(t, open(t, k.prepare(t)), 3, gnarkbackend.WithSolverOptions(solver.WithLogger(zerolog.New(&log)))))
	require.Contains(t, log.String(), "square 9")
}

func TestPrepareRefusesKeysThatDoNotBelong(t *testing.T) {
	k, other := newKeyed(t, testcircuits.Cubic), newKeyed(t, testcircuits.OneCommitment)
	path, onCPU := filepath.Join(t.TempDir(), "file"), setup.WithBackend(cpu.New())
	require.ErrorIs(t, setup.Prepare(t.Context(), path, k.ccs, other.pk, nil, onCPU), prover.ErrKeyMismatch)
	require.ErrorContains(t, setup.Prepare(t.Context(), path, k.ccs, k.pk, other.vk, onCPU), "not from the same setup")
	require.NoFileExists(t, path)
	require.NoError(t, setup.Prepare(t.Context(), path, k.ccs, k.pk, nil, onCPU))
	require.Nil(t, open(t, path).VerifyingKey())
}

func TestInspectKnowsTheDeviceMemory(t *testing.T) {
	testenv.Emulate(t) // A card rounds allocations up, and others may use it.
	path := newKeyed(t, testcircuits.Lookups).prepare(t)
	facts, err := format.Read(format.Path(path), "file", inspect.File)
	require.NoError(t, err)
	meter, err := ops.OpenField(testenv.GPU(t), curve.KoalaBear)
	require.NoError(t, err)
	defer func() { require.NoError(t, meter.Close()) }()
	before, err := meter.FreeMemory()
	require.NoError(t, err)
	open(t, path, prover.WithBackend(testenv.GPU(t)))
	after, err := meter.FreeMemory()
	require.NoError(t, err)
	i := slices.IndexFunc(facts, func(f inspect.Fact) bool { return f.Name == "device_mib" })
	require.InEpsilon(t, float64(before-after)/(1<<20), facts[i].Value, 0.25)
}
