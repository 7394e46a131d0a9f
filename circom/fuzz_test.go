package circom_test

import (
	"runtime"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark/logger"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/circom"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/prover"
)

// fuzz requires that parse neither panics nor allocates more than the input's size justifies.
func fuzz(f *testing.F, parse func(*testing.T, []byte), seeds ...[]byte) {
	logger.Disable()
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		parse(t, data)
		runtime.ReadMemStats(&after)
		require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(32<<20+2000*len(data)))
	})
}

func FuzzZkey(f *testing.F) {
	files := testcircom.New(f, ecc.BN254, testcircuits.Cubic)
	fuzz(f, func(t *testing.T, data []byte) {
		if _, err := circomfile.ParseKey(data); err != nil {
			return
		}
		if p, err := prover.Open(save(t, data), prover.WithBackend(cpu.New())); err == nil {
			if _, _, err := circom.Prove(t.Context(), p, files.Witness); err == nil {
				prove(t, p, files.Witness)
			}
			require.NoError(t, p.Close())
		}
	}, files.Zkey, testcircom.New(f, ecc.BLS12_381, testcircuits.Cubic).Zkey)
}

func FuzzWitness(f *testing.F) {
	summary := circomfile.Summary(curve.BN254.Info, 8, 5, 1)
	fuzz(f, func(t *testing.T, data []byte) {
		if w, err := format.Circom.DecodeWitness(data, &summary); err == nil {
			require.Len(t, w.Vector(), 4)
		}
	}, testcircom.New(f, ecc.BN254, testcircuits.Cubic).Witness, []byte(`[1, "35", "0x3", 9, -27]`))
}

func FuzzR1CS(f *testing.F) {
	fuzz(f, func(t *testing.T, data []byte) {
		if c, err := circomfile.ParseCircuit(data); err == nil {
			row, _, _ := circomfile.FirstBroken(c, curve.BN254.Fr, make([]fr.Element, 5))
			require.Equal(t, -1, row, "zeros satisfy every row")
			if c.CheckForSetup() == nil {
				m, err := circomfile.CircuitMatrices(c, curve.BN254.Fr)
				require.True(t, err != nil || m[0].InRange() && m[1].InRange() && m[2].InRange())
			}
		}
	}, testcircom.New(f, ecc.BN254, testcircuits.Cubic).R1CS, testcircom.ProductR1CS)
}

func FuzzJSON(f *testing.F) {
	fuzz(f, func(_ *testing.T, data []byte) {
		_ = circom.Verify(data, []byte("[]"), []byte(proofText))
		_ = circom.Verify([]byte(keyText), data, []byte(proofText))
		_ = circom.Verify([]byte(keyText), []byte("[]"), data)
	}, []byte(keyText), []byte(proofText), []byte(`["1", 2]`))
}
