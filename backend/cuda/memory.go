package cuda

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/msmplan"
)

// allocation is a session's record of device memory. charge is what it counts against the card's limit.
type allocation struct{ bytes, charge int }

// allocate returns uninitialised memory, or null for no bytes.
func (q *queue) allocate(bytes int) driver.Pointer {
	p := q.obtain(allocation{bytes, msmplan.Footprint(bytes)})
	if q.made != nil {
		*q.made = append(*q.made, p)
	}
	return p
}

// allocateConstants is for the few kilobytes that operations make on first use. They outlive a failed
// construct, and are exempt from the limit, so that one key's load cannot fail another's proof.
func (q *queue) allocateConstants(bytes int) driver.Pointer {
	return q.obtain(allocation{bytes: bytes})
}

func (q *queue) obtain(a allocation) driver.Pointer {
	if q.err != nil || a.bytes == 0 {
		return 0
	}
	s := q.session
	p, err := s.card.allocate(a)
	for !s.isTenant && errors.Is(err, backend.ErrNoMemory) {
		freed, failure := s.card.room.Vacate(a.bytes)
		if err = cmp.Or(failure, err); failure != nil || !freed {
			break
		}
		p, err = s.card.allocate(a)
	}
	if err != nil {
		q.err = fmt.Errorf("allocate %d MiB on %s: %w", mebibytes(a.bytes), s.card.Device(), err)
		return 0
	}
	s.own(p, a)
	return p
}

func (c *card) allocate(a allocation) (p driver.Pointer, err error) {
	if charged, limit := c.charged.Add(int64(a.charge)), c.limit.Load(); a.charge > 0 && charged > limit {
		err = fmt.Errorf("%w within the limit of %d MiB", backend.ErrNoMemory, limit>>20)
	} else {
		p, err = driver.Allocate(a.bytes)
	}
	if err != nil {
		c.charged.Add(int64(-a.charge))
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
		err := cmp.Or(q.stream.Fill(p, 0, a.bytes), q.stream.Wait())
		if err == nil {
			err = p.Free()
		}
		if q.err = cmp.Or(q.err, err); err != nil {
			s.own(p, a)
		} else {
			s.card.charged.Add(int64(-a.charge))
		}
	}
}

func (s *session) own(p driver.Pointer, a allocation) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.allocations[p] = a
}

// freeMemory is what nobody has allocated, as far as the limit allows.
func (c *card) freeMemory() (int, error) {
	bytes, err := c.freeBeyond(0)
	return max(bytes, 0), err
}

// usableMemory leaves the driver some for kernels' code and stacks, which it allocates on first launch:
// BW6-761's take 2.5 MiB a multiprocessor beyond the default. It is negative where the limit has been
// lowered beneath what is held.
func (c *card) usableMemory() (int, error) {
	return c.freeBeyond(int(c.properties.Multiprocessors) * 3 << 20)
}

func (c *card) freeBeyond(headroom int) (bytes int, err error) {
	err = c.context.Do(func() (err error) {
		bytes, err = driver.FreeMemory()
		return err
	})
	return min(bytes-min(bytes/8, headroom), int(c.limit.Load()-c.charged.Load())), err
}

func mebibytes(bytes int) int { return ceilDiv(bytes, 1<<20) }
