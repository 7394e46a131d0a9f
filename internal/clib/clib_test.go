package clib

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/circom"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/proofform"
	"github.com/gnitro/gnitro/internal/support/fieldhash"
	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/setup"
)

func encode(t *testing.T, object io.WriterTo) []byte {
	var data bytes.Buffer
	_, err := object.WriteTo(&data)
	require.NoError(t, err)
	return data.Bytes()
}

// saveGnark writes circuit, pk, vk, combined, distant and prepared to the working directory, and returns a witness.
func saveGnark(t *testing.T, statement testcircuits.Statement) []byte {
	ccs := statement.Compile(t)
	pk, vk, err := groth16.Setup(ccs)
	require.NoError(t, err)
	write(t, "circuit", encode(t, ccs))
	write(t, "pk", encode(t, pk))
	write(t, "vk", encode(t, vk))
	combined := slices.Concat(encode(t, pk), encode(t, vk), encode(t, ccs))
	write(t, "combined", combined)
	write(t, "distant", slices.Concat(bytes.Repeat([]byte{1}, 100000), combined))
	require.NoError(t, setup.Prepare(t.Context(), "prepared", ccs, pk, vk))
	full, _ := testcircuits.Satisfy(t, 3)
	return encode(t, full)
}

// open takes a path and options with spaces between them.
func open(t *testing.T, l *Library, line string) Handle {
	words := strings.Fields(line)
	h, err := l.Open(words[0], words[1:])
	require.NoError(t, err, line)
	t.Cleanup(func() { require.NoError(t, l.Close(h)) })
	return h
}

// requireValid reads a proof as the command does.
func requireValid(t *testing.T, vkPath, hash string, proofData, publicData []byte) {
	vk, err := format.Read(format.Path(vkPath), "key", (*format.File).VerifyingKey)
	require.NoError(t, err)
	proof, err := format.Read(format.Bytes(proofData), "proof", func(f *format.File) (format.Proof, error) { return f.Proof(&vk) })
	require.NoError(t, err)
	public, err := format.Read(format.Bytes(publicData), "inputs", func(f *format.File) (witness.Witness, error) { return f.Public(&vk, nil) })
	require.NoError(t, err)
	hasher, err := fieldhash.New(hash, vk.Curve.ID)
	require.NoError(t, err)
	require.NoError(t, groth16.Verify(proof.Proof.Proof, vk.VerifyingKey, public, backend.WithVerifierHashToFieldFunction(hasher)))
}

func TestGnarksKeysProveInEveryForm(t *testing.T) {
	l := newLibrary(t)
	t.Chdir(t.TempDir())
	binary := saveGnark(t, testcircuits.Cubic)
	for line, verifies := range map[string]bool{
		"pk circuit=circuit": false, "pk circuit=circuit vk=vk skip-key-check=true backend=cpu": true,
		"combined": true, "distant offset=100000": true, "prepared": true,
	} {
		h := open(t, l, line)
		description := make([]byte, 500)
		size := uint64(len(description))
		require.NoError(t, l.Describe(h, Output{&description[0], &size}))
		require.Contains(t, string(description), `"verifies":`+strconv.FormatBool(verifies), line)
		for i, form := range proofform.Names() {
			proof, public, err := l.Prove(h, [][]byte{binary, []byte(`{"X": 3, "Y": 35}`)}[i%2], []string{"format=" + form})
			require.NoError(t, err)
			requireValid(t, "vk", fieldhash.Default, proof, public)
		}
		_, _, err := l.Prove(h, []byte(`{"X": 3, "Y": 36}`), nil)
		require.Equal(t, InvalidWitness, GnitroCode(err))
	}
}

func TestTheFormChoosesTheHashToField(t *testing.T) {
	l := newLibrary(t)
	t.Chdir(t.TempDir())
	full := saveGnark(t, testcircuits.OneCommitment)
	h := open(t, l, "prepared")
	for options, hash := range map[string]string{
		"": fieldhash.Default, "format=calldata": fieldhash.Keccak256, "format=json hash-to-field=sha256": fieldhash.SHA256,
	} {
		proof, public, err := l.Prove(h, full, strings.Fields(options))
		require.NoError(t, err)
		requireValid(t, "vk", hash, proof, public)
	}
	for options, message := range map[string]string{
		"format=snarkjs": "no commitments", "format=calldata hash-to-field=gnark": "no Solidity verifier", "format=pdf": "choose from",
	} {
		_, _, err := l.Prove(h, full, strings.Fields(options))
		require.ErrorContains(t, err, message)
	}
	_, _, err := proveOnce(l, Path("prepared"), full)
	require.ErrorContains(t, err, "no commitments")
}

func TestCircomsKeysOutliveTheirFiles(t *testing.T) {
	l := newLibrary(t)
	t.Chdir(t.TempDir())
	testcircom.SaveProduct(t, ".", nil)
	require.NoError(t, setup.PrepareCircom(t.Context(), "prepared", "circuit.zkey", "", setup.WithGenerator("circuit.wasm")))
	zkey, err := os.ReadFile("circuit.zkey")
	require.NoError(t, err)
	size, err := l.PublicSize(Path("prepared"))
	require.NoError(t, err)
	require.Equal(t, 86, size)
	require.Empty(t, l.cache.entries, "asking for a size has loaded the key")
	handles := []Handle{
		open(t, l, "circuit.zkey generator=circuit.wasm"), open(t, l, "circuit.zkey generator=circuit.graph circuit=circuit.r1cs"),
		open(t, l, "circuit.zkey generator=prepared vk=prepared"), open(t, l, "prepared"),
	}
	for _, name := range strings.Fields("circuit.zkey circuit.wasm circuit.graph circuit.r1cs prepared") {
		require.NoError(t, os.Truncate(name, 0))
	}
	write(t, "vk", zkey)
	wrong := testcircom.ProductWitness()
	wrong[len(wrong)-32]++
	for _, h := range handles {
		for _, data := range [][]byte{[]byte(testcircom.GoodInput), testcircom.ProductWitness()} {
			proof, public, err := l.Prove(h, data, nil)
			require.NoError(t, err)
			require.JSONEq(t, `["72"]`, string(public))
			requireValid(t, "vk", fieldhash.Default, proof, public)
		}
	}
	_, _, err = l.Prove(handles[1], wrong, nil)
	require.ErrorContains(t, err, "is not satisfied")
}

func TestOpenRefuses(t *testing.T) {
	l, c := newLibrary(t), newCubic(t)
	t.Chdir(t.TempDir())
	saveGnark(t, testcircuits.Cubic)
	c.Save(t, ".")
	write(t, "circuit.wasm", testcircom.ProductWasm)
	sections := testcircom.Sections(slices.Clone(c.Zkey))
	sections[9][0]++ // A coordinate of the first point of H.
	write(t, "damaged.zkey", testcircom.Join(c.Zkey, sections, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10))
	open(t, l, "damaged.zkey skip-key-check=true")
	for line, message := range map[string]string{
		"missing":                         "no such file",
		"witness.wtns":                    "it is a .wtns file",
		"damaged.zkey":                    "damaged.zkey: ",
		"pk":                              `give the option "circuit"`,
		"pk circuit=vk":                   "read vk as a gnark circuit",
		"combined offset=999999999":       "combined has no gnark key or circuit at byte",
		"prepared circuit=circuit":        "leave out",
		"combined generator=circuit.wasm": "goes with a circom key",
		"circuit.zkey vk=vk":              "not from the same setup",
		"circuit.zkey vk=":                "has no value",
		"circuit.zkey device=-1":          "whole number",
		"combined device=0 backend=cpu":   "uses none",
		"combined device-memory=lots":     "positive size",
		"combined format=raw":             "no option",
	} {
		words := strings.Fields(line)
		_, err := l.Open(words[0], words[1:])
		require.ErrorContains(t, err, message, line)
	}
}

func TestOtherProjectsKeys(t *testing.T) {
	for _, set := range []string{"circom-taceo-bn254-poseidon", "circom-taceo-bls12_381-poseidon"} {
		folder := testenv.Data(t, set)
		read := func(name string) []byte {
			data, err := os.ReadFile(filepath.Join(folder, name))
			require.NoError(t, err)
			return data
		}
		vk := read("verification_key.json")
		require.NoError(t, Verify(read("proof.json"), read("public.json"), vk))
		proof, public, err := proveOnce(newLibrary(t), Path(filepath.Join(folder, "circuit.zkey")), read("witness.wtns"))
		require.NoError(t, err)
		require.JSONEq(t, string(read("public.json")), string(public))
		require.NoError(t, circom.Verify(vk, public, proof))
	}
}

func TestAWitnessOfAnotherCurveIsNoWrongLength(t *testing.T) {
	_, _, err := proveOnce(newLibrary(t), Buffer(newCubic(t).Zkey), testcircom.New(t, ecc.BLS12_381, testcircuits.Cubic).Witness)
	require.Equal(t, ProverError, ProverCode(err))
}

func TestTheHeadersHaveTheSameCodes(t *testing.T) {
	found := map[string]Code{}
	for _, header := range []string{"gnitro.h", "prover.h", "verifier.h"} {
		source, err := os.ReadFile(filepath.Join(testenv.Root(t), "lib", "include", header))
		require.NoError(t, err)
		for _, match := range regexp.MustCompile(`#define (\w+) (\d)\n`).FindAllSubmatch(source, -1) {
			found[string(match[1])] = Code(match[2][0] - '0')
		}
	}
	require.Equal(t, map[string]Code{
		"GNITRO_OK": OK, "GNITRO_ERROR": ProverError, "GNITRO_SHORT_BUFFER": ShortBuffer, "GNITRO_INVALID_WITNESS": InvalidWitness,
		"PROVER_OK": OK, "PROVER_ERROR": ProverError, "PROVER_ERROR_SHORT_BUFFER": ShortBuffer, "PROVER_INVALID_WITNESS_LENGTH": WitnessLength,
		"VERIFIER_VALID_PROOF": OK, "VERIFIER_INVALID_PROOF": InvalidProof, "VERIFIER_ERROR": VerifierError,
	}, found)
}

func TestGoHoldsNoMoreAfterTenThousandCalls(t *testing.T) {
	l, keys := newLibrary(t), []cubic{newCubic(t), newCubic(t)}
	path := writeTemporary(t, keys[0].Zkey)
	// Half a witness is refused before any arithmetic, so most calls are quick.
	after := func(calls int) (heap int64, goroutines int) {
		require.NoError(t, l.SetCacheLimit(Limit{Keys: 1}))
		for i := range calls {
			require.NoError(t, Call(func() error {
				switch i % 50 {
				case 0:
					return keys[1].prove(l, Buffer(keys[1].Zkey))
				case 1, 2, 3:
					return keys[0].prove(l, Path(path))
				case 4:
					h, err := l.Create(Path(path))
					return errors.Join(err, l.Close(h))
				}
				if _, _, err := proveOnce(l, Path(path), keys[0].Witness[:100]); ProverCode(err) != ProverError {
					return errors.New("half a witness was accepted")
				}
				return nil
			}))
		}
		require.NoError(t, l.SetCacheLimit(Limit{}))
		var stats runtime.MemStats
		for range 4 { // Pools and cleanups each take a collection.
			runtime.GC()
		}
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc), runtime.NumGoroutine()
	}
	heapBefore, goroutinesBefore := after(100)
	heap, goroutines := after(10000)
	require.Less(t, heap-heapBefore, int64(256<<10))
	require.Less(t, goroutines-goroutinesBefore, 20) // Cleanups may be under way. One for each load would be 600.
	require.Empty(t, l.keys)
}

func FuzzOptions(f *testing.F) {
	f.Add("circuit=a\x00device=1\x00device-memory=2GiB\x00offset=7\x00skip-key-check=true", uint8(20))
	f.Add("größe=\xff", uint8(24))
	f.Fuzz(func(t *testing.T, options string, capacity uint8) {
		o, err := parseOpenOptions(strings.Split(options, "\x00"))
		if err == nil {
			require.True(t, o.offset.Bytes >= 0 && o.deviceMemory >= 0 && (o.device == nil || *o.device >= 0))
			return
		}
		message := Message(err, uint64(capacity))
		require.LessOrEqual(t, len(message), int(capacity))
		require.True(t, utf8.Valid(message))
		require.Equal(t, len(message)-1, bytes.IndexByte(message, 0))
	})
}
