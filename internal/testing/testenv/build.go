package testenv

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

var compilerFlags = []string{
	"-std=c++17", "-O2", "-fPIC", "-fvisibility=hidden", "-fno-strict-aliasing", "-fcf-protection=none",
	"-Wall", "-Werror", "-Wno-unknown-pragmas", "-Wno-maybe-uninitialized",
}

// buildEmulator compiles under build/, once per state of the sources, however many test binaries ask.
func buildEmulator(t testing.TB, root string) string {
	t.Helper()
	kernels, digest := filepath.Join(root, "kernels"), sha256.New()
	var units []string
	require.NoError(t, filepath.WalkDir(kernels, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !slices.Contains([]string{".cu", ".cuh", ".cpp", ".hpp"}, filepath.Ext(path)) {
			return err
		}
		if slices.Contains([]string{".cu", ".cpp"}, filepath.Ext(path)) {
			units = append(units, path)
		}
		source, err := os.ReadFile(path)
		digest.Write(source)
		return err
	}))
	_, _ = fmt.Fprint(digest, compilerFlags)

	folder := filepath.Join(root, "build", "emulator", fmt.Sprintf("%.8x", digest.Sum(nil)))
	require.NoError(t, os.MkdirAll(folder, 0o755))
	lock, err := os.Open(folder)
	require.NoError(t, err)
	defer lock.Close()
	require.NoError(t, unix.Flock(int(lock.Fd()), unix.LOCK_EX))

	library := filepath.Join(folder, "libcuda.so.1")
	if _, err := os.Stat(library); err == nil {
		return library
	}
	var compilers errgroup.Group
	compilers.SetLimit(runtime.NumCPU())
	link, objects := []string{"-shared", "-Wl,-soname,libcuda.so.1", "-o", library + ".part"}, t.TempDir()
	for _, unit := range units {
		object := filepath.Join(objects, filepath.Base(unit)+".o")
		link = append(link, object)
		compilers.Go(func() error { return compile("-I", kernels, "-x", "c++", "-c", unit, "-o", object) })
	}
	require.NoError(t, compilers.Wait())
	require.NoError(t, compile(link...))
	require.NoError(t, os.Rename(library+".part", library))
	return library
}

func compile(arguments ...string) error {
	if output, err := exec.Command("g++", slices.Concat(compilerFlags, arguments)...).CombinedOutput(); err != nil {
		return fmt.Errorf("build the emulated driver with g++: %w\n%s", err, output)
	}
	return nil
}
