package clib

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/circom"
	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
)

// newLibrary returns one on the CPU, which is emptied when the test ends.
func newLibrary(t *testing.T) *Library {
	t.Setenv("GNITRO_BACKEND", "cpu")
	l := New()
	t.Cleanup(func() { require.NoError(t, l.SetCacheLimit(Limit{})) })
	return l
}

// cubic is a key from a setup of its own. All have one size.
type cubic struct {
	testcircom.Files
	vk []byte
}

func newCubic(t *testing.T) cubic {
	files := testcircom.New(t, ecc.BN254, testcircuits.Cubic)
	vk, err := circom.ExportVerifyingKey(files.Zkey)
	require.NoError(t, err)
	return cubic{files, vk}
}

func proveOnce(l *Library, from Source, wtns []byte) (proof, public []byte, err error) {
	proof, public = make([]byte, 2000), make([]byte, 2000)
	proofSize, publicSize := uint64(len(proof)), uint64(len(public))
	if err := l.ProveOnce(from, Request{wtns, Output{&proof[0], &proofSize}, Output{&public[0], &publicSize}}); err != nil {
		return nil, nil, err
	}
	return proof[:proofSize], public[:publicSize], nil
}

// prove fails unless the source's key is c's.
func (c cubic) prove(l *Library, from Source) error {
	proof, public, err := proveOnce(l, from, c.Witness)
	if err != nil {
		return err
	}
	return Verify(proof, public, c.vk)
}

func write(t *testing.T, path string, data []byte) string {
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

func writeTemporary(t *testing.T, data []byte) string {
	return write(t, filepath.Join(t.TempDir(), "key"), data)
}
