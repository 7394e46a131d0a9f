package jobs

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

const (
	// maxWindow is the most chunks in flight. With many more, NATS would cut the connection as a slow consumer's.
	maxWindow = 16
	// The window doubles after a transfer faster than fastTransfer, and halves after one slower than
	// slowTransfer. So the pings and small requests that share the connection wait about a second at most.
	fastTransfer, slowTransfer = 400 * time.Millisecond, 1200 * time.Millisecond
	// minSampleBytes is the least transfer whose time depends on the link's rate more than on its latency.
	minSampleBytes = ChunkBytes / 4
)

// window limits the bytes of witnesses that are in flight to what the link to NATS carries in about a second.
type window struct {
	// A byte takes maxWindow/chunks units of capacity, so the capacity itself never changes.
	capacity *semaphore.Weighted
	chunks   atomic.Int64
}

func newWindow() *window {
	w := &window{capacity: semaphore.NewWeighted(maxWindow * ChunkBytes)}
	w.chunks.Store(1)
	return w
}

// start waits for room for so many bytes, up to a chunk, and then runs their transfer in the group.
func (w *window) start(ctx context.Context, group *errgroup.Group, bytes int, transfer func() error) error {
	chunks := w.chunks.Load()
	units := int64(bytes) * maxWindow / chunks
	if err := w.capacity.Acquire(ctx, units); err != nil {
		return err
	}
	group.Go(func() error {
		defer w.capacity.Release(units)
		start := time.Now()
		err := transfer()
		switch took := time.Since(start); {
		case err != nil || bytes < minSampleBytes:
		case took < fastTransfer:
			w.chunks.CompareAndSwap(chunks, min(2*chunks, maxWindow))
		case took > slowTransfer:
			w.chunks.CompareAndSwap(chunks, max(chunks/2, 1))
		}
		return err
	})
	return nil
}
