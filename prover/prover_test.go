package prover_test

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"hash"
	"io"
	"math/big"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	native "github.com/consensys/gnark/backend/groth16/bn254"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
)

func TestGnarkAcceptsProofsAndInputsAreUnchanged(t *testing.T) {
	for name, statement := range testcircuits.All {
		t.Run(name, func(t *testing.T) {
			k := newKeyed(t, statement)
			full, public := testcircuits.Satisfy(t, 3)
			_, otherPublic := testcircuits.Satisfy(t, 4)
			before := encode(t, k.ccs, k.pk, full)
			testenv.EachBackend(t, func(t *testing.T, b backend.Backend) {
				p := k.prover(t, b)
				require.Equal(t, b, p.Backend())
				var proofs [2]*native.Proof
				for i := range proofs {
					proof, err := p.Prove(t.Context(), full)
					require.NoError(t, err)
					require.NoError(t, groth16.Verify(proof, k.vk, public))
					require.Error(t, groth16.Verify(proof, k.vk, otherPublic))
					proofs[i] = proof.(*native.Proof)
				}
				require.NotEqual(t, proofs[0].Ar, proofs[1].Ar)
				require.NotEqual(t, proofs[0].Bs, proofs[1].Bs)
				require.NotEqual(t, proofs[0].Krs, proofs[1].Krs)
				for i, commitment := range proofs[0].Commitments {
					require.NotEqual(t, commitment, proofs[1].Commitments[i])
				}
				require.Equal(t, before, encode(t, k.ccs, k.pk, full))
			})
		})
	}
}

// With no constraint or one, the domain has one point and Z has none.
func TestTinyDomains(t *testing.T) {
	for rows := range 6 {
		k := newKeyed(t, func(api frontend.API, x, _ frontend.Variable) error {
			for range rows {
				api.AssertIsEqual(x, 3)
			}
			return nil
		})
		require.Equal(t, rows, k.ccs.GetNbConstraints())
		testenv.EachBackend(t, func(t *testing.T, b backend.Backend) {
			require.NoError(t, k.proveAndVerify(t, k.prover(t, b), 3))
		})
	}
}

// Once the masks are fixed, commitments are a function of the witness, so gnark's must be ours.
func TestCommitmentsAreGnarks(t *testing.T) {
	k := newKeyed(t, testcircuits.All["many commitments"])
	var fixed gnarkbackend.ProverOption
	for _, hint := range solver.GetRegisteredHints() {
		if filepath.Ext(solver.GetHintName(hint)) == ".Randomize" {
			fixed = gnarkbackend.WithSolverOptions(solver.OverrideHint(solver.GetHintID(hint),
				func(_ *big.Int, _, outputs []*big.Int) error { outputs[0].SetInt64(77); return nil }))
		}
	}
	full, _ := testcircuits.Satisfy(t, 5)
	want, err := groth16.Prove(k.ccs, k.pk, full, fixed)
	require.NoError(t, err)
	testenv.EachBackend(t, func(t *testing.T, b backend.Backend) {
		got, err := k.prover(t, b).Prove(t.Context(), full, fixed)
		require.NoError(t, err)
		require.Len(t, got.(*native.Proof).Commitments, 4)
		require.Equal(t, want.(*native.Proof).Commitments, got.(*native.Proof).Commitments)
		require.Equal(t, want.(*native.Proof).CommitmentPok, got.(*native.Proof).CommitmentPok)
	})
}

func TestHashToFieldIsHonouredAndMayBeShared(t *testing.T) {
	k := newKeyed(t, testcircuits.All["many commitments"])
	provers := []*prover.Prover{k.prover(t, cpu.New()), k.prover(t, cpu.New())}
	full, public := testcircuits.Satisfy(t, 3)
	for _, newHash := range []func() hash.Hash{sha1.New, sha256.New, sha512.New} {
		shared := gnarkbackend.WithProverHashToFieldFunction(newHash())
		var callers sync.WaitGroup
		for i := range 8 {
			callers.Go(func() {
				proof, err := provers[i%2].Prove(t.Context(), full, shared)
				if assert.NoError(t, err) {
					assert.NoError(t, groth16.Verify(proof, k.vk, public, gnarkbackend.WithVerifierHashToFieldFunction(newHash())))
					assert.Error(t, groth16.Verify(proof, k.vk, public))
				}
			})
		}
		callers.Wait()
	}
}

func overrideCube(hint solver.Hint) gnarkbackend.ProverOption {
	return gnarkbackend.WithSolverOptions(solver.OverrideHint(solver.GetHintID(testcircuits.Cube), hint))
}

func TestHints(t *testing.T) {
	k := newKeyed(t, testcircuits.Hinted)
	p := k.prover(t, cpu.New())
	require.ErrorContains(t, k.proveAndVerify(t, p, 3), "testcircuits.Cube")
	require.NoError(t, k.proveAndVerify(t, p, 3, gnarkbackend.WithSolverOptions(solver.WithHints(testcircuits.Cube))))

	for want, hint := range map[string]solver.Hint{
		"permission denied":           func(*big.Int, []*big.Int, []*big.Int) error { return os.ErrPermission },
		"Cube panicked: out of cubes": func(*big.Int, []*big.Int, []*big.Int) error { panic("out of cubes") },
		"Cube left output 0 nil":      func(_ *big.Int, _, outputs []*big.Int) error { outputs[0] = nil; return nil },
		"is not satisfied":            func(*big.Int, []*big.Int, []*big.Int) error { return nil },
	} {
		require.ErrorContains(t, k.proveAndVerify(t, p, 3, overrideCube(hint)), want)
	}
	require.ErrorContains(t, k.proveAndVerify(t, p, 3, gnarkbackend.WithSolverOptions(solver.WithNbTasks(0))), "threads")
}

// Lookups and GKR keep state in the system, which gnark's own solves corrupt for each other.
func TestConcurrentProofs(t *testing.T) {
	proofs := 16
	if testing.Short() {
		proofs = 6 // Still two at once on each prover.
	}
	for name, statement := range map[string]testcircuits.Statement{"lookups": testcircuits.Lookups, "gkr": testcircuits.GKR} {
		t.Run(name, func(t *testing.T) {
			k := newKeyed(t, statement)
			provers := []*prover.Prover{k.prover(t, cpu.New()), k.prover(t, cpu.New())}
			if testenv.OnCard() || name != "gkr" { // It is slow to emulate.
				provers = append(provers, k.prover(t, testenv.GPU(t)))
			}
			var callers sync.WaitGroup
			for i := range proofs {
				callers.Go(func() { assert.NoError(t, k.proveAndVerify(t, provers[i%len(provers)], 10+i)) })
			}
			callers.Wait()
		})
	}
}

func TestCancellation(t *testing.T) {
	k := newKeyed(t, testcircuits.Hinted)
	p := k.prover(t, cpu.New())
	full, _ := testcircuits.Satisfy(t, 3)
	ctx, cancel := context.WithCancel(t.Context())
	cancelling := overrideCube(func(modulus *big.Int, inputs, outputs []*big.Int) error {
		cancel()
		return testcircuits.Cube(modulus, inputs, outputs)
	})
	for range 2 { // While solving, then before.
		_, err := p.Prove(ctx, full, cancelling)
		require.ErrorIs(t, err, context.Canceled)
	}
	require.NoError(t, k.proveAndVerify(t, p, 3, overrideCube(testcircuits.Cube)))
}

func TestCloseWaitsForProofsUnderWay(t *testing.T) {
	k := newKeyed(t, testcircuits.Hinted)
	testenv.EachBackend(t, func(t *testing.T, b backend.Backend) {
		p := k.prover(t, b)
		closed := make(chan error)
		var once sync.Once
		require.NoError(t, k.proveAndVerify(t, p, 3, overrideCube(func(modulus *big.Int, inputs, outputs []*big.Int) error {
			once.Do(func() {
				go func() { closed <- p.Close() }()
				for err := error(nil); err != prover.ErrClosed; { //nolint:errorlint // It is not wrapped.
					_, err = p.Prove(t.Context(), nil)
				}
			})
			return testcircuits.Cube(modulus, inputs, outputs)
		})))
		require.NoError(t, <-closed)
		require.NoError(t, p.Close())
	})
}

func TestDummySetupKeysRun(t *testing.T) {
	ccs := testcircuits.Statement(testcircuits.OneCommitment).Compile(t)
	pk, err := groth16.DummySetup(ccs)
	require.NoError(t, err)
	full, _ := testcircuits.Satisfy(t, 3)
	testenv.EachBackend(t, func(t *testing.T, b backend.Backend) {
		proof, err := keyed{ccs: ccs, pk: pk}.prover(t, b).Prove(t.Context(), full)
		require.NoError(t, err)
		require.Len(t, proof.(*native.Proof).Commitments, 1)
	})
}

func TestFilesOfOtherProjects(t *testing.T) {
	for _, set := range []string{"gnark-mopro-cubic", "gnark-solana-noir-one"} {
		t.Run(set, func(t *testing.T) {
			k := keyed{groth16.NewCS(ecc.BN254), groth16.NewProvingKey(ecc.BN254), groth16.NewVerifyingKey(ecc.BN254)}
			full, err := witness.New(ecc.BN254.ScalarField())
			require.NoError(t, err)
			for name, object := range map[string]io.ReaderFrom{
				"circuit.r1cs": k.ccs, "circuit.pk": k.pk, "circuit.vk": k.vk, "witness.bin": full,
			} {
				file, err := os.Open(filepath.Join(testenv.Data(t, set), name))
				require.NoError(t, err)
				_, err = object.ReadFrom(file)
				require.NoError(t, err)
				require.NoError(t, file.Close())
			}
			public, err := full.Public()
			require.NoError(t, err)
			testenv.EachBackend(t, func(t *testing.T, b backend.Backend) {
				proof, err := k.prover(t, b).Prove(t.Context(), full)
				require.NoError(t, err)
				require.NoError(t, groth16.Verify(proof, k.vk, public))
			})
		})
	}
}
