package cuda

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/ops/msmplan"
)

// allocation is a session's record of device memory.
type allocation struct {
	bytes int
	// counted is what it counts against the card's limit: its footprint, or 0 for constants.
	counted int
}

// allocate returns uninitialised memory, or null for no bytes.
func (q *queue) allocate(bytes int) driver.Pointer {
	p := q.allocateOrEvict(allocation{bytes, msmplan.Footprint(bytes)})
	if q.allocated != nil {
		*q.allocated = append(*q.allocated, p)
	}
	return p
}

// allocateConstants is for the few kilobytes that operations make on first use. A failed construct does not
// free them, and they are exempt from the limit, so that one key's load cannot fail another's proof.
func (q *queue) allocateConstants(bytes int) driver.Pointer {
	return q.allocateOrEvict(allocation{bytes: bytes})
}

// allocateOrEvict evicts keys until there is space, unless the session is itself that of a key.
func (q *queue) allocateOrEvict(a allocation) driver.Pointer {
	if q.err != nil || a.bytes == 0 {
		return 0
	}
	s := q.session
	p, err := s.card.allocate(a)
	for evict := s.card.evictor.Load(); evict != nil && !s.isEvictable && errors.Is(err, backend.ErrNoMemory); {
		freed, failure := (*evict)(a.bytes)
		if err = cmp.Or(failure, err); failure != nil || !freed {
			break
		}
		p, err = s.card.allocate(a)
	}
	if err != nil {
		q.err = fmt.Errorf("allocate %d MiB on %s: %w", mebibytes(a.bytes), s.card.Device(), err)
		return 0
	}
	s.track(p, a)
	return p
}

func (c *card) allocate(a allocation) (p driver.Pointer, err error) {
	if total, limit := c.allocatedBytes.Add(int64(a.counted)), c.limit.Load(); a.counted > 0 && total > limit {
		err = fmt.Errorf("%w within the limit of %d MiB", backend.ErrNoMemory, limit>>20)
	} else {
		p, err = driver.Allocate(a.bytes)
	}
	if err != nil {
		c.allocatedBytes.Add(int64(-a.counted))
	}
	return p, err
}

// free wipes and releases allocations, whatever has failed before. One that it fails to wipe stays
// the session's, for close to try again.
func (q *queue) free(pointers ...driver.Pointer) {
	s := q.session
	for _, p := range pointers {
		// Once it is freed, another goroutine may be given the same address.
		s.mutex.Lock()
		a, owned := s.allocations[p]
		delete(s.allocations, p)
		s.mutex.Unlock()
		if !owned {
			continue
		}
		err := q.wipeAndFree(p, a.bytes)
		if q.err = cmp.Or(q.err, err); err != nil {
			s.track(p, a)
		} else {
			s.card.allocatedBytes.Add(int64(-a.counted))
		}
	}
}

// wipeAndFree waits for the stream even where the wiping cannot be queued, so that earlier work has ended.
func (q *queue) wipeAndFree(p driver.Pointer, bytes int) error {
	fillErr := q.stream.Fill(p, 0, bytes)
	waitErr := q.stream.Wait()
	if err := cmp.Or(fillErr, waitErr); err != nil {
		return err
	}
	return p.Free()
}

func (s *session) track(p driver.Pointer, a allocation) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.allocations[p] = a
}

// freeMemory is what nobody has allocated, as far as the limit allows.
func (c *card) freeMemory() (int, error) {
	bytes, err := c.freeBeyond(0)
	return max(bytes, 0), err
}

const (
	// headroomPerMultiprocessor is left to the driver for kernels' code and stacks, which it allocates on
	// first launch. BW6-761's take 2.5 MiB a multiprocessor beyond the default.
	headroomPerMultiprocessor = 3 << 20
	// headroomDivisor caps the headroom at an eighth of what is free, so that a nearly full card is still usable.
	headroomDivisor = 8
)

// UsableMemory is freeMemory less the driver's headroom. It is negative where the limit has been
// lowered beneath what is held.
func (c *card) UsableMemory() (int, error) {
	return c.freeBeyond(int(c.properties.Multiprocessors) * headroomPerMultiprocessor)
}

func (c *card) freeBeyond(headroom int) (bytes int, err error) {
	err = c.context.Do(func() (err error) {
		bytes, err = driver.FreeMemory()
		return err
	})
	return min(bytes-min(bytes/headroomDivisor, headroom), int(c.limit.Load()-c.allocatedBytes.Load())), err
}

func mebibytes(bytes int) int { return ceilDiv(bytes, 1<<20) }
