package format_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/groth16/bn254/mpcsetup"
	"github.com/consensys/gnark/backend/plonk"
	cs "github.com/consensys/gnark/constraint/bn254"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs/scs"
	"github.com/consensys/gnark/test/unsafekzg"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/support/output"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/setup"
)

func kindOf(t *testing.T, data []byte) format.Kind {
	f, err := format.Open(format.Bytes(data), "file")
	require.NoError(t, err)
	require.NoError(t, f.Close())
	return f.Kind
}

// With one constraint the domain has one point, which says nothing of the curve.
func TestEachOfGnarksFilesIsKnownOnEachCurve(t *testing.T) {
	equal := testcircuits.Statement(func(api frontend.API, x, y frontend.Variable) error {
		api.AssertIsEqual(api.Add(x, 32), y)
		return nil
	})
	testcircuits.EachCurve(t, func(t *testing.T, id ecc.ID) {
		for _, statement := range []testcircuits.Statement{equal, testcircuits.OneCommitment} {
			ccs := statement.CompileOn(t, id)
			pk, vk, err := groth16.Setup(ccs)
			require.NoError(t, err)
			full, public := testcircuits.AssignOn(t, id, 3, 35)
			proof, err := groth16.Prove(ccs, pk, full)
			require.NoError(t, err)
			for kind, objects := range map[format.Kind][]io.WriterTo{
				format.GnarkCircuit:      {ccs},
				format.GnarkWitness:      {full, public},
				format.GnarkVerifyingKey: {vk, output.Func(vk.WriteRawTo)},
				format.GnarkProof:        {proof, output.Func(proof.WriteRawTo)},
			} {
				for _, object := range objects {
					require.Equal(t, kind, kindOf(t, encode(t, object)))
				}
			}
			for name, encoding := range gnarkfile.KeyFormats {
				got, _, err := setup.DecodeKey(t.Context(), encode(t, encoding(pk)), setup.WithBackend(cpu.New()))
				require.NoError(t, err, name)
				require.Equal(t, encode(t, pk), encode(t, got), name)
			}
		}
	})
}

func TestCeremoniesAndPLONKKeysAreNamed(t *testing.T) {
	requireKind := func(description string, data []byte) {
		t.Helper()
		require.Contains(t, kindOf(t, data).String(), description)
		require.True(t, kindOf(t, data).Irreplaceable())
	}
	ccs := testcircuits.Statement(testcircuits.OneCommitment).Compile(t)
	first := mpcsetup.NewPhase1(ecc.NextPowerOfTwo(uint64(ccs.GetNbConstraints())))
	first.Contribute()
	requireKind("ceremony", encode(t, first))
	commons := first.Seal([]byte("beacon"))
	requireKind("ceremony", encode(t, &commons))
	var second mpcsetup.Phase2
	second.Initialize(ccs.(*cs.R1CS), &commons)
	second.Contribute()
	requireKind("ceremony", encode(t, &second))

	sparse, err := frontend.Compile(ecc.BN254.ScalarField(), scs.NewBuilder, testcircuits.Statement(testcircuits.Cubic).Circuit())
	require.NoError(t, err)
	srs, lagrange, err := unsafekzg.NewSRS(sparse)
	require.NoError(t, err)
	requireKind("reference string", encode(t, srs))
	pk, vk, err := plonk.Setup(sparse, srs, lagrange)
	require.NoError(t, err)
	for _, key := range [][]byte{encode(t, pk), encode(t, vk)} {
		requireKind("PLONK", key)
		if bytes.HasPrefix(key, make([]byte, 8)) {
			key = key[16:] // gnark v0.14 writes no version.
		}
		_, _, err = setup.DecodeKey(t.Context(), key)
		require.EqualError(t, err, "it is a gnark key for PLONK, not for Groth16")
	}
}

func TestTextIsNamedAndNeverQuoted(t *testing.T) {
	summary, err := circuit.Summarize(testcircuits.Statement(testcircuits.Cubic).Compile(t))
	require.NoError(t, err)
	for content, message := range map[string]string{
		"```json\n{\"X\": 777}\n```\n":               "it is text with a Markdown code fence",
		"Here it is:\n\n```\n{\"X\": 777}\n```":      "it is text with a Markdown code fence",
		"// inputs\n{\"X\": 777}":                    "it is text that starts with a comment",
		"version https://git-lfs.github.com/777":     "it is a Git LFS pointer",
		"<!DOCTYPE html>777":                         "it is HTML",
		"pragma circom 2.0.0; 777":                   "it is circom's source code",
		"X = 777":                                    "it is some other text",
		"{\x00\"\x00X\x00\"\x00:\x007\x007\x00}\x00": "UTF-16 with a byte-order mark",
		"\xef\xbb\xbf \r\n":                          "it is empty",
		"\x1f\x8b\x08777":                            "gzip",
	} {
		_, err := format.Gnark.DecodeWitness([]byte(content), &summary)
		require.ErrorContains(t, err, message)
		require.NotContains(t, err.Error(), "777")
	}
}

// The files are sparse, so they take no room on the disk.
func TestALargeFileOfTheWrongKindIsNotRead(t *testing.T) {
	summary, err := circuit.Summarize(testcircuits.Statement(testcircuits.Cubic).Compile(t))
	require.NoError(t, err)
	circom, vk := circomfile.Summary(curve.BN254.Info, 8, 5, 1), &gnarkfile.VerifyingKey{Curve: curve.BN254.Info, Public: 1}
	failure := func(_ any, err error) error { return err }
	roles := map[string]func(*format.File) error{
		"circuit":        func(f *format.File) error { return failure(f.GnarkCircuit()) },
		"key":            func(f *format.File) error { return failure(f.GnarkKey()) },
		"r1cs":           func(f *format.File) error { return failure(f.CircomCircuit()) },
		"bundle":         func(f *format.File) error { return failure(f.Bundle()) },
		"witness":        func(f *format.File) error { return failure(format.Gnark.Witness(f, &summary)) },
		"circom witness": func(f *format.File) error { return failure(format.Circom.Witness(f, &circom)) },
		"verifying key":  func(f *format.File) error { return failure(f.VerifyingKey()) },
		"proof":          func(f *format.File) error { return failure(f.Proof(vk)) },
		"public":         func(f *format.File) error { return failure(f.Public(vk, nil)) },
	}
	all, path := samples(t), filepath.Join(t.TempDir(), "large")
	for name, c := range map[string]struct {
		head []byte
		own  string // The role for which its size is no fault.
	}{
		"zeros": {}, "noise": {head: noise(1 << 17)}, "ptau": {head: []byte("ptau")}, "wtns": {head: []byte("wtns")},
		"JSON":    {head: []byte(`{"X": "` + strings.Repeat("7", 1<<17))},
		"array":   {head: []byte("[" + strings.Repeat("7,", 1<<17))},
		"hex":     {head: bytes.Repeat([]byte("ab"), 1<<17)},
		"proof":   {head: all["proof"].file},
		"witness": {head: all["witness"].file},
		"key":     {all["raw"].file, "key"},
		"circuit": {all["circuit"].file, "circuit"},
	} {
		require.NoError(t, os.WriteFile(path, c.head, 0o600))
		require.NoError(t, os.Truncate(path, 3<<30))
		for role, decode := range roles {
			if role == c.own {
				continue
			}
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			f, err := format.Open(format.Path(path), role)
			require.NoError(t, err)
			require.ErrorContains(t, decode(f), path, "%s as %s", name, role)
			require.NoError(t, f.Close())
			runtime.ReadMemStats(&after)
			require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(8<<20), "%s as %s", name, role)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte(" "), len(p))), nil }

func TestAnEndlessStreamIsCutOff(t *testing.T) {
	summary := circomfile.Summary(curve.BN254.Info, 8, 5, 1)
	f, err := format.Open(format.Stream("pipe", io.MultiReader(strings.NewReader("[1,"), endless{})), "witness")
	require.NoError(t, err)
	_, err = format.Circom.Witness(f, &summary)
	require.EqualError(t, err, "read pipe as a circom witness: it is over the limit of 64 MiB")
}
