package output

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAbandonRemovesAHalfWrittenFile(t *testing.T) {
	folder := t.TempDir()
	count := func() int {
		entries, err := os.ReadDir(folder)
		require.NoError(t, err)
		return len(entries)
	}
	interrupted := errors.New("interrupted")
	require.ErrorIs(t, Write(File{Path: filepath.Join(folder, "key"), Content: Func(func(io.Writer) (int64, error) {
		require.Equal(t, 1, count())
		Abandon()
		defer drafts.Unlock() // The process would end here.
		require.Zero(t, count())
		return 0, interrupted
	})}), interrupted)
}
