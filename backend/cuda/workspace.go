package cuda

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

// workspace is the scratch that a session's chunked operations share. While the card computes in one
// slot, the next chunk is uploaded to another.
type workspace struct {
	slotBytes int
	slots     chan driver.Pointer
}

func (s *session) reserve(slotBytes int) error {
	s.isEvictable = true
	if slotBytes == 0 {
		return nil
	}
	s.workspace = workspace{slotBytes, make(chan driver.Pointer, ops.Slots)}
	return s.run(ops.Normal, func(q *queue) {
		for range ops.Slots {
			s.workspace.slots <- q.allocate(slotBytes)
		}
	})
}

// slot is one of the workspace's while a chunk is using it. The memory from next up to end is unused.
type slot struct {
	*queue
	next, end driver.Pointer
}

// suballocate returns memory of the slot, or null for no bytes.
func (s *slot) suballocate(bytes int) driver.Pointer {
	const alignment = 256 // That of the driver's own allocations.
	p := s.next
	if s.next = p.Add(ceilDiv(bytes, alignment) * alignment); p.Add(bytes) > s.end && s.err == nil {
		s.err = errors.New("a chunk overflows its workspace")
	}
	if bytes == 0 {
		return 0
	}
	return p
}

// storeInSlot copies values to memory of the slot.
func storeInSlot[T comparable](s *slot, values []T) driver.Pointer {
	p := s.suballocate(len(curve.Bytes(values)))
	s.copyInParallel((*queue).upload, p, curve.Bytes(values))
	return p
}

// eachChunk runs work in a slot for each of count chunks, and stops at a failure.
func (s *session) eachChunk(ctx context.Context, priority ops.Priority, count int, work func(i int, in *slot)) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(ops.Slots)
	for i := range count {
		group.Go(func() error {
			start := <-s.workspace.slots
			defer func() { s.workspace.slots <- start }()
			if err := ctx.Err(); err != nil {
				return err
			}
			return s.run(priority, func(q *queue) { work(i, &slot{q, start, start.Add(s.workspace.slotBytes)}) })
		})
	}
	return group.Wait()
}

func (w workspace) tooSmall(what string) error {
	return fmt.Errorf("a workspace of %d bytes cannot hold %s", w.slotBytes, what)
}
