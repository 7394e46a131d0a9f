// These tests build programs in other languages against the C library in $GNITRO_TEST_LIB, and run them.
package lib_test

import (
	"bytes"
	"debug/elf"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/circom"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
)

// host builds and runs programs in a folder that has the files of lib/test.
type host struct {
	*testing.T
	root, library, folder string
	environment           []string
}

func newHost(t *testing.T, backend string) host {
	h := host{T: t, root: testenv.Root(t), library: os.Getenv("GNITRO_TEST_LIB"), folder: t.TempDir()}
	if h.library == "" {
		t.Skip("needs the C library: run make test-lib")
	}
	t.Parallel()
	search := h.library + ":" + os.Getenv("LD_LIBRARY_PATH")
	if backend == "cuda" && !testenv.OnCard() {
		search = testenv.Emulate(t).Folder + ":" + search
	}
	h.environment = []string{"GNITRO_BACKEND=" + backend, "LD_LIBRARY_PATH=" + strings.TrimSuffix(search, ":")}
	files, other := testcircom.New(t, ecc.BN254, testcircuits.Cubic), testcircom.New(t, ecc.BN254, testcircuits.Cubic)
	files.Save(t, h.folder)
	h.write("other.zkey", other.Zkey)
	h.write("vk.json", h.exportKey(files.Zkey))
	h.write("other_vk.json", h.exportKey(other.Zkey))
	h.write("longer.wtns", circomfile.EncodeWitness(curve.BN254.Fr, slices.Repeat([]fr.Element{fr.One()}, 20)))
	return h
}

func eachBackend(t *testing.T, test func(h host, backend string)) {
	t.Parallel()
	for _, backend := range []string{"cpu", "cuda"} {
		t.Run(backend, func(t *testing.T) { test(newHost(t, backend), backend) })
	}
}

func (h host) exportKey(zkey []byte) []byte {
	vk, err := circom.ExportVerifyingKey(zkey)
	require.NoError(h, err)
	return vk
}

func (h host) write(name string, data []byte) {
	require.NoError(h, os.WriteFile(filepath.Join(h.folder, name), data, 0o600))
}

func (h host) read(path ...string) []byte {
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(h, err)
	return data
}

// run returns the standard output of a program that succeeds.
func (h host) run(program string, args ...string) string {
	h.Helper()
	var stderr bytes.Buffer
	command := exec.CommandContext(h.Context(), program, args...)
	command.Dir, command.Env, command.Stderr = h.folder, append(os.Environ(), h.environment...), &stderr
	stdout, err := command.Output()
	require.NoError(h, err, "%s %v:\n%s%s", program, args, stdout, &stderr)
	return string(stdout)
}

// compile returns the path of the program.
func (h host) compile(source string, link ...string) string {
	h.Helper()
	program := filepath.Join(h.TempDir(), "program")
	h.run("cc", slices.Concat([]string{
		"-Wall", "-Wextra", "-Werror", "-pthread", "-I", h.library, "-L", h.library, filepath.Join(h.root, source), "-o", program,
	}, link)...)
	return program
}

func TestContract(t *testing.T) {
	eachBackend(t, func(h host, backend string) {
		require.Empty(h, h.run(h.compile("lib/test/contract.c", "-lgnitro"), backend), "the library prints")
	})
}

func TestThreads(t *testing.T) {
	eachBackend(t, func(h host, _ string) { h.run(h.compile("lib/test/threads.c", "-lgnitro")) })
}

func TestForksAndSignals(t *testing.T) {
	eachBackend(t, func(h host, _ string) { h.run(h.compile("lib/test/host.c", "-lgnitro")) })
}

func TestNothingLeaks(t *testing.T) {
	eachBackend(t, func(h host, backend string) {
		calls := "10000"
		if backend == "cuda" && !testenv.OnCard() {
			calls = "50" // The emulator is slow, and its count of objects shows a single leak.
		}
		h.Log(h.run(h.compile("lib/test/leaks.c", "-lgnitro", "-ldl"), calls))
	})
}

func TestDlopen(t *testing.T) {
	h := newHost(t, "cpu")
	h.run(h.compile("lib/test/dlopen.c", "-ldl"), "librapidsnark.so")
}

func TestRapidsnarksStaticLinkLine(t *testing.T) {
	h := newHost(t, "cuda")
	line := strings.Fields("-Wl,--gc-sections,-Bstatic -lrapidsnark -lrapidsnark-fr-fq -lfr -lfq -lgmp -Wl,-Bdynamic -ldl -L")
	h.run(h.compile("lib/test/host.c", append(line, filepath.Join(h.library, "empty"))...))
}

// The program is linked to a library that has rapidsnark's soname and no code, and then finds a copy of ours alone.
func TestSwappingTheFile(t *testing.T) {
	h := newHost(t, "cpu")
	var definitions strings.Builder
	for _, name := range h.declared() {
		definitions.WriteString("void " + name + "(void) {}\n")
	}
	h.write("standin.c", []byte(definitions.String()))
	h.run("cc", "-shared", "-fPIC", "-Wl,-soname,librapidsnark.so", "standin.c", "-o", "librapidsnark.so")
	program := h.compile("lib/bench/bench.c", "./librapidsnark.so")
	h.write("librapidsnark.so", h.read(h.library, "librapidsnark.so"))
	h.environment = append(h.environment, "LD_LIBRARY_PATH="+h.folder)
	require.Equal(t, 3, strings.Count(h.run(program, "circuit.zkey", "witness.wtns", "vk.json", "2"), "median"))
}

// declared returns the functions of the three headers.
func (h host) declared() (names []string) {
	for _, header := range []string{"gnitro.h", "prover.h", "verifier.h"} {
		for _, match := range regexp.MustCompile(`(?m)^(?:int|void) (\w+)\(`).FindAllSubmatch(h.read(h.library, header), -1) {
			names = append(names, string(match[1]))
		}
	}
	return names
}

func TestOnlyTheHeadersFunctionsAreExported(t *testing.T) {
	h := newHost(t, "cpu")
	library, err := elf.Open(filepath.Join(h.library, "libgnitro.so"))
	require.NoError(t, err)
	defer func() { require.NoError(t, library.Close()) }()
	symbols, err := library.DynamicSymbols()
	require.NoError(t, err)
	var exported []string
	for _, s := range symbols {
		if s.Section != elf.SHN_UNDEF && elf.ST_BIND(s.Info) != elf.STB_LOCAL {
			exported = append(exported, s.Name)
		}
	}
	require.ElementsMatch(t, h.declared(), exported)
	h.run("g++", "-fsyntax-only", "-Wall", "-Werror", "-include", "gnitro.h", "-include", "prover.h", "-include", "verifier.h",
		"-I", h.library, "-x", "c++", os.DevNull)
}

func TestCExample(t *testing.T) {
	h := newHost(t, "cuda")
	h.folder = filepath.Join(h.root, "examples", "circom")
	calldata, public, _ := strings.Cut(h.run(h.compile("examples/c/prove.c", "-lgnitro")), "\n")
	require.JSONEq(t, `["35"]`, public)
	vk, err := format.Read(format.Bytes(h.read(h.folder, "circuit.zkey")), "key", (*format.File).VerifyingKey)
	require.NoError(t, err)
	proof, err := format.Read(format.Bytes([]byte(calldata)), "proof", func(f *format.File) (format.Proof, error) { return f.Proof(&vk) })
	require.NoError(t, err)
	require.NoError(t, groth16.Verify(proof.Proof.Proof, vk.VerifyingKey, proof.Public))
}

func (h host) need(program string) {
	if _, err := exec.LookPath(program); err != nil && testenv.OnCard() {
		h.Skip("needs " + program)
	}
}

func TestPythonExample(t *testing.T) {
	h := newHost(t, "cuda")
	h.need("python3")
	h.folder = filepath.Join(h.root, "examples", "circom")
	var printed struct{ Proof, Public json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(h.run("python3", "../python/prove.py", filepath.Join(h.library, "libgnitro.so"))), &printed))
	require.NoError(t, circom.Verify(h.exportKey(h.read(h.folder, "circuit.zkey")), printed.Public, printed.Proof))
}

func TestGoRapidsnark(t *testing.T) {
	eachBackend(t, func(h host, backend string) {
		h.need("go")
		link := "-L" + h.library
		if backend == "cpu" { // This run takes the static library, from a folder that has no other.
			require.NoError(h, os.Symlink(filepath.Join(h.library, "librapidsnark.a"), filepath.Join(h.folder, "librapidsnark.a")))
			link = "-L" + h.folder
		}
		h.environment = append(h.environment, "GOWORK=off", "CGO_ENABLED=1", "CGO_CFLAGS=-I"+h.library, "CGO_LDFLAGS="+link+" -L"+h.library+"/empty")
		program := filepath.Join(h.folder, "program")
		h.run("go", "-C", filepath.Join(h.root, "test", "rapidsnark"), "build", "-tags", "dynamic", "-o", program)
		h.run(program)
		require.NoError(h, circom.Verify(h.read(h.folder, "vk.json"), h.read(h.folder, "public.json"), h.read(h.folder, "proof.json")))
	})
}
