package output_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/support/output"
)

func write(path string) error {
	return output.Write(output.File{Path: path, Content: strings.NewReader("new")})
}

func requireContent(t *testing.T, want, path string) {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, want, string(content), path)
}

func TestFailedWriteChangesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("first", []byte("old"), 0o600))
	err := output.Write(
		output.File{Path: "first", Content: strings.NewReader("new")},
		output.File{Path: "second", Content: output.Func(func(io.Writer) (int64, error) { return 0, errors.New("disk full") })})
	require.EqualError(t, err, "write second: disk full")

	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	require.Len(t, entries, 1)
	requireContent(t, "old", "first")
}

func TestLinksAreWrittenThrough(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.MkdirAll("a/b", 0o700))
	require.NoError(t, os.WriteFile("a/existing", []byte("old"), 0o600))
	for link, target := range map[string]string{
		"direct": "a/existing", "chain": "a/b/inner", "a/b/inner": "../dangling", "folder": "a/b", "up": "folder/../beside", "loop": "loop",
	} {
		require.NoError(t, os.Symlink(target, link))
	}
	for link, file := range map[string]string{"direct": "a/existing", "chain": "a/dangling", "up": "a/beside"} {
		require.NoError(t, write(link))
		requireContent(t, "new", file)
		_, err := os.Readlink(link)
		require.NoError(t, err, "%s is no longer a link", link)
	}
	require.ErrorContains(t, write("loop"), "loop of symbolic links")
	require.ErrorContains(t, write("folder"), "is a directory")
	require.ErrorContains(t, write("absent/"), "no such file")
}

func TestDevicesPipesAndDescriptorsStayWhatTheyAre(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, write(os.DevNull))
	require.ErrorContains(t, write("/dev/full"), "no space left")

	require.NoError(t, syscall.Mkfifo("pipe", 0o600))
	written := make(chan error)
	go func() { written <- write("pipe") }()
	requireContent(t, "new", "pipe")
	require.NoError(t, <-written)

	log, err := os.Create("log")
	require.NoError(t, err)
	defer log.Close()
	_, err = log.WriteString("old, ")
	require.NoError(t, err)
	require.NoError(t, write(fmt.Sprint("/dev/fd/", log.Fd())))
	requireContent(t, "old, new", "log")
}

func TestPrivateFile(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, output.Write(output.File{Path: "secret", Content: strings.NewReader("new"), Private: true}))
	info, err := os.Stat("secret")
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode().Perm())
}
