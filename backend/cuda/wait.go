package cuda

import (
	"cmp"
	"time"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/ops"
)

// spinTime is about what being woken takes, and so is waited before sleeping.
const spinTime = 50 * time.Microsecond

// synchronize returns when the queued work is done, even after a failure. The driver's own wait spins, and only a flag of
// the context would change that, which other CUDA code in the process shares.
func (q *queue) synchronize() error {
	defer ops.WantCores(-1)
	var sleepErr error
	if ops.WantCores(1) {
		sleepErr = q.sleep()
	}
	waitErr := q.stream.Wait()
	return cmp.Or(sleepErr, waitErr)
}

func (q *queue) sleep() error {
	for start := time.Now(); ; {
		if done, err := q.stream.IsDone(); done || err != nil {
			return err
		}
		if time.Since(start) >= spinTime {
			break
		}
	}
	if q.event == 0 {
		event, err := q.session.newEvent()
		if err != nil {
			return err
		}
		q.event = event
	}
	return q.stream.Sleep(q.event)
}

func (s *session) newEvent() (driver.Event, error) {
	event, err := driver.NewEvent()
	if err == nil {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.events = append(s.events, event)
	}
	return event, err
}
