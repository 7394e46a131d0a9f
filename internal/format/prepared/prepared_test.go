package prepared_test

import (
	"encoding/binary"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/logger"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/prepared"
	"github.com/gnitro/gnitro/internal/solver"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/r1cs"
	"github.com/gnitro/gnitro/setup"
	_ "github.com/gnitro/gnitro/stdhints"
)

// fixture was made once, from cli/testdata/v0.14.0/lookups, and must open for good. Never make it again.
func fixture(t testing.TB) []byte {
	logger.Disable()
	data, err := os.ReadFile("testdata/version1.gnitro")
	require.NoError(t, err)
	return data
}

// current is what this program prepares from the fixture's sources.
func current(t *testing.T) []byte {
	const from = "../../../cli/testdata/v0.14.0/lookups"
	onCPU, path := setup.WithBackend(cpu.New()), filepath.Join(t.TempDir(), "file")
	ccs, err := r1cs.Read(from + ".r1cs")
	require.NoError(t, err)
	pk, err := setup.ReadKey(t.Context(), from+".pk", onCPU)
	require.NoError(t, err)
	vk, err := format.Read(format.Path(from+".vk"), "key", (*format.File).VerifyingKey)
	require.NoError(t, err)
	require.NoError(t, setup.Prepare(t.Context(), path, ccs, pk, vk.VerifyingKey, onCPU))
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func rewrite(t testing.TB, change func(stamp *int, gnark *string, sections map[string][]byte)) []byte {
	data, err := prepared.Rewrite(fixture(t), change)
	require.NoError(t, err)
	return data
}

const good, wrong = `{"X": 3, "Y": 35}`, `{"X": 3, "Y": 36}`

func prove(t *testing.T, b backend.Backend, file []byte, inputs string) error {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, file, 0o600))
	p, err := prover.Open(path, prover.WithBackend(b))
	if err != nil {
		return err
	}
	defer p.Close()
	full, err := p.ParseWitness([]byte(inputs))
	if err != nil {
		return err
	}
	proof, err := p.Prove(t.Context(), full)
	if err != nil || p.VerifyingKey() == nil {
		return err
	}
	public, err := full.Public()
	require.NoError(t, err)
	return groth16.Verify(proof, p.VerifyingKey(), public)
}

func TestVersion1OpensWhole(t *testing.T) {
	file, err := prepared.Parse(fixture(t))
	require.NoError(t, err)
	require.NoError(t, file.Verify())
	ccs, err := file.Original()
	require.NoError(t, err)
	require.Equal(t, file.Circuit.Rows, ccs.GetNbConstraints())
	require.Contains(t, slices.Collect(maps.Values(file.Circuit.Hints)), solver.MaskHint)
	vk, err := file.VerifyingKey()
	require.NoError(t, err)
	require.NotNil(t, vk)
	testenv.EachBackend(t, func(t *testing.T, b backend.Backend) {
		require.NoError(t, prove(t, b, fixture(t), good))
		require.ErrorContains(t, prove(t, b, fixture(t), wrong), "is not satisfied")
	})
}

func TestStaleSolverIsCompiledAgain(t *testing.T) {
	for name, age := range map[string]func(*int, *string){
		"ours":    func(stamp *int, _ *string) { *stamp = solver.CacheVersion + 1 },
		"gnark's": func(_ *int, gnark *string) { *gnark = "v0.1.0" },
		"neither": func(stamp *int, gnark *string) { *stamp, *gnark = solver.CacheVersion, solver.LinkedGnark() },
	} {
		err := prove(t, cpu.New(), rewrite(t, func(stamp *int, gnark *string, sections map[string][]byte) {
			age(stamp, gnark)
			sections["solver.words"] = []byte("junk")
		}), good)
		if name == "neither" {
			require.ErrorContains(t, err, "the compiled solver is damaged")
		} else {
			require.NoError(t, err, name)
		}
	}
}

func TestEverySectionIsChecksummedAndTheCircuitIsReadOnDemand(t *testing.T) {
	whole := current(t)
	places, err := prepared.Places(whole)
	require.NoError(t, err)
	require.Greater(t, len(places), 20)
	for name, place := range places {
		damaged := slices.Clone(whole)
		damaged[place] ^= 1
		if name == "circuit" {
			require.NoError(t, prove(t, cpu.New(), damaged, good))
			require.ErrorContains(t, prove(t, cpu.New(), damaged, wrong), `section "circuit" is damaged`)
		} else {
			require.ErrorContains(t, prove(t, cpu.New(), damaged, good), `section "`+name+`" is damaged`)
		}
	}
}

func TestDamagedHeaders(t *testing.T) {
	whole := fixture(t)
	for length := 0; length < len(whole); length += 1 + length/8 {
		require.ErrorContains(t, prove(t, cpu.New(), whole[:length], good), "cut short", "%d bytes", length)
	}
	require.ErrorContains(t, prove(t, cpu.New(), whole[:len(whole)-1], good), "cut short")
	for place, message := range map[int]string{0: "nor as a file from 'prove prepare'", 8: "version 3", 12: "directory is damaged", 23: "cut short", 40: "directory is damaged"} {
		damaged := slices.Clone(whole)
		damaged[place] ^= 2
		require.ErrorContains(t, prove(t, cpu.New(), damaged, good), message)
	}
}

// Both fuzzers mend the checksums, which would otherwise refuse every change.
func FuzzDirectory(f *testing.F) {
	whole := fixture(f)
	end := 24 + int(binary.LittleEndian.Uint64(whole[16:]))
	f.Add(whole[24:end])
	f.Fuzz(func(t *testing.T, text []byte) {
		head := binary.LittleEndian.AppendUint32(slices.Clone(whole[:12]), crc32.Checksum(text, crc32.MakeTable(crc32.Castagnoli)))
		head = append(binary.LittleEndian.AppendUint64(head, uint64(len(text))), text...)
		_ = prove(t, cpu.New(), slices.Concat(head, make([]byte, -len(head)&63), whole[(end+63)&^63:]), good)
	})
}

func FuzzSections(f *testing.F) {
	for section := range uint8(28) {
		f.Add(section, uint16(section)*4, []byte{0xff, 0xff, 0xff, 0x7f}, false)
		f.Add(section, uint16(4), []byte{1}, true)
	}
	f.Fuzz(func(t *testing.T, section uint8, place uint16, patch []byte, cut bool) {
		_ = prove(t, cpu.New(), rewrite(t, func(_ *int, _ *string, sections map[string][]byte) {
			name := slices.Sorted(maps.Keys(sections))[int(section)%len(sections)]
			at := int(place) % (len(sections[name]) + 1)
			if copy(sections[name][at:], patch); cut {
				sections[name] = sections[name][:at]
			}
		}), good)
	})
}
