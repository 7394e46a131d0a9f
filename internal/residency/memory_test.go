package residency

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
)

const cardBytes = 1000

// randomKeys can each be loaded alone, though some not whole. Each is named by its index.
func randomKeys(c *fakeCard, rng *rand.Rand) []*evictable {
	keys := make([]*evictable, 2+rng.IntN(7))
	for i := range keys {
		most := 1 + rng.IntN([]int{cardBytes / 4, cardBytes / 2, 2 * cardBytes}[rng.IntN(3)])
		keys[i] = c.newKey(strconv.Itoa(i), 1+rng.IntN(min(most, cardBytes)), most)
	}
	return keys
}

// model predicts the events on a card whose keys are used one at a time.
type model struct {
	free         int
	byLastUse    []int // The loaded keys, least recently used first.
	data, tables map[int]int
}

func (m *model) use(key, most, tableBytes int) (events []string) {
	if m.data[key] == 0 {
		for _, other := range m.byLastUse {
			if m.free < most && m.tables[other] > 0 {
				events = append(events, fmt.Sprintf("drop tables of %d", other))
				m.free, m.tables[other] = m.free+m.tables[other], 0
			}
		}
		for ; m.free < most && len(m.byLastUse) > 0; m.byLastUse = m.byLastUse[1:] {
			other := m.byLastUse[0]
			events = append(events, fmt.Sprintf("evict %d", other))
			m.free, m.data[other] = m.free+m.data[other], 0
		}
		m.data[key] = min(most, m.free)
		m.free -= m.data[key]
		events = append(events, fmt.Sprintf("load %d in %d", key, m.data[key]))
	}
	m.byLastUse = append(slices.DeleteFunc(m.byLastUse, func(other int) bool { return other == key }), key)
	if tableBytes <= m.free {
		m.free, m.tables[key] = m.free-tableBytes, m.tables[key]+tableBytes
	}
	return events
}

// The model also gives no load more than is free, and evicts nothing once the key fits.
func TestTablesGoFirstAndThenTheLeastRecentlyUsedKeys(t *testing.T) {
	for seed := range uint64(100) {
		rng, c := rand.New(rand.NewPCG(seed, 0)), newFakeCard(t, cardBytes)
		keys := randomKeys(c, rng)
		m := &model{free: cardBytes, data: map[int]int{}, tables: map[int]int{}}
		for step := range 100 {
			i, tableBytes := rng.IntN(len(keys)), rng.IntN(2)*rng.IntN(cardBytes/4)
			require.Equal(t, m.use(i, keys[i].needs.Most, tableBytes), c.mustUse(keys[i], tableBytes), "seed %d, step %d", seed, step)
			require.Equal(t, m.free, c.freeBytes(), "seed %d, step %d", seed, step)
		}
	}
}

// In a synctest bubble, a deadlock fails the test at once.
func TestConcurrentUsesAllFinishAndLeakNothing(t *testing.T) {
	for seed := range uint64(20) {
		synctest.Test(t, func(t *testing.T) {
			c := newFakeCard(t, cardBytes)
			keys := randomKeys(c, rand.New(rand.NewPCG(seed, 0)))
			var callers sync.WaitGroup
			for caller := range uint64(8) {
				callers.Go(func() {
					rng := rand.New(rand.NewPCG(seed, 1+caller))
					for range 100 {
						assert.NoError(t, randomCall(c, keys[rng.IntN(len(keys))], rng), "seed %d", seed)
					}
				})
			}
			callers.Wait()
			for _, key := range keys {
				require.NoError(t, key.unload())
			}
			require.Equal(t, cardBytes, c.freeBytes(), "seed %d", seed)
			require.Empty(t, c.memory.loaded)
		})
	}
}

func randomCall(c *fakeCard, key *evictable, rng *rand.Rand) error {
	switch rng.IntN(10) {
	case 0:
		return key.unload()
	case 1:
		_, err := c.memory.evictFor(rng.IntN(cardBytes))
		return err
	case 2:
		ctx, cancel := context.WithCancel(c.t.Context())
		go cancel()
		if err := c.use(ctx, key, 0, runtime.Gosched); !errors.Is(err, context.Canceled) {
			return err
		}
		return nil
	default:
		return c.use(c.t.Context(), key, rng.IntN(cardBytes/10), runtime.Gosched)
	}
}

func TestAKeyInUseIsWaitedForAndTheWaitCanBeCancelled(t *testing.T) {
	for tableBytes, want := range map[int][]string{0: {"evict a", "load b in 600"}, 100: {"drop tables of a", "evict a", "load b in 600"}} {
		synctest.Test(t, func(t *testing.T) {
			c := newFakeCard(t, cardBytes)
			a, b := c.newKey("a", 600, 600), c.newKey("b", 600, 600)
			finish, results := make(chan struct{}), make(chan error)
			for range 2 {
				go func() { results <- c.use(t.Context(), a, tableBytes, func() { <-finish }) }()
			}
			synctest.Wait()
			require.Equal(t, []string{"load a in 600"}, c.takeEvents(), "two users share one load")

			ctx, cancel := context.WithCancel(t.Context())
			go func() { results <- c.use(ctx, b, 0, func() {}) }()
			synctest.Wait()
			cancel()
			require.ErrorIs(t, <-results, context.Canceled)

			go func() { results <- c.use(t.Context(), b, 0, func() {}) }()
			for range 2 {
				synctest.Wait()
				require.Empty(t, c.takeEvents())
				finish <- struct{}{}
				require.NoError(t, <-results)
			}
			require.NoError(t, <-results)
			require.Equal(t, want, c.takeEvents())
		})
	}
}

func TestWhatCanNeverFitEvictsNothing(t *testing.T) {
	c := newFakeCard(t, cardBytes)
	c.mustUse(c.newKey("a", 300, 300), 200)

	err := c.use(t.Context(), c.newKey("b", cardBytes+1, 2*cardBytes), 0, func() {})
	require.Equal(t, &Shortage{Needed: cardBytes + 1, Available: cardBytes}, err)
	require.ErrorIs(t, err, backend.ErrNoMemory)
	freed, err := c.memory.evictFor(cardBytes + 1)
	require.NoError(t, err)
	require.False(t, freed)
	require.Empty(t, c.takeEvents())
}

func TestAnAllocationOfNoKeyEvictsOneThingAtATime(t *testing.T) {
	c := newFakeCard(t, cardBytes)
	c.mustUse(c.newKey("a", 300, 300), 0)
	c.mustUse(c.newKey("b", 300, 300), 200)
	for _, want := range [][]string{{"drop tables of b"}, {"evict a"}, {"evict b"}, nil} {
		freed, err := c.memory.evictFor(cardBytes)
		require.NoError(t, err)
		require.Equal(t, want != nil, freed)
		require.Equal(t, want, c.takeEvents())
	}
}

func TestAFailedAllocationEvictsMoreAndThenAsksForLess(t *testing.T) {
	c := newFakeCard(t, cardBytes)
	c.mustUse(c.newKey("a", 100, 100), 0)
	c.unusable = 500
	require.Equal(t, []string{"fail b in 800", "evict a", "fail b in 800", "fail b in 600", "load b in 450"}, c.mustUse(c.newKey("b", 100, 800), 0))

	err := c.use(t.Context(), c.newKey("c", 700, 800), 0, func() {})
	require.ErrorIs(t, err, backend.ErrNoMemory)
	require.Equal(t, []string{"evict b", "fail c in 800", "fail c in 700"}, c.takeEvents())
	require.Empty(t, c.memory.loaded)
}

func TestAKeyThatCannotDropItsTablesIsEvicted(t *testing.T) {
	for failure, want := range map[error]error{backend.ErrNoMemory: nil, backend.ErrDeviceLost: backend.ErrDeviceLost} {
		c := newFakeCard(t, cardBytes)
		a := c.newKey("a", 300, 300)
		c.mustUse(a, 600)
		a.get().(*fakeKey).dropError = failure
		require.ErrorIs(t, c.use(t.Context(), c.newKey("b", 300, 300), 0, func() {}), want)
		require.Nil(t, a.get())
		require.Equal(t, []string{"load a in 300"}, c.mustUse(a, 0))
	}
}
