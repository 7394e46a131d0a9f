package setup_test

import (
	"path/filepath"
	"testing"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/frontend"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/setup"
)

var onCPU = setup.WithBackend(cpu.New())

func oneConstraint(api frontend.API, x, y frontend.Variable) error {
	api.AssertIsEqual(y, api.Add(x, 32))
	return nil
}

// matchesGnark takes every step on both sides, with a chain of our contribution, gnark's, and ours again.
// Phase 1 has scale times the domain that the circuit needs.
func (o oracle[P1, P2, R, C, E]) matchesGnark(t *testing.T, b backend.Backend, statement testcircuits.Statement, scale int) {
	ctx, on, ccs := t.Context(), setup.WithBackend(b), statement.CompileOn(t, o.id)
	firstPaths, wantCommons := o.phase1(t, scale*domainOf(ccs))
	commons := new(C)
	require.NoError(t, setup.VerifyPhase1(ctx, commons, firstPaths, firstBeacon, 0, on))
	require.Equal(t, wantCommons, commons)

	p, want := blank[P2](), blank[P2]()
	evaluations, err := setup.InitializePhase2(ctx, p, ccs, commons, on)
	require.NoError(t, err)
	require.Equal(t, want.Initialize(ccs.(R), commons), *evaluations)
	require.Equal(t, encode(t, want), encode(t, p))

	var paths []string
	for _, byGnark := range []bool{false, true, false} {
		latest, path := saveBytes(t, encode(t, p)), filepath.Join(t.TempDir(), "contribution")
		previous := gnarkReads[P2](t, latest)[0]
		if byGnark {
			p = gnarkReads[P2](t, latest)[0]
			p.Contribute()
			require.NoError(t, setup.ReadPhase2(ctx, p, saveBytes(t, encode(t, p)), on))
		} else {
			require.NoError(t, setup.ContributePhase2(ctx, p, on, setup.WithEntropy([]byte("dice"))))
		}
		require.NoError(t, setup.VerifyContribution(ctx, previous, p, onCPU))
		require.NoError(t, setup.WritePhase2(ctx, path, p, onCPU))
		require.Equal(t, encode(t, p), loadBytes(t, path))
		paths = append(paths, path)
	}

	wantKey, wantVK, err := o.verifyPhase2(ccs.(R), commons, secondBeacon, gnarkReads[P2](t, paths...)...)
	require.NoError(t, err)
	pk, vk, err := setup.SealPhase2(ctx, p, commons, evaluations, secondBeacon, on)
	require.NoError(t, err)
	require.Equal(t, encode(t, wantKey), encode(t, pk))
	require.Equal(t, encode(t, wantVK), encode(t, vk))
	require.Equal(t, loadBytes(t, paths[2]), encode(t, p), "sealing changed the last contribution")
	pk, vk, err = setup.VerifyPhase2(ctx, ccs, commons, paths, secondBeacon, onCPU)
	require.NoError(t, err)
	require.Equal(t, encode(t, wantKey), encode(t, pk))
	require.Equal(t, encode(t, wantVK), encode(t, vk))

	full, public := testcircuits.AssignOn(t, o.id, 3, 35)
	proving, err := prover.New(ccs, pk, prover.WithBackend(cpu.New()))
	require.NoError(t, err)
	defer proving.Close()
	proof, err := proving.Prove(ctx, full)
	require.NoError(t, err)
	require.NoError(t, groth16.Verify(proof, vk, public))
}

func TestCeremonyMatchesGnarkOnEachCurve(t *testing.T) {
	for name, matches := range map[string]func(*testing.T, backend.Backend, testcircuits.Statement, int){
		"bls12_381": onBLS12381.matchesGnark, "bls12_377": onBLS12377.matchesGnark, "bw6_761": onBW6761.matchesGnark,
	} {
		t.Run(name, func(t *testing.T) {
			if testenv.OnCard() {
				matches(t, testenv.GPU(t), testcircuits.All["many commitments"], 1)
			}
			matches(t, cpu.New(), testcircuits.OneCommitment, 1)
		})
	}
	t.Run("bn254", func(t *testing.T) {
		testenv.EachBackend(t, func(t *testing.T, b backend.Backend) { onBN254.matchesGnark(t, b, testcircuits.OneCommitment, 1) })
	})
}

func TestCeremonyMatchesGnarkOnEachShapeOfCircuit(t *testing.T) {
	for name, statement := range map[string]testcircuits.Statement{
		"no commitment":    testcircuits.Cubic,
		"many commitments": testcircuits.All["many commitments"],
		"one constraint":   oneConstraint,
		"no constraint":    func(frontend.API, frontend.Variable, frontend.Variable) error { return nil },
		"an unused secret": func(api frontend.API, _, y frontend.Variable) error {
			api.AssertIsEqual(y, 35)
			return nil
		},
	} {
		t.Run(name, func(t *testing.T) { onBN254.matchesGnark(t, cpu.New(), statement, 1) })
	}
	t.Run("a larger phase 1", func(t *testing.T) { onBN254.matchesGnark(t, cpu.New(), testcircuits.OneCommitment, 4) })
}
