package circom_test

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/circom"
	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/setup"
)

var goodInput = []byte(testcircom.GoodInput)

func newGenerator(t *testing.T, data []byte) *circom.Generator {
	t.Helper()
	g, err := circom.NewGenerator(t.Context(), data)
	require.NoError(t, err)
	return g
}

func prepareWith(t *testing.T, zkey, generator []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "prepared")
	require.NoError(t, setup.PrepareCircom(t.Context(), path, save(t, zkey), "", setup.WithBackend(cpu.New()), setup.WithGenerator(save(t, generator))))
	return path
}

func TestFromSetupToVerifying(t *testing.T) {
	testenv.EachBackend(t, func(t *testing.T, b backend.Backend) {
		zkey, vk, err := setup.Circom(t.Context(), testcircom.ProductR1CS, setup.WithBackend(b))
		require.NoError(t, err)
		exported, err := circom.ExportVerifyingKey(zkey)
		require.NoError(t, err)
		require.Equal(t, vk, exported)

		proof, public, err := circom.FullProve(t.Context(), goodInput, testcircom.ProductWasm, zkey, prover.WithBackend(b))
		require.NoError(t, err)
		require.JSONEq(t, `["72"]`, string(public))
		require.NoError(t, circom.Verify(vk, public, proof))
		require.Error(t, circom.Verify(vk, []byte(`["73"]`), proof))
	})
}

func TestEveryGeneratorGivesOneWitness(t *testing.T) {
	zkey := testcircom.ProductKey(t)
	for _, source := range [][]byte{testcircom.ProductWasm, testcircom.ProductGraph()} {
		prepared := prepareWith(t, zkey, source)
		for _, data := range [][]byte{source, load(t, prepared)} {
			once, err := circom.Calculate(t.Context(), data, goodInput)
			require.NoError(t, err)
			require.Equal(t, testcircom.ProductWitness(), once)
			again, err := newGenerator(t, data).Calculate(t.Context(), goodInput)
			require.NoError(t, err)
			require.Equal(t, once, again)
		}
		for _, p := range []*prover.Prover{open(t, prepared), open(t, save(t, zkey), prover.WithGenerator(newGenerator(t, source)))} {
			for _, data := range [][]byte{goodInput, testcircom.ProductWitness(), []byte(`[1, 72, 6, 2, 36]`)} {
				require.JSONEq(t, `["72"]`, prove(t, p, data))
			}
			w, err := p.ParseWitness(goodInput)
			require.NoError(t, err)
			_, err = p.Prove(t.Context(), w)
			require.NoError(t, err)
		}
		_, _, err := circom.Prove(t.Context(), open(t, prepared, prover.WithGenerator(nil)), goodInput)
		require.ErrorContains(t, err, "there is no witness generator")
	}
}

func TestBadInputsAreInvalidWitnesses(t *testing.T) {
	g := newGenerator(t, testcircom.ProductWasm)
	p := open(t, save(t, testcircom.ProductKey(t)), prover.WithGenerator(g))
	for input, message := range map[string]string{
		testcircom.AssertingInput:         testcircom.AssertText,
		testcircom.DividingInput:          "by zero",
		`{"factors": [777]}`:              "factors",
		`{"factors": [6, 2], "odd": 777}`: "odd",
		`{"factors": [777, `:              "line 1",
		"// 777\n{}":                      "starts with a comment",
		"":                                "it is empty",
		"\x00\x01\x02":                    "no JSON object",
	} {
		_, errCalculate := g.Calculate(t.Context(), []byte(input))
		_, _, errProve := circom.Prove(t.Context(), p, []byte(input))
		_, errParse := p.ParseWitness([]byte(input))
		for _, err := range []error{errCalculate, errProve, errParse} {
			require.ErrorIs(t, err, witness.ErrInvalidWitness, input)
			require.ErrorContains(t, err, message)
			require.NotContains(t, err.Error(), "777")
			require.NotContains(t, err.Error(), "another circuit")
		}
	}
	prove(t, p, goodInput)
}

func TestAGeneratorOfAnotherCircuit(t *testing.T) {
	g, onCPU := prover.WithGenerator(newGenerator(t, testcircom.ProductWasm)), setup.WithBackend(cpu.New())
	generator, out := setup.WithGenerator(save(t, testcircom.ProductWasm)), filepath.Join(t.TempDir(), "prepared")
	for message, files := range map[string]testcircom.Files{
		"5 wires on bn254, and 5 on bls12_381 are expected": testcircom.New(t, ecc.BLS12_381, testcircuits.Cubic),
		"5 wires on bn254, and 55 on bn254 are expected":    testcircom.New(t, ecc.BN254, powers),
	} {
		_, errOpen := prover.OpenBytes(t.Context(), files.Zkey, g)
		for _, err := range []error{errOpen, setup.PrepareCircom(t.Context(), out, save(t, files.Zkey), "", onCPU, generator)} {
			require.ErrorIs(t, err, prover.ErrKeyMismatch)
			require.ErrorContains(t, err, message)
		}
	}

	sameSize := testcircom.New(t, ecc.BN254, testcircuits.Cubic)
	for _, r1cs := range []prover.Option{nil, prover.WithR1CSBytes(sameSize.R1CS)} {
		p := open(t, save(t, sameSize.Zkey), g, r1cs)
		_, _, err := circom.Prove(t.Context(), p, goodInput)
		require.ErrorIs(t, err, witness.ErrInvalidWitness)
		require.ErrorContains(t, err, "the witness generator is another circuit's")
		_, _, err = circom.Prove(t.Context(), p, sameSize.Wrong)
		require.ErrorIs(t, err, witness.ErrInvalidWitness)
		require.NotContains(t, err.Error(), "generator")
	}

	ccs := testcircuits.Statement(testcircuits.Cubic).Compile(t)
	pk, _, err := groth16.Setup(ccs)
	require.NoError(t, err)
	_, err = prover.New(ccs, pk, g)
	require.ErrorContains(t, err, "this one is gnark's")
	require.ErrorContains(t, setup.Prepare(t.Context(), out, ccs, pk, nil, onCPU, generator), "this one is gnark's")
	require.NoFileExists(t, out)
}

func TestWhatIsNoGenerator(t *testing.T) {
	for message, data := range map[string][]byte{
		"it is empty":                        nil,
		"it is circom's .r1cs file":          testcircom.ProductR1CS,
		"it is a JSON object":                goodInput,
		"neither as a .wasm file nor":        {0, 1, 2},
		"read the witness generator":         testcircom.ProductWasm[:1000],
		"prepared with no witness generator": load(t, "testdata/version2.gnitro"),
	} {
		_, err := circom.NewGenerator(t.Context(), data)
		require.ErrorContains(t, err, message)
		require.NotErrorIs(t, err, witness.ErrInvalidWitness)
	}
	for _, g := range []*circom.Generator{nil, {}} {
		_, err := g.Calculate(t.Context(), goodInput)
		require.ErrorContains(t, err, "expected a Generator")
		require.ErrorContains(t, g.WhyNotCompiled(), "expected a Generator")
	}
}

func TestADamagedGeneratorInAPreparedFile(t *testing.T) {
	file := load(t, prepareWith(t, testcircom.ProductKey(t), testcircom.ProductWasm))
	file[bytes.Index(file, testcircom.ProductWasm)+100] ^= 1
	_, err := prover.OpenBytes(t.Context(), file)
	require.ErrorContains(t, err, `section "generator.source" is damaged`)
}

func TestLogIsSilentUnlessAskedFor(t *testing.T) {
	var log strings.Builder
	p := open(t, prepareWith(t, testcircom.ProductKey(t), testcircom.ProductWasm))
	_, _, err := circom.Prove(circom.LogTo(t.Context(), &log), p, goodInput)
	require.NoError(t, err)
	prove(t, p, goodInput)
	require.Equal(t, "quotient 3\n", log.String())
}

func TestCancellingAnEndlessGenerator(t *testing.T) {
	p := open(t, prepareWith(t, testcircom.ProductKey(t), testcircom.ProductWasm))
	prove(t, p, goodInput)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, _, err := circom.Prove(ctx, p, []byte(testcircom.EndlessInput))
	require.ErrorIs(t, err, context.DeadlineExceeded)
	require.NotErrorIs(t, err, witness.ErrInvalidWitness)
	prove(t, p, goodInput)
}

func TestConcurrentInputsAndASharedGenerator(t *testing.T) {
	shared, zkey := prover.WithGenerator(newGenerator(t, testcircom.ProductWasm)), save(t, testcircom.ProductKey(t))
	provers, publics := []*prover.Prover{open(t, zkey, shared), open(t, zkey, shared)}, make([][]byte, 8)
	var group errgroup.Group
	for i := range publics {
		group.Go(func() (err error) {
			_, publics[i], err = circom.Prove(t.Context(), provers[i%2], fmt.Appendf(nil, `{"factors": [2, %d]}`, i+1))
			return err
		})
	}
	require.NoError(t, group.Wait())
	for i, public := range publics {
		require.JSONEq(t, fmt.Sprintf(`["%d"]`, 4*(i+1)), string(public))
	}
}
