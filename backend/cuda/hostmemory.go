package cuda

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
)

// allPinned maps the first byte of each pinned allocation, which any card can copy from, to its length.
var allPinned sync.Map

// isPinned holds for any part of a pinned allocation.
func isPinned(data []byte) bool {
	begin := uintptr(unsafe.Pointer(unsafe.SliceData(data)))
	for first, length := range allPinned.Range {
		if start := uintptr(unsafe.Pointer(first.(*byte))); start <= begin && begin < start+uintptr(length.(int)) {
			return len(data) > 0
		}
	}
	return false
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
		allPinned.Store(&pinned[0], len(pinned))
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.pinned = append(s.pinned, pinned)
		return nil
	})
	return pinned, err
}
