package residency

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/ops"
)

// loadedKey is a key on a card, whatever its curve. Nobody is using it when DropTables or Close is called.
type loadedKey interface {
	// Bytes includes the tables.
	Bytes() int
	// HasTables holds while they are being built too.
	HasTables() bool
	// DropTables leaves a key that is fit only for Close, if it fails.
	DropTables() error
	Close() error
}

// Shortage is the error for a key whose least memory is not to be had.
type Shortage struct {
	// Needed is the fewest bytes of device memory with which a proof can be made.
	Needed int
	// Available is the bytes that the card, its limit and the prover's budget allow.
	Available int
}

func (s *Shortage) Error() string {
	return fmt.Sprintf("%v: a proof needs at least %d MiB, and %d MiB are available", backend.ErrNoMemory, mebibytes(s.Needed), s.Available>>20)
}

// Unwrap returns backend.ErrNoMemory.
func (*Shortage) Unwrap() error { return backend.ErrNoMemory }

func mebibytes(bytes int) int { return (bytes + 1<<20 - 1) >> 20 }

// evictable is a key that is loaded on a card on demand. It is safe for concurrent use.
type evictable struct {
	memory *deviceMemory
	needs  ops.Needs
	// load must stay within the bytes that it is given, and leave nothing behind if it fails.
	load func(ctx context.Context, bytes int) (loadedKey, error)

	lastUse atomic.Int64
	// users is a read-write lock that a context can cancel: a user takes 1, and a change takes allUsers.
	users *semaphore.Weighted
	key   atomic.Pointer[loadedKey]
}

const allUsers = math.MaxInt32

func newEvictable(memory *deviceMemory, needs ops.Needs, load func(ctx context.Context, bytes int) (loadedKey, error)) *evictable {
	return &evictable{memory: memory, needs: needs, load: load, users: semaphore.NewWeighted(allUsers)}
}

// get returns nil while the key is not loaded. That can change at any time, except during a use.
func (e *evictable) get() loadedKey {
	if key := e.key.Load(); key != nil {
		return *key
	}
	return nil
}

// use keeps the key loaded during work, which must not use any other.
func (e *evictable) use(ctx context.Context, work func(loadedKey) error) error {
	if err := e.users.Acquire(ctx, 1); err != nil {
		return err
	}
	if e.get() == nil {
		e.release()
		if err := e.loadAndAcquire(ctx); err != nil {
			return err
		}
	}
	defer e.release()
	e.lastUse.Store(e.memory.clock.Add(1))
	return work(e.get())
}

// tryAcquire begins a use that release ends, if the key is loaded and nothing is waiting to change it.
func (e *evictable) tryAcquire() bool {
	if !e.users.TryAcquire(1) {
		return false
	}
	if e.get() == nil {
		e.release()
		return false
	}
	e.lastUse.Store(e.memory.clock.Add(1))
	return true
}

func (e *evictable) release() { e.users.Release(1) }

// loadAndAcquire counts its caller as a user before another key can evict this one, so every load serves a use.
func (e *evictable) loadAndAcquire(ctx context.Context) error {
	if err := e.memory.lock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer e.memory.lock.Release(1)
	if e.get() == nil {
		key, err := e.loadWhatFits(ctx)
		if err != nil {
			return err
		}
		e.lastUse.Store(e.memory.clock.Add(1))
		e.key.Store(&key)
		e.memory.loaded = append(e.memory.loaded, e)
	}
	return e.users.Acquire(ctx, 1)
}

// loadWhatFits tries again with more space, or else with a quarter less, if an allocation fails after
// all: other processes share the card, and free memory can be fragmented.
func (e *evictable) loadWhatFits(ctx context.Context) (loadedKey, error) {
	if capacity, err := e.memory.capacity(); err != nil {
		return nil, err
	} else if capacity < e.needs.Least {
		return nil, &Shortage{e.needs.Least, max(capacity, 0)}
	}
	for bytes := e.needs.Most; ; {
		free, err := e.memory.evictUntil(ctx, bytes)
		if err != nil {
			return nil, err
		} else if free < e.needs.Least {
			return nil, &Shortage{e.needs.Least, max(free, 0)}
		}
		bytes = min(bytes, free)
		key, failure := e.load(ctx, bytes)
		if !errors.Is(failure, backend.ErrNoMemory) {
			return key, failure
		}
		switch freed, err := e.memory.evictOne(ctx); {
		case err != nil:
			return nil, err
		case freed:
		case bytes == e.needs.Least:
			return nil, fmt.Errorf("a proof needs at least %d MiB: %w", mebibytes(bytes), failure)
		default:
			bytes = max(bytes/4*3, e.needs.Least)
		}
	}
}

// unload waits for the users, and frees the key if it is loaded. The next use loads it again.
func (e *evictable) unload() error {
	ctx := context.Background()
	if err := e.memory.lock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer e.memory.lock.Release(1)
	if e.get() == nil {
		return nil
	}
	return e.evict(ctx)
}

// The caller of each method below holds the memory's lock.

func (e *evictable) evict(ctx context.Context) error {
	if err := e.users.Acquire(ctx, allUsers); err != nil {
		return err
	}
	defer e.users.Release(allUsers)
	return e.close()
}

func (e *evictable) dropTables(ctx context.Context) error {
	if err := e.users.Acquire(ctx, allUsers); err != nil {
		return err
	}
	defer e.users.Release(allUsers)
	switch err := e.get().DropTables(); {
	case err == nil:
		return nil
	case errors.Is(err, backend.ErrNoMemory): // Evicting the key makes space too, if more than was asked.
		return e.close()
	default:
		return errors.Join(err, e.close())
	}
}

func (e *evictable) close() error {
	e.memory.loaded = slices.DeleteFunc(e.memory.loaded, func(other *evictable) bool { return other == e })
	return (*e.key.Swap(nil)).Close()
}
