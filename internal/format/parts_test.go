package format_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr/fft"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/support/output"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/r1cs"
	"github.com/gnitro/gnitro/setup"
)

func bigEndian(numbers ...uint32) (header []byte) {
	for _, n := range numbers {
		header = binary.BigEndian.AppendUint32(header, n)
	}
	return header
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func open(t *testing.T, from format.Source) *format.File {
	t.Helper()
	f, err := format.Open(from, "file")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, f.Close()) })
	return f
}

// requireParts requires that the parts are found in the order and at the places where they were put.
func requireParts(t *testing.T, header, gap []byte, order []gnarkfile.PartKind, content map[gnarkfile.PartKind][]byte) {
	t.Helper()
	data, starts := slices.Clone(header), []int{}
	for _, kind := range order {
		starts, data = append(starts, len(data)), slices.Concat(data, content[kind], gap)
	}
	f := open(t, format.Bytes(data))
	require.True(t, f.HasParts() && f.Kind.Irreplaceable(), "%x %v is %s", header, order, f.Kind)
	parts, err := f.Parts()
	require.NoError(t, err)
	require.Len(t, parts.Parts, len(order), "%x %v", header, order)
	for i, part := range parts.Parts {
		require.NoError(t, f.Check(order[i]))
		require.Equal(t, starts[i], part.Start, "%x %v", header, order)
		require.Equal(t, content[order[i]], parts.Data(&part))
	}
}

func TestPartsAreFoundInAnyOrderAndEncoding(t *testing.T) {
	const k, v, c = gnarkfile.KeyPart, gnarkfile.VerifyingKeyPart, gnarkfile.CircuitPart
	orders := [][]gnarkfile.PartKind{{k, v, c}, {k, c, v}, {v, k, c}, {v, c, k}, {c, k, v}, {c, v, k}, {k, c}, {c, k}, {v}}
	testcircuits.EachCurve(t, func(t *testing.T, id ecc.ID) {
		ccs := testcircuits.Statement(testcircuits.OneCommitment).CompileOn(t, id)
		pk, vk, err := groth16.Setup(ccs)
		require.NoError(t, err)
		for name, verifying := range map[string]io.WriterTo{"compressed": vk, "raw": output.Func(vk.WriteRawTo), "dump": vk} {
			content := map[gnarkfile.PartKind][]byte{k: encode(t, gnarkfile.KeyFormats[name](pk)), v: encode(t, verifying), c: encode(t, ccs)}
			for _, order := range orders {
				requireParts(t, bigEndian(32, 10), nil, order, content)
			}
			if id != ecc.BN254 {
				continue
			}
			for _, header := range [][]byte{
				nil,
				{1},
				[]byte("keys v2\n"), make([]byte, 64), make([]byte, gnarkfile.MaxHeader), noise(gnarkfile.MaxHeader),
				bigEndian(26, 1, 0, 0),
				bigEndian(0, 0, 40, 2),  // A PLONK key starts with eight zeros too.
				bigEndian(32, 8, 40, 8), // A witness starts with two counts and their sum.
			} {
				for _, order := range orders[:6] {
					requireParts(t, header, nil, order, content)
				}
				requireParts(t, header, header, orders[0], content)
			}
		}
	})
}

func TestTheLibraryReadsPartsOfALargeFile(t *testing.T) {
	all, path := samples(t), filepath.Join(t.TempDir(), "file")
	rest := slices.Concat(all["vk"].file, all["circuit"].file, noise(1<<17))
	data := slices.Concat(bigEndian(32, 10), all["dump"].file, rest)
	require.NoError(t, os.WriteFile(path, data, 0o600))
	for _, name := range []string{"dump", "vk", "circuit"} {
		got, err := all[name].read(path)
		require.NoError(t, err)
		require.Equal(t, encode(t, all[name].want), encode(t, got), name)
	}
	_, after, err := setup.DecodeKey(t.Context(), data, setup.WithBackend(cpu.New()))
	require.NoError(t, err)
	require.Equal(t, rest, after)
}

func TestACutOrDamagedPartIsNamed(t *testing.T) {
	all := samples(t)
	key, vk, circuit := all["compressed"].file, all["vk"].file, all["circuit"].file
	whole := slices.Concat(bigEndian(32, 10), key, vk, circuit)
	vkStart, circuitStart := 8+len(key), 8+len(key)+len(vk)
	const domainEnd = 8 + 8 + 5*fr.Bytes
	for length := domainEnd; length < len(whole); length += 7 {
		want := "circuit"
		if length < vkStart {
			want = "in its proving key, which starts at byte 8: it ends within"
		} else if vkStart < length && length < circuitStart {
			want = "verifying key"
		}
		_, err := r1cs.Decode(whole[:length])
		require.ErrorContains(t, err, want, "cut to %d bytes", length)
		require.Equal(t, length == vkStart || length == circuitStart, errors.Is(err, format.ErrNoPart), "cut to %d bytes", length)
	}
	for at, want := range map[int]string{
		8 + 8:             "Otherwise it is a damaged proving key or verifying key",
		8 + 169 + 96:      "in its proving key, which starts at byte 8: it ends within G1.A",
		vkStart:           fmt.Sprintf("the %d bytes after its proving key, from byte %d, start no verifying key, so", len(vk), vkStart),
		vkStart + 288:     fmt.Sprintf("in its verifying key, which starts at byte %d: it ends within K", vkStart),
		circuitStart + 8:  fmt.Sprintf("after its verifying key, from byte %d, start no circuit, so", circuitStart),
		circuitStart + 32: fmt.Sprintf("in its circuit, which starts at byte %d: it ends within the levels", circuitStart),
	} {
		damaged := slices.Clone(whole)
		copy(damaged[at:], "\x7f\xff\xff\xff")
		_, err := r1cs.Decode(damaged)
		require.ErrorContains(t, err, want)
	}
	_, err := open(t, format.Bytes(slices.Concat(key, vk[:100], circuit))).VerifyingKey()
	require.ErrorContains(t, err, fmt.Sprint("in its verifying key, which starts at byte ", len(key)))
}

func TestAnOffsetCountsInFilesAndStreams(t *testing.T) {
	all, path := samples(t), filepath.Join(t.TempDir(), "file")
	const header = 100_000
	data := slices.Concat(noise(header), all["vk"].file, all["circuit"].file, noise(1<<17))
	require.NoError(t, os.WriteFile(path, data, 0o600))
	for _, from := range []func() format.Source{
		func() format.Source { return format.Path(path) },
		func() format.Source { return format.Stream("pipe", bytes.NewReader(data)) },
	} {
		require.Equal(t, format.Unknown, open(t, from()).Kind)
		f := open(t, from().At(format.Offset{Bytes: header, Given: true}))
		circuit, err := f.GnarkCircuit()
		require.NoError(t, err)
		require.Equal(t, all["circuit"].file, encode(t, circuit.System))
		require.EqualValues(t, len(data), f.Size())
		for _, wrong := range []int64{0, 1 << 62} {
			_, err = format.Open(from().At(format.Offset{Bytes: wrong, Given: true}), "file")
			require.ErrorContains(t, err, fmt.Sprint("has no gnark key or circuit at byte ", wrong))
		}
	}
}

// The values are those with which a proving key starts.
func TestAWitnessThatHoldsADomainIsStillAWitness(t *testing.T) {
	d, data := fft.NewDomain(8), bigEndian(1, 5, 6)
	for _, value := range []fr.Element{fr.NewElement(8), d.CardinalityInv, d.Generator, d.GeneratorInv, d.FrMultiplicativeGen, d.FrMultiplicativeGenInv} {
		data = append(data, value.Marshal()...)
	}
	_, found := gnarkfile.FindPart(data)
	require.True(t, found)
	require.Equal(t, format.GnarkWitness, kindOf(t, data))
}

func BenchmarkSearchForAPart(b *testing.B) {
	for name, head := range map[string][]byte{
		"noise": noise(64 << 10), "zeros": make([]byte, 64<<10), "bits": bytes.Repeat(append(make([]byte, 31), 1), 2<<10),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, found := gnarkfile.FindPart(head)
				require.False(b, found)
			}
		})
	}
}
