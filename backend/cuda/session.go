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
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// session owns device memory and queues. Whatever an operation leaves behind, on success or on
// failure, is wiped and freed by close.
type session struct {
	card   *card
	module *module
	// isEvictable marks the session of a key that the card's memory manages. See ops.FieldSession.Reserve.
	isEvictable bool
	workspace   workspace

	mutex       sync.Mutex
	allocations map[driver.Pointer]allocation
	pinned      []driver.HostMemory
	pageable    []driver.HostMemory
	streams     []driver.Stream
	events      []driver.Event
	idle        map[ops.Priority][]*queue // Nil once closed.
}

func newSession(c *card, m *module) *session {
	return &session{card: c, module: m, allocations: map[driver.Pointer]allocation{}, idle: map[ops.Priority][]*queue{}}
}

// run calls work with an idle queue, and returns when all that it queued is done.
func (s *session) run(priority ops.Priority, work func(*queue)) error {
	return s.card.context.Do(func() error {
		q, err := s.takeQueue(priority)
		if err != nil {
			return err
		}
		work(q)
		// The wait comes even after a failure, so that nothing is in flight when memory is freed.
		waitErr := q.synchronize()
		err, q.err = cmp.Or(q.err, waitErr), nil

		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.idle[priority] = append(s.idle[priority], q)
		return err
	})
}

// construct is run for work that makes an object. If it fails, the object's memory is freed at once,
// so that a caller who finds the card full can try a smaller object.
func (s *session) construct(priority ops.Priority, work func(*queue)) error {
	var allocated []driver.Pointer
	err := s.run(priority, func(q *queue) {
		q.allocated = &allocated
		work(q)
		q.allocated = nil
	})
	if err != nil && len(allocated) > 0 {
		_ = s.run(priority, func(q *queue) { q.free(allocated...) }) // If this fails too, close frees them.
	}
	return err
}

func (s *session) takeQueue(priority ops.Priority) (*queue, error) {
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
	if err == nil {
		s.streams = append(s.streams, stream)
	}
	return &queue{session: s, stream: stream}, err
}

// closeTries is how often close takes each step if need be, so that one failed call leaks nothing.
const closeTries = 2

// close wipes host memory even where the driver no longer answers.
func (s *session) close() (err error) {
	for try := 0; try < closeTries && len(s.allocations) > 0; try++ {
		err = s.run(ops.Normal, func(q *queue) { q.free(slices.Collect(maps.Keys(s.allocations))...) })
	}
	if s.idle = nil; err != nil {
		err = fmt.Errorf("wipe and free device memory: %w", err)
	}
	for _, p := range s.pinned {
		allPinned.Delete(&p[0])
		parallel.Clear(p)
	}
	for _, p := range s.pageable {
		parallel.Clear(p)
	}
	s.pageable = nil
	var failure error
	for try := 0; try < closeTries && len(s.streams)+len(s.events)+len(s.pinned) > 0; try++ {
		failure = s.card.context.Do(func() error {
			streamsErr := releaseEach(&s.streams, driver.Stream.Destroy)
			eventsErr := releaseEach(&s.events, driver.Event.Destroy)
			pinnedErr := releaseEach(&s.pinned, driver.HostMemory.Free)
			return cmp.Or(streamsErr, eventsErr, pinnedErr)
		})
	}
	return cmp.Or(err, failure)
}

// releaseEach leaves in the list those that it fails to release.
func releaseEach[T driver.Stream | driver.Event | driver.HostMemory](objects *[]T, release func(T) error) (first error) {
	*objects = slices.DeleteFunc(*objects, func(object T) bool {
		err := release(object)
		first = cmp.Or(first, err)
		return err == nil
	})
	return first
}
