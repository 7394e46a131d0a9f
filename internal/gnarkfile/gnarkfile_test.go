package gnarkfile_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarkfile"
	"github.com/gnitro/gnitro/internal/testcircuits"
)

func encode(t *testing.T, object io.WriterTo) []byte {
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

func samples(t *testing.T) map[string]sample {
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

	on := curve.BN254.Info
	readVK := func(path string) (io.WriterTo, error) {
		vk, _, err := gnarkfile.ReadVerifyingKey(path)
		return vk, err
	}
	readProof := func(path string) (io.WriterTo, error) { return gnarkfile.ReadProof(path, on) }
	all := map[string]sample{
		"circuit": {encode(t, ccs), ccs, func(path string) (io.WriterTo, error) {
			ccs, _, err := gnarkfile.ReadCircuit(path)
			return ccs, err
		}},
		"witness":   {encode(t, full), full, func(path string) (io.WriterTo, error) { return gnarkfile.ReadWitness(path, on) }},
		"vk":        {encode(t, vk), vk, readVK},
		"raw vk":    {rawVK.Bytes(), vk, readVK},
		"proof":     {encode(t, proof), proof, readProof},
		"raw proof": {rawProof.Bytes(), proof, readProof},
	}
	for name, format := range gnarkfile.KeyFormats {
		all[name] = sample{encode(t, format(pk)), pk, func(path string) (io.WriterTo, error) {
			return gnarkfile.ReadProvingKey(path, on)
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

type failing struct{}

func (failing) WriteTo(io.Writer) (int64, error) { return 0, errors.New("disk full") }

func TestFailedWriteChangesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("first", []byte("old"), 0o600))
	err := gnarkfile.Write(
		gnarkfile.Output{Path: "first", Content: bytes.NewBufferString("new")},
		gnarkfile.Output{Path: "second", Content: failing{}})
	require.EqualError(t, err, "write second: disk full")

	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	require.Len(t, entries, 1)
	content, err := os.ReadFile("first")
	require.NoError(t, err)
	require.Equal(t, "old", string(content))
}
