package residency

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/gnitro/gnitro/internal/ops"
)

// deviceMemory shares one card's memory among keys. Each is loaded when it is used. Where there is no
// space, the others lose first their tables and then, least recently used first, everything.
type deviceMemory struct {
	free  func() (int, error)
	clock atomic.Int64

	// lock is held to load or evict anything. Nobody waits for it while using a key.
	lock   *semaphore.Weighted
	loaded []*evictable
}

// newDeviceMemory takes a function that tells how many bytes can still be allocated.
func newDeviceMemory(free func() (int, error)) *deviceMemory {
	return &deviceMemory{free: free, lock: semaphore.NewWeighted(1)}
}

var cards = struct {
	sync.Mutex
	memory map[ops.Processor]*deviceMemory
}{memory: map[ops.Processor]*deviceMemory{}}

// memoryOf returns the one deviceMemory of a card, which lasts as long as the process does.
func memoryOf(card ops.Processor) *deviceMemory {
	cards.Lock()
	defer cards.Unlock()
	if cards.memory[card] == nil {
		cards.memory[card] = newDeviceMemory(card.UsableMemory)
		card.SetEvictor(cards.memory[card].evictFor)
	}
	return cards.memory[card]
}

// evictFor frees something for an allocation that is no key's, unless that could never fit.
func (m *deviceMemory) evictFor(bytes int) (freed bool, err error) {
	ctx := context.Background()
	if err := m.lock.Acquire(ctx, 1); err != nil {
		return false, err
	}
	defer m.lock.Release(1)
	if capacity, err := m.capacity(); err != nil || capacity < bytes {
		return false, err
	}
	return m.evictOne(ctx)
}

// capacity is what would be free with no key loaded.
func (m *deviceMemory) capacity() (int, error) {
	free, err := m.free()
	for _, e := range m.loaded {
		free += e.get().Bytes()
	}
	return free, err
}

// evictUntil returns what is free, once that is enough or no key is left.
func (m *deviceMemory) evictUntil(ctx context.Context, bytes int) (int, error) {
	for {
		free, err := m.free()
		if err != nil || free >= bytes {
			return free, err
		}
		if freed, err := m.evictOne(ctx); err != nil || !freed {
			return free, err
		}
	}
}

func (m *deviceMemory) evictOne(ctx context.Context) (freed bool, err error) {
	if len(m.loaded) == 0 {
		return false, nil
	}
	slices.SortFunc(m.loaded, func(a, b *evictable) int { return cmp.Compare(a.lastUse.Load(), b.lastUse.Load()) })
	if i := slices.IndexFunc(m.loaded, func(e *evictable) bool { return e.get().HasTables() }); i >= 0 {
		return true, m.loaded[i].dropTables(ctx)
	}
	return true, m.loaded[0].evict(ctx)
}
