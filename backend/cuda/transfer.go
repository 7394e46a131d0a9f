package cuda

import (
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

// Copies from and to the heap pass through staging buffers, since the bus is ten times faster from
// pinned memory.
const (
	// stagingBytes is small, because pinning takes 0.7 s per GiB.
	stagingBytes = 2 << 20
	// maxCopiers bounds the cores of one copy. It takes several cores' copying to fill the bus.
	maxCopiers = 8
	// constantsBytes holds the most that a kernel takes by constants, a field element for each bit of a size.
	constantsBytes = 8 << 10
)

// staged calls step on each piece of data, with a staging buffer of the piece's size.
func (q *queue) staged(p driver.Pointer, data []byte, step func(driver.Pointer, driver.HostMemory, []byte) error) {
	for piece := range slices.Chunk(data, stagingBytes) {
		if q.err == nil && q.staging == nil {
			q.staging, q.err = q.session.allocateHost(stagingBytes)
		}
		if q.err != nil {
			return
		}
		q.err = step(p, q.staging[:len(piece)], piece)
		p = p.Add(len(piece))
	}
}

func (q *queue) upload(to driver.Pointer, data []byte) {
	q.staged(to, data, func(to driver.Pointer, staging driver.HostMemory, piece []byte) error {
		copy(staging, piece)
		if err := q.stream.Upload(to, staging); err != nil {
			return err
		}
		return q.synchronize()
	})
}

func (q *queue) download(from driver.Pointer, data []byte) {
	q.staged(from, data, func(from driver.Pointer, staging driver.HostMemory, piece []byte) error {
		if err := q.stream.Download(staging, from); err != nil {
			return err
		}
		if err := q.synchronize(); err != nil {
			return err
		}
		copy(piece, staging)
		return nil
	})
}

// copyInParallel splits a large upload or download among several queues, once q's own work is done.
func (q *queue) copyInParallel(direction func(*queue, driver.Pointer, []byte), p driver.Pointer, data []byte) {
	copiers := min(len(data)/stagingBytes, maxCopiers, runtime.GOMAXPROCS(0))
	if copiers < 2 || q.err != nil {
		direction(q, p, data)
		return
	}
	if q.err = q.synchronize(); q.err != nil {
		return
	}
	var group errgroup.Group
	share := ceilDiv(len(data), copiers)
	for begin := 0; begin < len(data); begin += share {
		group.Go(func() error {
			return q.session.run(ops.Normal, func(q *queue) {
				direction(q, p.Add(begin), data[begin:min(begin+share, len(data))])
			})
		})
	}
	q.err = group.Wait()
}

// store copies values to new device memory. No values give null.
func store[T comparable](q *queue, values []T) driver.Pointer {
	p := q.allocate(len(curve.Bytes(values)))
	q.copyInParallel((*queue).upload, p, curve.Bytes(values))
	return p
}

// constants copies a few values to memory that holds them until the queue's next constants. The
// values may be secret, and are wiped.
func constants[T comparable](q *queue, values []T) driver.Pointer {
	defer clear(values)
	if q.constants == 0 {
		q.constants = q.allocateConstants(constantsBytes)
	}
	q.upload(q.constants, curve.Bytes(values))
	return q.constants
}
