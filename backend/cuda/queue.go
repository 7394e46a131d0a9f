package cuda

import (
	"context"
	"fmt"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/curve"
)

// queue is a stream that one goroutine uses at a time. After a failure it skips all further work, and
// session.run reports the first error.
type queue struct {
	session   *session
	stream    driver.Stream
	event     driver.Event      // What a wait sleeps on. The first that sleeps creates it.
	staging   driver.HostMemory // What copies pass through. The first one allocates it.
	constants driver.Pointer    // Where the function of that name writes. Its first call allocates it.
	allocated *[]driver.Pointer // Collects the allocations within session.construct, and is otherwise nil.
	err       error
}

func (q *queue) fill(p driver.Pointer, value byte, bytes int) {
	if q.err == nil && bytes > 0 {
		q.err = q.stream.Fill(p, value, bytes)
	}
}

// wait returns once the queued work is done, and fails the queue if ctx is done.
func (q *queue) wait(ctx context.Context) {
	if q.err == nil {
		q.err = q.synchronize()
	}
	if q.err == nil {
		q.err = ctx.Err()
	}
}

func (q *queue) kernel(name kernelName) (k driver.Kernel) {
	if q.err == nil {
		k, q.err = q.session.module.kernel(name)
	}
	return k
}

// launch queues at least the given number of threads. The type A has the layout of the kernel's argument.
func launch[A comparable](q *queue, name kernelName, threads int, arguments A) {
	if k := q.kernel(name); q.err == nil {
		launchBlocks(q, name, ceilDiv(threads, int(k.Threads)), arguments)
	}
}

func launchBlocks[A comparable](q *queue, name kernelName, blocks int, arguments A) {
	if k := q.kernel(name); q.err == nil && blocks > 0 {
		if err := q.stream.Launch(k, blocks, curve.Bytes([]A{arguments})); err != nil {
			q.err = fmt.Errorf("kernel %s%s: %w", name.prefix, name.rest, err)
		}
	}
}

// resident is the number of a kernel's threads that the card holds at once.
func (q *queue) resident(name kernelName) int {
	k := q.kernel(name)
	return int(k.Threads * k.Blocks * q.session.card.properties.Multiprocessors)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
