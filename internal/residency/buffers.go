package residency

import (
	"context"
	"sync"

	"github.com/gnitro/gnitro/internal/support/parallel"
)

// buffers lends the memory that secrets are written to and uploaded from. A buffer is made only when
// all others are in use, and callers beyond the limit wait.
type buffers[F comparable] struct {
	allocate   func() ([]F, error)
	background *sync.WaitGroup
	idle       chan []F
	made       chan struct{}
}

func newBuffers[F comparable](limit int, background *sync.WaitGroup, allocate func() ([]F, error)) buffers[F] {
	return buffers[F]{allocate, background, make(chan []F, limit), make(chan struct{}, limit)}
}

func (b buffers[F]) borrow(ctx context.Context) ([]F, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	select {
	case buffer := <-b.idle:
		return buffer, nil
	default:
	}
	select {
	case buffer := <-b.idle:
		return buffer, nil
	case b.made <- struct{}{}:
		return b.add(ctx)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// add leaves the buffer to a later caller if ctx is cancelled first, since pinning is slow.
func (b buffers[F]) add(ctx context.Context) ([]F, error) {
	made, failed := make(chan []F), make(chan error, 1)
	b.background.Go(func() {
		buffer, err := b.allocate()
		if err != nil {
			<-b.made
			failed <- err
			return
		}
		select {
		case made <- buffer:
		case <-ctx.Done():
			b.idle <- buffer
		}
	})
	select {
	case buffer := <-made:
		return buffer, nil
	case err := <-failed:
		return nil, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (b buffers[F]) lent() int { return len(b.made) - len(b.idle) }

// giveBack wipes the buffer.
func (b buffers[F]) giveBack(buffer []F) {
	parallel.Clear(buffer)
	b.idle <- buffer
}
