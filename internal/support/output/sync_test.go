package output

import (
	"io"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// fakeDisk counts bytes and syncs. Like Linux, it reports its failure to one sync only.
type fakeDisk struct {
	written, synced, syncs atomic.Int64
	failure                error
}

func (d *fakeDisk) Write(data []byte) (int, error) {
	d.written.Add(int64(len(data)))
	return len(data), nil
}

func (d *fakeDisk) Sync() error {
	d.synced.Store(d.written.Load())
	if d.syncs.Add(1) == 1 {
		return d.failure
	}
	return nil
}

func writeZeros(t *testing.T, disk *fakeDisk, size int) error {
	return writeSynced(disk, func(w io.Writer) error {
		n, err := w.Write(make([]byte, size))
		require.Equal(t, size, n)
		return err
	})
}

func TestOnlyLargeFilesAreSyncedAsTheyGrow(t *testing.T) {
	for size, syncs := range map[int]int{0: 1, syncBytes - 1: 1, syncBytes: 2, 2*syncBytes - 1: 2} {
		disk := new(fakeDisk)
		require.NoError(t, writeZeros(t, disk, size))
		require.EqualValues(t, syncs, disk.syncs.Load(), size)
		require.EqualValues(t, size, disk.synced.Load())
	}
}

func TestAnySyncThatFailsFailsTheWrite(t *testing.T) {
	for _, size := range []int{1, 3 * syncBytes} {
		require.ErrorIs(t, writeZeros(t, &fakeDisk{failure: syscall.EIO}, size), syscall.EIO)
	}
}
