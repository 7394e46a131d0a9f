package generator_test

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/generator"
	"github.com/gnitro/gnitro/internal/generator/field"
	"github.com/gnitro/gnitro/internal/testing/testenv"
)

// modules returns the folder of the npm packages, or skips the test.
func modules(t testing.TB) string {
	_, folder := testenv.CircomTools(t)
	return filepath.Join(folder, "node_modules")
}

func largeCircuits() bool { return os.Getenv("GNITRO_TEST_LARGE_CIRCUITS") != "" }

// node runs a script in a folder, and returns its standard output. The error has all of its output.
func node(t testing.TB, folder string, arguments ...string) (string, error) {
	command := exec.CommandContext(t.Context(), "node", arguments...)
	command.Dir = folder
	output, err := command.Output()
	if failure := (*exec.ExitError)(nil); errors.As(err, &failure) {
		err = fmt.Errorf("%w: %s%s", err, output, failure.Stderr)
	}
	return string(output), err
}

// circom is one build of the compiler.
type circom struct {
	folder  string
	version string // Such as 2.1.6. All numbers have one digit, so strings compare as versions do.
}

var knownVersions sync.Map // By folder.

func circomIn(t testing.TB, folder string) circom {
	version, known := knownVersions.Load(folder)
	if !known {
		output, err := node(t, folder, "cli.js", "--version")
		require.NoError(t, err)
		version = regexp.MustCompile(`compiler (\S+)`).FindStringSubmatch(output)[1]
		knownVersions.Store(folder, version)
	}
	return circom{folder, version.(string)}
}

func latestCircom(t testing.TB) circom { return circomIn(t, filepath.Join(modules(t), "circom2")) }

// allCircoms returns the builds in package.json, or the npm packages whose folders match $GNITRO_TEST_CIRCOM.
func allCircoms(t testing.TB) (all []circom) {
	folders, err := filepath.Glob(cmp.Or(os.Getenv("GNITRO_TEST_CIRCOM"), filepath.Join(modules(t), "circom2*")))
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	for _, folder := range folders {
		all = append(all, circomIn(t, folder))
	}
	return all
}

// target is how a circuit is built.
type target struct {
	circom
	field *field.Field // It is BN254 where circom has no other.
	level int          // Of simplification, as in --O1.
}

func (c circom) target(f *field.Field, level int) target {
	if c.version < "2.0.6" {
		f = field.BN254
	}
	return target{c, f, level}
}

func (to target) String() string {
	return fmt.Sprintf("%s,%s,O%d", to.version, to.field.Curve.ID, to.level)
}

// build returns the .wasm of a circuit.
func (to target) build(t testing.TB, source string) []byte {
	t.Helper()
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "circuit.circom"), []byte(source), 0o600))
	arguments := []string{filepath.Join(to.folder, "cli.js"), "circuit.circom", "--wasm"}
	if to.level < 2 || to.version >= "2.1.0" { // Before, --O2 was the default and took a value.
		arguments = append(arguments, fmt.Sprint("--O", to.level))
	}
	if to.field == field.BLS12381 {
		arguments = append(arguments, "--prime", "bls12381")
	}
	if strings.Contains(source, "include") {
		// circom2 finds included files only below the working directory, and follows no links.
		for _, library := range []string{"circomlib/circuits", "@zk-email"} {
			require.NoError(t, os.CopyFS(filepath.Join(folder, library), os.DirFS(filepath.Join(modules(t), library))))
		}
		arguments = append(arguments, "-l", ".")
	}
	_, err := node(t, folder, arguments...)
	require.NoError(t, err)
	return read(t, filepath.Join(folder, "circuit_js", "circuit.wasm"))
}

// snarkjs returns the .wtns file, or an error with what snarkjs printed. It also returns the log.
func snarkjs(t testing.TB, wasm, input []byte) (wtns []byte, log string, err error) {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "circuit.wasm"), wasm, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "input.json"), input, 0o600))
	if log, err = node(t, folder, filepath.Join(modules(t), ".bin", "snarkjs"), "wtns", "calculate"); err != nil {
		return nil, log, err
	}
	return read(t, filepath.Join(folder, "witness.wtns")), log, nil
}

// subject is one .wasm, for each method.
type subject struct {
	// compiled has been through Compiled and Load. uncompiled is interpreted.
	compiled, uncompiled *generator.Generator
}

// compile fails the test if the .wasm cannot be compiled.
func compile(t testing.TB, wasm []byte) subject {
	t.Helper()
	g := open(t, wasm)
	require.NoError(t, g.Compile(t.Context()))
	require.True(t, g.Method().Compiled, g.Method().Reason)
	g, err := generator.Load(wasm, g.Compiled())
	require.NoError(t, err)
	return subject{g, open(t, wasm)}
}

// agree requires that the compiled program and the interpreter give wazero's wires or its error, and returns those.
// Another method may stand in for them only to fail.
func (s subject) agree(t testing.TB, input []byte) ([]field.Element, error) {
	t.Helper()
	want, method, wantErr := calculate(t.Context(), s.uncompiled, input, generator.Options{Log: io.Discard})
	if wantErr != nil {
		require.ErrorIs(t, wantErr, generator.ErrFailed)
	}
	require.Equal(t, "wazero", method.String())
	for _, c := range []struct {
		generator *generator.Generator
		workers   int
		method    string
	}{{s.compiled, 1, "compiled"}, {s.compiled, 3, "compiled"}, {s.uncompiled, 0, "interpreted"}} {
		got, method, err := calculate(t.Context(), c.generator, input, generator.Options{Workers: c.workers})
		require.Equal(t, wantErr, err, "%s on %.1000s", c.method, input)
		if err == nil {
			require.Equal(t, c.method, method.String(), "%s, on %.1000s", method.Reason, input)
		}
		requireSameWires(t, want, got, fmt.Sprintf("%s on %.1000s", c.method, input))
	}
	return want, wantErr
}

// witness is agree for an input that must not fail.
func (s subject) witness(t testing.TB, input []byte) []field.Element {
	t.Helper()
	wires, err := s.agree(t, input)
	require.NoError(t, err, "%.1000s", input)
	return wires
}
