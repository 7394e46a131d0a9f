// Package kernels embeds the compiled CUDA kernels whose sources lie beside it. Package
// backend/cuda loads them, and programs have no need to.
package kernels

import (
	"embed"
	"fmt"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/klauspost/compress/zstd"
)

// The kernels repeat the same products megabytes apart, which zstd's window finds and gzip's does not.
//
//go:embed images/*.fatbin.zst
var images embed.FS

func imagePath(name string) string { return "images/" + name + ".fatbin.zst" }

// Image returns a curve's kernels as a fat binary, from which the driver picks the card's code.
func Image(id ecc.ID) ([]byte, error) { return image("curve", id.String()) }

// FieldImage is Image for a field with no curve: "goldilocks", "koalabear", "pasta_fp" or "pasta_fq".
func FieldImage(name string) ([]byte, error) { return image("field", name) }

func image(kind, name string) ([]byte, error) {
	compressed, err := images.ReadFile(imagePath(name))
	if err != nil {
		return nil, fmt.Errorf("no kernels for %s %s", kind, name)
	}
	return zstd.DecodeTo(nil, compressed)
}
