package cuda

import (
	"errors"
	"fmt"
	"sync"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
)

// pinnedStarts has the first byte of all pinned memory, which any card can copy from.
var pinnedStarts sync.Map

func isPinned(data []byte) (pinned bool) {
	if len(data) > 0 {
		_, pinned = pinnedStarts.Load(&data[0])
	}
	return pinned
}

// allocateHost returns memory that lasts until close, or none for no bytes. It is pinned, unless the
// system refuses that: copies from pageable memory are slower, and as right.
func (s *session) allocateHost(bytes int) (driver.HostMemory, error) {
	if bytes == 0 {
		return nil, nil
	}
	memory, err := s.pin(bytes)
	if !errors.Is(err, driver.ErrCannotPin) {
		return memory, err
	}
	memory = make([]byte, bytes)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.pageable = append(s.pageable, memory)
	return memory, nil
}

func (s *session) pin(bytes int) (pinned driver.HostMemory, err error) {
	err = s.card.context.Do(func() (err error) {
		if pinned, err = driver.AllocatePinned(bytes); err != nil {
			return fmt.Errorf("pin %d MiB of host memory: %w", mebibytes(bytes), err)
		}
		pinnedStarts.Store(&pinned[0], nil)
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.pinned = append(s.pinned, pinned)
		return nil
	})
	return pinned, err
}
