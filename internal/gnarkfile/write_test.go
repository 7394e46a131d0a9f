package gnarkfile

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
	require.ErrorIs(t, Write(Output{filepath.Join(folder, "key"), WriterFunc(func(io.Writer) (int64, error) {
		require.Equal(t, 1, count())
		Abandon()
		defer unfinished.Unlock() // The process would end here.
		require.Zero(t, count())
		return 0, interrupted
	})}), interrupted)
}
