package prover

import (
	"context"
	"runtime"

	"github.com/gnitro/gnitro/internal/ops"
)

// buffers lends each proof the memory that its wires are solved into and uploaded from. A buffer is
// made only when all others are in use. Beyond one solve per core and one proof on the device, more
// would only take memory, so further callers wait.
type buffers[F comparable] struct {
	field  ops.Field[F]
	length int
	idle   chan []F
	made   chan struct{}
}

func newBuffers[F comparable](field ops.Field[F], length int) buffers[F] {
	limit := runtime.GOMAXPROCS(0) + 1
	return buffers[F]{field, length, make(chan []F, limit), make(chan struct{}, limit)}
}

func (b buffers[F]) borrow(ctx context.Context) ([]F, error) {
	select {
	case buffer := <-b.idle:
		return buffer, nil
	default:
	}
	select {
	case buffer := <-b.idle:
		return buffer, nil
	case b.made <- struct{}{}:
		buffer, err := b.field.NewUploadBuffer(b.length)
		if err != nil {
			<-b.made
		}
		return buffer, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (b buffers[F]) giveBack(buffer []F) { b.idle <- buffer }
