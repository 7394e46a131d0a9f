package cuda

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/ops"
)

// session owns device memory and queues. Whatever an operation leaves behind, on success or on
// failure, is wiped and freed by close.
type session struct {
	card   *card
	module *module

	mutex  sync.Mutex
	sizes  map[driver.Pointer]int
	pinned []driver.Pinned
	idle   map[ops.Priority][]*queue // Nil once closed.
}

func newSession(c *card, m *module) *session {
	return &session{card: c, module: m, sizes: map[driver.Pointer]int{}, idle: map[ops.Priority][]*queue{}}
}

// run lends work a queue, and returns when all that it queued is done.
func (s *session) run(priority ops.Priority, work func(*queue)) error {
	return s.card.context.Do(func() error {
		q, err := s.borrow(priority)
		if err != nil {
			return err
		}
		work(q)
		// The wait comes even after a failure, so that nothing is in flight when memory is freed.
		err = cmp.Or(q.err, q.stream.Wait())
		q.err = nil

		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.idle[priority] = append(s.idle[priority], q)
		return err
	})
}

// construct is run for work that makes an object. If it fails, the object's memory is freed at once,
// so that a caller who meets a full card can go on with less.
func (s *session) construct(priority ops.Priority, work func(*queue)) error {
	var made []driver.Pointer
	err := s.run(priority, func(q *queue) {
		q.made = &made
		work(q)
		q.made = nil
	})
	if err != nil && len(made) > 0 {
		_ = s.run(priority, func(q *queue) { q.free(made...) }) // What this leaves, close frees.
	}
	return err
}

func (s *session) borrow(priority ops.Priority) (*queue, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.idle == nil {
		return nil, errors.New("the device session is closed")
	}
	if idle := s.idle[priority]; len(idle) > 0 {
		s.idle[priority] = idle[:len(idle)-1]
		return idle[len(idle)-1], nil
	}
	stream, err := driver.NewStream(priority == ops.Urgent)
	return &queue{session: s, stream: stream}, err
}

// allocate returns uninitialised memory, or null for no bytes.
func (q *queue) allocate(bytes int) driver.Pointer {
	p := q.allocateLasting(bytes)
	if q.made != nil {
		*q.made = append(*q.made, p)
	}
	return p
}

// allocateLasting is allocate for the queue's own memory, which outlives a failed construct.
func (q *queue) allocateLasting(bytes int) driver.Pointer {
	if q.err != nil || bytes == 0 {
		return 0
	}
	s := q.session
	p, err := driver.Allocate(bytes)
	if err != nil {
		q.err = fmt.Errorf("allocate %d MiB on %s: %w", mebibytes(bytes), s.card.Device(), err)
		return 0
	}
	s.own(p, bytes)
	return p
}

// pin returns pinned memory that lasts until close, or none for no bytes.
func (s *session) pin(bytes int) (pinned driver.Pinned, err error) {
	if bytes == 0 {
		return nil, nil
	}
	err = s.card.context.Do(func() (err error) {
		if pinned, err = driver.AllocatePinned(bytes); err != nil {
			return fmt.Errorf("pin %d MiB of host memory: %w", mebibytes(bytes), err)
		}
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.pinned = append(s.pinned, pinned)
		return nil
	})
	return pinned, err
}

func (s *session) isPinned(data []byte) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return len(data) > 0 && slices.ContainsFunc(s.pinned, func(p driver.Pinned) bool { return &p[0] == &data[0] })
}

func mebibytes(bytes int) int { return ceilDiv(bytes, 1<<20) }

// free wipes and releases allocations, whatever has failed before. One that it fails to wipe stays
// the session's, for close to try again.
func (q *queue) free(pointers ...driver.Pointer) {
	s := q.session
	for _, p := range pointers {
		// Once it is freed, another goroutine may be given the same address.
		s.mutex.Lock()
		bytes, owned := s.sizes[p]
		delete(s.sizes, p)
		s.mutex.Unlock()
		if !owned {
			continue
		}
		err := cmp.Or(q.stream.Fill(p, 0, bytes), q.stream.Wait())
		if err == nil {
			err = p.Free()
		}
		if q.err = cmp.Or(q.err, err); err != nil {
			s.own(p, bytes)
		}
	}
}

func (s *session) own(p driver.Pointer, bytes int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.sizes[p] = bytes
}

func (s *session) freeMemory() (bytes int, err error) {
	err = s.card.context.Do(func() (err error) {
		bytes, err = driver.FreeMemory()
		return err
	})
	return bytes, err
}

func (s *session) close() error {
	var err error
	for try := 0; try < 2 && len(s.sizes) > 0; try++ {
		err = s.run(ops.Normal, func(q *queue) { q.free(slices.Collect(maps.Keys(s.sizes))...) })
	}
	idle, pinned := s.idle, s.pinned
	s.idle, s.pinned = nil, nil
	return cmp.Or(err, s.card.context.Do(func() (err error) {
		for _, queues := range idle {
			for _, q := range queues {
				err = cmp.Or(err, q.stream.Destroy())
			}
		}
		for _, p := range pinned {
			clear(p)
			err = cmp.Or(err, p.Free())
		}
		return err
	}))
}
