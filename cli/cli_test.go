package cli_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/internal/tools/bench"
)

func TestProofFilesAreGnarks(t *testing.T) {
	workspace(t, testcircuits.Lookups)
	_, public := testcircuits.Satisfy(t, 3)
	vk := groth16.NewVerifyingKey(ecc.BN254)
	_, err := vk.ReadFrom(bytes.NewReader(load(t, "vk")))
	require.NoError(t, err)
	for _, name := range backends() {
		o := succeed(t, proveLine+" --public public --vk vk --skip-key-check --backend "+name)
		require.Equal(t, "wrote proof\nwrote public\n", o.stdout)
		require.Regexp(t, "back end +"+name+"\ndevice +.+\n", o.stderr)
		for _, stage := range []string{"read key", "load", "solve", "quotient", "MSM A", "MSM B", "MSM K", "MSM Z", "verify", "write"} {
			require.Regexp(t, "(?m)^"+stage+` +\d+\.\d ms$`, o.stderr)
		}

		proof := groth16.NewProof(ecc.BN254)
		_, err := proof.ReadFrom(bytes.NewReader(load(t, "proof")))
		require.NoError(t, err)
		require.NoError(t, groth16.Verify(proof, vk, public))
		want, err := public.MarshalBinary()
		require.NoError(t, err)
		require.Equal(t, want, load(t, "public"))
		require.Len(t, snapshot(t), 6, "a temporary file is left")
	}

	require.Equal(t, "the proof is valid\n", succeed(t, "verify --vk vk --proof proof --public public").stdout)
	succeed(t, "verify --vk vk --proof proof --public witness")
	_, other := testcircuits.Satisfy(t, 4)
	save(t, "public", other)
	fail(t, 1, "the proof is invalid", "verify --vk vk --proof proof --public public")
}

func TestSetupWritesEachFormatAndProveTellsThemApart(t *testing.T) {
	workspace(t, testcircuits.All["many commitments"])
	const line = "setup --circuit circuit --key pk --vk vk"
	fail(t, 1, "pass --force", line)
	sizes := map[int]bool{}
	for i, format := range []string{"compressed", "raw", "dump"} {
		o := succeed(t, line+" --force --format "+format, "--backend", backends()[i%len(backends())])
		require.Contains(t, o.stderr, "for development")
		succeed(t, proveLine+" --vk vk --backend cpu")
		sizes[len(load(t, "pk"))] = true
	}
	require.Len(t, sizes, 3)
	require.Contains(t, succeed(t, "setup --help").stdout, "one-party setup")
}

func TestTheCurveComesFromTheFiles(t *testing.T) {
	testenv.GPU(t)
	t.Chdir(t.TempDir())
	testcircuits.EachCurve(t, func(t *testing.T, id ecc.ID) {
		full, _ := testcircuits.AssignOn(t, id, 3, 35)
		save(t, "circuit", testcircuits.Statement(testcircuits.OneCommitment).CompileOn(t, id))
		save(t, "witness", full)
		for _, format := range []string{"compressed", "raw", "dump"} {
			succeed(t, "setup --circuit circuit --key pk --vk vk --force --backend cpu --format "+format)
			succeed(t, proveLine+" --public public --backend cpu")
			succeed(t, "verify --vk vk --proof proof --public public")
		}
		if len(backends()) > 1 {
			succeed(t, "crosscheck --circuit circuit --key pk --vk vk --witness witness")
		}
		succeed(t, "bench msm 1 --runs 1 --backend cpu --curve "+id.String())
	})
}

func TestSolverIsReported(t *testing.T) {
	workspace(t, testcircuits.Cubic)
	require.Regexp(t, "solver +compiled\n", succeed(t, proveLine+" --backend cpu").stderr)
	require.Regexp(t, "solver +gnark's, because it was asked for", succeed(t, proveLine+" --backend cpu --solver gnark").stderr)
	workspace(t, testcircuits.GKR)
	require.Regexp(t, "solver +gnark's, because .*(gkr|GKR)", succeed(t, proveLine+" --backend cpu --vk vk").stderr)
}

func TestCrosscheck(t *testing.T) {
	workspace(t, testcircuits.OneCommitment)
	const line = "crosscheck --circuit circuit --key pk --vk vk --witness witness"
	if len(backends()) == 1 {
		fail(t, 1, "-tags cuda", line)
		return
	}
	require.Contains(t, succeed(t, line).stdout, "agree at every stage")
	fail(t, 1, "no such device", line+" --device 99")
	succeed(t, "setup --circuit circuit --key other --vk vk --force")
	fail(t, 1, "refuses their proof", line)
}

func TestFilesOfOtherProjects(t *testing.T) {
	testenv.GPU(t)
	out := t.TempDir()
	proof, public := filepath.Join(out, "proof"), filepath.Join(out, "public")
	for _, set := range []string{"gnark-mopro-cubic", "gnark-solana-noir-one"} {
		t.Run(set, func(t *testing.T) {
			t.Chdir(testenv.Data(t, set))
			succeed(t, "--circuit circuit.r1cs --key circuit.pk --witness witness.bin --out", proof, "--public", public)
			succeed(t, "verify --vk circuit.vk --proof", proof, "--public", public)
		})
	}
	t.Chdir(testenv.Data(t, "gnark-sunspot-verify-only"))
	succeed(t, "verify --vk circuit.vk --proof proof.bin --public public.wit")
}

func TestOutputKeepsItsPermissions(t *testing.T) {
	workspace(t, testcircuits.Cubic)
	require.NoError(t, os.WriteFile("proof", nil, 0o600))
	succeed(t, proveLine+" --backend cpu")
	info, err := os.Stat("proof")
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode().Perm())
}

func TestBench(t *testing.T) {
	testenv.GPU(t)
	t.Chdir(t.TempDir())
	lines := map[string]string{
		"msm 6 --scalars small":                      "msm bn254 g1 2^6 small",
		"msm 2^3 --group g2 --scalars equal":         "msm bn254 g2 2^3 equal",
		"msm 5 --no-tables":                          "msm bn254 g1 2^5 uniform, no tables",
		"ntt 5 --batch 3 --curve bw6_761":            "ntt bw6_761 2^5 forward, batch of 3",
		"ntt 13 --field goldilocks":                  "ntt goldilocks 2^13 forward",
		"ntt 4 --field koalabear":                    "ntt koalabear 2^4 forward",
		"ntt 11 --field pasta_fp":                    "ntt pasta_fp 2^11 forward",
		"ntt 3 --field pasta_fq --transform coset":   "ntt pasta_fq 2^3 coset",
		"solve merkle-16 --curve bls12_377 --runs 1": "solve merkle-16 on bls12_377",
		"ntt 11":                          "ntt bn254 2^11 forward",
		"ntt 0 --transform inverse-coset": "ntt bn254 2^0 inverse-coset",
		"proof chain-10 --backend cpu --runs 1 --gnark-once --clients 2 --self-check --save .": "proof chain-10, self-checked",
	}
	for line, name := range lines {
		var r bench.Result
		require.NoError(t, json.Unmarshal([]byte(succeed(t, "bench --json --gnark --runs 2 "+line).stdout), &r))
		require.Equal(t, name, r.Benchmark)
		if strings.Contains(line, "pasta") {
			require.Zero(t, r.GnarkMS, "gnark-crypto has no such field")
		}
		if strings.HasPrefix(line, "proof") {
			require.InDelta(t, 1000, r.Constraints, 10)
			require.Less(t, r.AfterSolveMS, r.MS)
			require.Positive(t, r.GnarkMS)
			require.Positive(t, r.PerSecond)
			succeed(t, "--circuit circuit.r1cs --key circuit.pk --witness witness.bin --vk circuit.vk --out proof --backend cpu --skip-key-check")
			require.Positive(t, r.StagesMS["MSM Z"])
			require.Positive(t, r.StagesMS["self-check"])
		}
	}
	require.Regexp(t, `^ntt bn254 2\^3 coset: [\d.]+ ms, median of 5 on .+\n  a copy .+ GB/s.+\nntt bn254 2\^4`,
		succeed(t, "bench ntt 3 4 --transform coset").stdout)
}

func TestDeviceMemoryFlag(t *testing.T) {
	workspace(t, testcircuits.All["long rows"])
	for _, value := range []string{"0", "lots", "-1GiB"} {
		fail(t, 2, "expected a positive size", proveLine+" --device-memory "+value)
	}
	succeed(t, proveLine+" --backend cpu --device-memory 1KiB")
	if len(backends()) == 1 {
		return
	}
	require.NoError(t, os.Remove("proof"))
	fail(t, 1, "a proof needs", proveLine+" --device-memory 1KiB")
	message := fail(t, 1, "not enough device memory: a proof needs at least", proveLine+" --device-memory 1MiB").stderr
	needed := regexp.MustCompile(`at least (\d+) MiB`).FindStringSubmatch(message)[1]
	succeed(t, proveLine+" --vk vk --device-memory "+needed+"MiB")
	require.Regexp(t, "least device MiB +"+needed, succeed(t, "inspect circuit").stdout)
}
