package format_test

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark/logger"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/ethereum"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/solver"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/setup"
)

// fuzz requires that parse neither panics nor allocates more than the input's size justifies.
func fuzz(f *testing.F, seeds []string, oldSeeds string, parse func(*testing.T, []byte)) {
	logger.Disable()
	all := samples(f)
	for _, name := range seeds {
		f.Add(all[name].file)
	}
	old, err := filepath.Glob("../../cli/testdata/v0.1[014].0/" + oldSeeds)
	require.NoError(f, err)
	require.NotEmpty(f, old)
	for _, path := range old {
		content, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		parse(t, data)
		runtime.ReadMemStats(&after)
		require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(32<<20+2000*len(data)))
	})
}

func FuzzCircuit(f *testing.F) {
	fuzz(f, []string{"circuit"}, "*.r1cs", func(_ *testing.T, data []byte) {
		c, err := gnarkfile.DecodeCircuit(data)
		if err != nil || c.Curve.ID != ecc.BN254 || c.Wires > 1<<14 { // A hint may really have many outputs.
			return
		}
		if system, err := circuit.Open[fr.Element](c.System); err == nil {
			_, _ = system.Matrices()
			_, _ = solver.New(system, solver.Config{})
		}
	})
}

func FuzzKey(f *testing.F) {
	fuzz(f, []string{"compressed", "raw", "dump"}, "plain.pk", func(t *testing.T, data []byte) {
		if pk, rest, err := setup.DecodeKey(t.Context(), data, setup.WithBackend(cpu.New())); err == nil {
			require.LessOrEqual(t, len(encode(t, pk)), len(data)-len(rest))
		}
	})
}

func FuzzCombined(f *testing.F) {
	all := samples(f)
	header := []byte{0, 0, 0, 32, 0, 0, 0, 8, 0, 0, 0, 40, 0, 0, 0, 8}
	f.Add(slices.Concat(header, all["compressed"].file, all["vk"].file, all["circuit"].file))
	f.Add(slices.Concat(all["circuit"].file, header, all["raw vk"].file, all["dump"].file, all["vk"].file))
	f.Add(slices.Concat(make([]byte, 300), all["vk"].file, all["raw"].file))
	fuzz(f, nil, "plain.*", func(t *testing.T, data []byte) {
		layout, end := gnarkfile.SplitParts(data), 0
		for _, part := range layout.Parts {
			require.True(t, end <= part.Start && part.Start <= end+gnarkfile.MaxHeader && part.Start < part.End)
			end = part.End
		}
		require.Equal(t, len(data), end+layout.Rest)

		file, err := format.Open(format.Bytes(data), "file")
		require.NoError(t, err)
		_, _ = file.GnarkKey()
		_, _ = file.VerifyingKey()
		_, _ = file.GnarkCircuit()
		require.NoError(t, file.Close())
	})
}

// It opens each input, so it also fuzzes telling the kinds apart.
func FuzzVerifierFiles(f *testing.F) {
	summary, err := circuit.Summarize(testcircuits.Statement(testcircuits.Cubic).Compile(f))
	require.NoError(f, err)
	proof, err := gnarkfile.DecodeProof(samples(f)["proof"].file, summary.Curve)
	require.NoError(f, err)
	_, public := testcircuits.Satisfy(f, 3)
	call, err := ethereum.NewCall(proof, public)
	require.NoError(f, err)
	asJSON, err := call.JSON()
	require.NoError(f, err)
	for _, seed := range []io.WriterTo{call.Calldata(ethereum.Gnark()), asJSON, strings.NewReader(`{"Y": [35]}`), strings.NewReader(`["35"]`)} {
		f.Add(encode(f, seed))
	}
	fuzz(f, []string{"vk", "raw vk", "proof", "raw proof", "witness"}, "*.vk", func(t *testing.T, data []byte) {
		file, err := format.Open(format.Bytes(data), "file")
		require.NoError(t, err)
		_, _ = file.VerifyingKey()
		_, _, _ = file.ProofWithoutKey()
		for _, on := range curve.All {
			_, _ = file.Proof(&gnarkfile.VerifyingKey{Curve: on, Public: 1, Commitments: 1})
		}
		for _, named := range []*circuit.Summary{nil, &summary} {
			_, _ = file.Public(&gnarkfile.VerifyingKey{Curve: summary.Curve, Public: 1}, named)
		}
		require.NoError(t, file.Close())
	})
}

func FuzzWitness(f *testing.F) {
	summary, err := circuit.Summarize(testcircuits.Statement(testcircuits.Cubic).Compile(f))
	require.NoError(f, err)
	f.Add([]byte(`{"X": "-0x3", "Y": 35}`))
	f.Add([]byte("\ufeff" + `{"X": [1.5e3, {"": null}], "Y": true}`))
	fuzz(f, []string{"witness"}, "witness", func(t *testing.T, data []byte) {
		if w, err := format.Gnark.DecodeWitness(data, &summary); err == nil {
			require.Len(t, w.Vector(), 2)
		}
	})
}
