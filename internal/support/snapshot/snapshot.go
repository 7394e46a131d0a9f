// Package snapshot makes private copies of keys, for programs that must outlive any change to the original. Reading a
// mapped file after it was cut short would raise SIGBUS.
package snapshot

import (
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/edsrzf/mmap-go"

	"github.com/gnitro/gnitro/internal/support/parallel"
)

// Copy lies outside Go's heap. So it does not raise the collector's goal, a lack of memory is an error, and Free
// returns the memory at once.
type Copy []byte

// blockBytes is one core's share at a time. Most of the time goes into page faults, which cores take side by side.
const blockBytes = 4 << 20

// Take copies the first size bytes, on all cores. It fails with io.EOF where there are fewer.
func Take(from io.ReaderAt, size int) (Copy, error) {
	if size == 0 {
		return nil, nil
	}
	data, err := mmap.MapRegion(nil, size, mmap.COPY, mmap.ANON, 0)
	if err != nil {
		return nil, fmt.Errorf("allocate %d bytes for a copy: %w", size, err)
	}
	var failure atomic.Pointer[error]
	parallel.Ranges(size, blockBytes, func(begin, end int) {
		if _, err := from.ReadAt(data[begin:end], int64(begin)); err != nil {
			failure.Store(&err)
		}
	})
	if failed := failure.Load(); failed != nil {
		return nil, errors.Join(*failed, data.Unmap())
	}
	return Copy(data), nil
}

// Free must be called once, after the last use.
func (c Copy) Free() error {
	if len(c) == 0 {
		return nil
	}
	return (*mmap.MMap)(&c).Unmap()
}
