package residency

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/ops"
)

// fakeCard counts bytes, and fails its test where a key is loaded, used or evicted against the rules.
type fakeCard struct {
	t      *testing.T
	memory *deviceMemory

	mutex sync.Mutex
	free  int
	// unusable is the part of free that no allocation gets, as when memory is fragmented.
	unusable int
	events   []string
}

func newFakeCard(t *testing.T, bytes int) *fakeCard {
	c := &fakeCard{t: t, free: bytes}
	c.memory = newDeviceMemory(func() (int, error) { return c.freeBytes(), nil })
	return c
}

func (c *fakeCard) freeBytes() int {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.free
}

// allocate adds the bytes to a key's counter if they fit.
func (c *fakeCard) allocate(counter *atomic.Int64, bytes int) (fits bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if bytes > c.free-c.unusable {
		return false
	}
	c.free -= bytes
	counter.Add(int64(bytes))
	return true
}

func (c *fakeCard) release(counter *atomic.Int64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.free += int(counter.Swap(0))
}

func (c *fakeCard) record(format string, args ...any) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.events = append(c.events, fmt.Sprintf(format, args...))
}

// takeEvents returns what has happened since the last call.
func (c *fakeCard) takeEvents() (events []string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	events, c.events = c.events, nil
	return events
}

// newKey returns a key that takes all the bytes that its load is given.
func (c *fakeCard) newKey(name string, least, most int) *evictable {
	return newEvictable(c.memory, ops.Needs{Least: least, Most: most}, func(_ context.Context, bytes int) (loadedKey, error) {
		assert.True(c.t, least <= bytes && bytes <= most, "%s needs %d to %d bytes, and is given %d", name, least, most, bytes)
		key := &fakeKey{card: c, name: name}
		if !c.allocate(&key.data, bytes) {
			c.record("fail %s in %d", name, bytes)
			return nil, backend.ErrNoMemory
		}
		c.record("load %s in %d", name, bytes)
		return key, nil
	})
}

// use builds so many bytes of tables for the key, if they fit.
func (c *fakeCard) use(ctx context.Context, e *evictable, tableBytes int, work func()) error {
	return e.use(ctx, func(loaded loadedKey) error {
		key := loaded.(*fakeKey)
		key.users.Add(1)
		defer key.users.Add(-1)
		c.allocate(&key.tables, tableBytes)
		work()
		assert.Positive(c.t, key.data.Load(), "%s is used while it is not loaded", key.name)
		return nil
	})
}

// mustUse returns the events of one use.
func (c *fakeCard) mustUse(e *evictable, tableBytes int) []string {
	c.t.Helper()
	c.takeEvents()
	require.NoError(c.t, c.use(c.t.Context(), e, tableBytes, func() {}))
	return c.takeEvents()
}

type fakeKey struct {
	card                *fakeCard
	name                string
	data, tables, users atomic.Int64
	dropError           error
}

func (k *fakeKey) Bytes() int { return int(k.data.Load() + k.tables.Load()) }

func (k *fakeKey) HasTables() bool { return k.tables.Load() > 0 }

func (k *fakeKey) DropTables() error {
	assert.Zero(k.card.t, k.users.Load(), "%s loses its tables while in use", k.name)
	k.card.record("drop tables of %s", k.name)
	k.card.release(&k.tables)
	return k.dropError
}

func (k *fakeKey) Close() error {
	assert.Zero(k.card.t, k.users.Load(), "%s is evicted while in use", k.name)
	assert.Positive(k.card.t, k.data.Load(), "%s is closed twice", k.name)
	k.card.record("evict %s", k.name)
	k.card.release(&k.tables)
	k.card.release(&k.data)
	return nil
}
