package kernels

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/curve"
)

func TestImagesAreBuiltFromTheseSources(t *testing.T) {
	var found []string
	root := os.DirFS("..")
	require.NoError(t, fs.WalkDir(root, "kernels", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !slices.Contains([]string{".cu", ".cuh", ".flags", ".zst"}, path.Ext(name)) {
			return err
		}
		content, err := fs.ReadFile(root, name)
		found = append(found, fmt.Sprintf("%x  %s", sha256.Sum256(content), name))
		return err
	}))
	recorded, err := os.ReadFile("images/SHA256SUMS")
	require.NoError(t, err)
	require.ElementsMatch(t, strings.Split(strings.TrimSpace(string(recorded)), "\n"), found,
		"the images are stale: run make kernels")
}

func TestEveryCurveAndFieldHasAnImage(t *testing.T) {
	for _, c := range curve.All {
		image, err := Image(c.ID)
		require.NoError(t, err)
		require.True(t, bytes.Contains(image, []byte(c.Groups[1].Name+"_accumulate")), c.ID)
	}
	for _, f := range curve.FieldsWithoutCurve {
		image, err := FieldImage(f.Name)
		require.NoError(t, err)
		require.True(t, bytes.Contains(image, []byte(f.Name+"_ntt_up")), f.Name)
	}
	_, err := Image(ecc.SECP256K1)
	require.EqualError(t, err, "no kernels for curve secp256k1")
}

func TestImagesAreSmall(t *testing.T) {
	files, err := images.ReadDir("images")
	require.NoError(t, err)
	var total int64
	for _, file := range files {
		info, err := file.Info()
		require.NoError(t, err)
		total += info.Size()
	}
	require.Less(t, total, int64(12e6))
}
