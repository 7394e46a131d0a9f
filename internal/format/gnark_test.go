package format_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	cs "github.com/consensys/gnark/constraint/bn254"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/tools/workloads"
	"github.com/gnitro/gnitro/r1cs"
	"github.com/gnitro/gnitro/setup"
)

func encode(t testing.TB, object io.WriterTo) []byte {
	t.Helper()
	var encoded bytes.Buffer
	_, err := object.WriteTo(&encoded)
	require.NoError(t, err)
	return encoded.Bytes()
}

type sample struct {
	file []byte
	want io.WriterTo
	read func(path string) (io.WriterTo, error)
}

func samples(t testing.TB) map[string]sample {
	t.Helper()
	ccs := testcircuits.Statement(testcircuits.OneCommitment).Compile(t)
	pk, vk, err := groth16.Setup(ccs)
	require.NoError(t, err)
	full, _ := testcircuits.Satisfy(t, 3)
	proof, err := groth16.Prove(ccs, pk, full)
	require.NoError(t, err)
	var rawVK, rawProof bytes.Buffer
	_, err = vk.WriteRawTo(&rawVK)
	require.NoError(t, err)
	_, err = proof.WriteRawTo(&rawProof)
	require.NoError(t, err)

	summary, err := circuit.Summarize(ccs)
	require.NoError(t, err)
	readVK := func(path string) (io.WriterTo, error) {
		return format.Read(format.Path(path), "key", (*format.File).VerifyingKey)
	}
	readProof := func(path string) (io.WriterTo, error) {
		return format.Read(format.Path(path), "proof", func(f *format.File) (format.Proof, error) {
			return f.Proof(&gnarkfile.VerifyingKey{Curve: summary.Curve})
		})
	}
	all := map[string]sample{
		"circuit": {encode(t, ccs), ccs, func(path string) (io.WriterTo, error) { return r1cs.Read(path) }},
		"witness": {encode(t, full), full, func(path string) (io.WriterTo, error) {
			return format.Read(format.Path(path), "witness", func(f *format.File) (witness.Witness, error) { return format.Gnark.Witness(f, &summary) })
		}},
		"vk":        {encode(t, vk), vk, readVK},
		"raw vk":    {rawVK.Bytes(), vk, readVK},
		"proof":     {encode(t, proof), proof, readProof},
		"raw proof": {rawProof.Bytes(), proof, readProof},
	}
	for name, encoding := range gnarkfile.KeyFormats {
		all[name] = sample{encode(t, encoding(pk)), pk, func(path string) (io.WriterTo, error) {
			return setup.ReadKey(t.Context(), path, setup.WithBackend(cpu.New()))
		}}
	}
	return all
}

func TestWholeFilesReadAndOthersAreRefusedByName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	all := samples(t)
	for name, s := range all {
		read := func(content []byte) (io.WriterTo, error) {
			require.NoError(t, os.WriteFile(path, content, 0o600))
			return s.read(path)
		}
		got, err := read(s.file)
		require.NoError(t, err, name)
		require.Equal(t, encode(t, s.want), encode(t, got), name)

		for length := range s.file {
			_, err := read(s.file[:length])
			require.ErrorContains(t, err, path, "%s cut to %d bytes", name, length)
		}
		for otherName, other := range all {
			if other.want != s.want {
				_, err := read(other.file)
				require.ErrorContains(t, err, path, "%s read as %s", otherName, name)
			}
		}
	}
}

// gnark would allocate what a length says, and the process would die of it.
func TestHugeLengthsAreRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	all := samples(t)
	for name, offsets := range map[string][]int{
		"circuit":    {0, 32, 40, 48, 56, 64, 72},
		"witness":    {8},
		"vk":         {288},
		"proof":      {128},
		"compressed": {169 + 96, len(all["compressed"].file) - 68},
		"raw":        {169 + 192},
		"dump":       {8 + 169 + 192 + 256},
	} {
		for _, offset := range offsets {
			damaged := slices.Clone(all[name].file)
			copy(damaged[offset:], "\x7f\xff\xff\xff")
			require.NoError(t, os.WriteFile(path, damaged, 0o600))
			_, err := all[name].read(path)
			require.ErrorContains(t, err, path, "%s at %d", name, offset)
		}
	}
}

// The call data is decoded in pieces, and the other sections in blocks, which small circuits never fill.
func TestLargeCircuitReadsAsGnarkReadsIt(t *testing.T) {
	job, err := workloads.Merkle(ecc.BN254, 3, rand.NewChaCha8([32]byte{})).Compile()
	require.NoError(t, err)
	file := encode(t, job.System)
	require.Greater(t, len(file), 3<<20)
	got, err := gnarkfile.DecodeCircuit(file)
	require.NoError(t, err)
	require.True(t, bytes.Equal(file, encode(t, got.System)))
}

func TestWireCountMustFitTheFile(t *testing.T) {
	ccs := testcircuits.Statement(testcircuits.Cubic).Compile(t)
	ccs.(*cs.R1CS).NbInternalVariables = 1 << 29
	_, err := gnarkfile.DecodeCircuit(encode(t, ccs))
	require.ErrorContains(t, err, "claims 536870912 internal wires")
}
