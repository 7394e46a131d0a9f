package guard

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/edsrzf/mmap-go"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/support/parallel"
)

func TestReadingATruncatedFileIsAnError(t *testing.T) {
	const size, workers = 1 << 20, 4
	file, err := os.Create(filepath.Join(t.TempDir(), "file"))
	require.NoError(t, err)
	defer file.Close()
	require.NoError(t, file.Truncate(size))
	data, err := mmap.Map(file, mmap.RDONLY, 0)
	require.NoError(t, err)
	defer func() { require.NoError(t, data.Unmap()) }()
	require.NoError(t, file.Truncate(0))

	// A goroutine takes no further range after its fault, so each of them meets one.
	found := make([]int, workers)
	require.ErrorIs(t, RecoverFaults(func() error {
		parallel.Among(workers, size, size/workers, func(worker, begin, end int) { found[worker] = bytes.IndexByte(data[begin:end], 1) })
		return nil
	}), ErrPanic)
}
