package format_test

import (
	"io"
	"testing"

	"github.com/consensys/gnark/backend/groth16/bn254/mpcsetup"
	cs "github.com/consensys/gnark/constraint/bn254"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/ceremony/mpc"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
)

// Whatever is accepted must encode to the same bytes, since a contribution is known by its file's hash.
func FuzzGnarkCeremony(f *testing.F) {
	ccs := testcircuits.Statement(testcircuits.OneCommitment).Compile(f)
	first, second := mpcsetup.NewPhase1(8), new(mpcsetup.Phase2)
	first.Contribute()
	f.Add(encode(f, first))
	commons := first.Seal(nil)
	second.Initialize(ccs.(*cs.R1CS), &commons)
	second.Contribute()
	initialised := mpc.New(cpu.New(), curve.BN254.Info)
	require.NoError(f, initialised.SetPhase1(f.Context(), gnarktypes.Open(&commons)))
	require.NoError(f, initialised.Initialize(f.Context(), ccs))
	for _, seed := range []io.WriterTo{&commons, second, initialised.Phase2File(f.Context()), initialised.EvaluationsFile(f.Context())} {
		f.Add(encode(f, seed))
	}
	fuzz(f, nil, "plain.pk", func(t *testing.T, data []byte) {
		file, err := format.Open(format.Bytes(data), "file")
		require.NoError(t, err)
		c := mpc.New(cpu.New(), curve.BN254.Info)
		_ = c.AppendPhase1(t.Context(), file)
		if c.ReadPhase1(t.Context(), file, mpc.Size{}) == nil && file.Kind != format.Ptau {
			require.Equal(t, data, encode(t, c.Phase1File(t.Context())))
		}
		if initialised.ReadEvaluations(t.Context(), ccs, file) == nil {
			require.Equal(t, data, encode(t, initialised.EvaluationsFile(t.Context())))
		}
		if split, err := gnarkfile.SplitPhase2(data); err == nil {
			c := mpc.New(cpu.New(), split.Curve)
			if err := c.ReadPhase2(t.Context(), file); err == nil {
				require.Equal(t, data, encode(t, c.Phase2File(t.Context())))
			} else {
				require.NotContains(t, err.Error(), "hardware")
			}
		}
		require.NoError(t, file.Close())
	})
}
