package sandbox

import (
	"github.com/edsrzf/mmap-go"
	"github.com/tetratelabs/wazero/experimental"
)

// spareMemory is what a module can add to its initial memory before that has to be copied. circom's grow only by their stack.
const spareMemory = 64 << 20

// memory is a module's linear memory. It is mapped from the system, so pages that are never touched cost nothing, and the
// secrets in it leave the process when the run ends.
type memory struct {
	mappings []mmap.MMap // The last is in use.
	size     int
}

func newMemory(initial int) (*memory, error) {
	m := &memory{}
	return m, m.reserve(min(initial+spareMemory, MaxMemory))
}

func (m *memory) reserve(capacity int) error {
	mapping, err := mmap.MapRegion(nil, capacity, mmap.COPY, mmap.ANON, 0)
	if err == nil {
		m.mappings = append(m.mappings, mapping)
	}
	return err
}

// Allocate implements experimental.MemoryAllocator.
func (m *memory) Allocate(_, _ uint64) experimental.LinearMemory { return m }

// Reallocate returns nil if the system has no more memory.
func (m *memory) Reallocate(size uint64) []byte {
	current := m.mappings[len(m.mappings)-1]
	if size > uint64(len(current)) {
		if m.reserve(MaxMemory) != nil {
			return nil
		}
		copy(m.mappings[len(m.mappings)-1], current[:m.size])
		current = m.mappings[len(m.mappings)-1]
	}
	m.size = int(size)
	return current[:size]
}

// Free may be called twice.
func (m *memory) Free() {
	for _, mapping := range m.mappings {
		_ = mapping.Unmap() // It fails only for what is not a mapping.
	}
	m.mappings = nil
}
