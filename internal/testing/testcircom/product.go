package testcircom

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/keys"
)

// What circom has built from testdata/product.circom, on BN254. Its wires are 1, a²·b, a, b and a².
var (
	//go:embed testdata/product.r1cs
	ProductR1CS []byte
	//go:embed testdata/product.wasm
	ProductWasm []byte
)

// Inputs of that circuit.
const (
	// GoodInput has the output 72, and logs "quotient 3".
	GoodInput = `{"factors": [6, "2"]}`
	// AssertingInput fails the assert that AssertText names. Its 777 must show in no message.
	AssertingInput = `{"factors": [1, 777]}`
	DividingInput  = `{"factors": [6, 0]}`
	EndlessInput   = `{"factors": [13, 2]}`

	AssertText = "Assert Failed. Error in template Product_0 line: 16"
)

// ProductWitness is the .wtns for GoodInput.
func ProductWitness() []byte {
	return circomfile.EncodeWitness(curve.BN254.Fr, []fr.Element{fr.One(), fr.NewElement(72), fr.NewElement(6), fr.NewElement(2), fr.NewElement(36)})
}

// ProductKey returns a new .zkey.
func ProductKey(t testing.TB) []byte {
	made, err := format.Read(format.Bytes(ProductR1CS), "circuit", func(f *format.File) (keys.CircomKeys, error) {
		return keys.GenerateCircom(t.Context(), cpu.New(), f)
	})
	require.NoError(t, err)
	var zkey bytes.Buffer
	_, err = made.Zkey.WriteTo(&zkey)
	require.NoError(t, err)
	return zkey.Bytes()
}

// ProductGraph is the circuit's generator as a circom-witnesscalc graph, which has no assert, log or division.
func ProductGraph() []byte {
	// Every length and number is below 128, and so is its own varint.
	sized := func(parts ...[]byte) []byte {
		content := slices.Concat(parts...)
		return append([]byte{byte(len(content))}, content...)
	}
	message := func(field byte, parts ...[]byte) []byte { return append([]byte{field<<3 | 2}, sized(parts...)...) }
	number := func(field, value byte) []byte { return []byte{field << 3, value} }
	input := func(slot byte) []byte { return sized(message(1, number(1, slot))) }
	product := func(a, b byte) []byte { return sized(message(4, number(2, a), number(3, b))) }

	nodes := [][]byte{input(0), input(1), input(2), product(1, 1), product(3, 2)}
	file := append(binary.LittleEndian.AppendUint64([]byte("wtns.graph.001"), uint64(len(nodes))), slices.Concat(nodes...)...)
	wires, names := message(1, []byte{0, 4, 1, 2, 3}), message(2, message(1, []byte("factors")), message(2, number(1, 1), number(2, 2)))
	return binary.LittleEndian.AppendUint64(slices.Concat(file, sized(wires, names)), uint64(len(file)))
}

// SaveProduct writes circuit.r1cs, circuit.wasm, circuit.graph, circuit.zkey and input.json, and the other files given.
func SaveProduct(t testing.TB, folder string, others map[string][]byte) {
	files := map[string][]byte{
		"circuit.r1cs": ProductR1CS, "circuit.wasm": ProductWasm, "circuit.graph": ProductGraph(),
		"circuit.zkey": ProductKey(t), "input.json": []byte(GoodInput),
	}
	maps.Copy(files, others)
	saveAll(t, folder, files)
}

func saveAll(t testing.TB, folder string, files map[string][]byte) {
	for name, data := range files {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), data, 0o600))
	}
}
