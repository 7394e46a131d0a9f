package tenancy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/gnitro/gnitro/backend"
)

// Contents is what a tenant holds while it is loaded. DropTables and Close find it unused.
type Contents interface {
	// Bytes includes the tables.
	Bytes() int
	// HasTables holds while they are being built too.
	HasTables() bool
	// DropTables leaves contents that are fit only for Close, if it fails.
	DropTables() error
	Close() error
}

// Needs is the least memory that a tenant can work in, and the most that it can use without tables.
type Needs struct{ Least, Most int }

// Shortage is the error for a tenant whose least memory is not to be had.
type Shortage struct{ Needed, Available int }

func (s *Shortage) Error() string {
	return fmt.Sprintf("%v: a proof needs at least %d MiB, and %d MiB are available",
		backend.ErrNoMemory, (s.Needed+1<<20-1)>>20, s.Available>>20)
}

func (*Shortage) Unwrap() error { return backend.ErrNoMemory }

// Tenant is safe for concurrent use.
type Tenant[C Contents] struct {
	room  *Room
	needs Needs
	load  func(ctx context.Context, bytes int) (C, error)

	used     atomic.Int64
	users    *semaphore.Weighted // Whoever changes the contents takes all of it.
	contents atomic.Pointer[C]
}

const everyone = math.MaxInt32

// NewTenant loads nothing yet. load must stay within the bytes that it is given, and leave nothing
// behind if it fails.
func NewTenant[C Contents](room *Room, needs Needs, load func(ctx context.Context, bytes int) (C, error)) *Tenant[C] {
	return &Tenant[C]{room: room, needs: needs, load: load, users: semaphore.NewWeighted(everyone)}
}

// IsLoaded can change at any time, except within Use.
func (t *Tenant[C]) IsLoaded() bool { return t.contents.Load() != nil }

// Use keeps the contents loaded during work, which must not use any tenant in turn.
func (t *Tenant[C]) Use(ctx context.Context, work func(C) error) error {
	if err := t.users.Acquire(ctx, 1); err != nil {
		return err
	}
	if !t.IsLoaded() {
		t.users.Release(1)
		if err := t.moveIn(ctx); err != nil {
			return err
		}
	}
	defer t.users.Release(1)
	t.used.Store(t.room.clock.Add(1))
	return work(*t.contents.Load())
}

// moveIn counts its caller as a user before the next tenant can evict, so every load serves a use.
func (t *Tenant[C]) moveIn(ctx context.Context) error {
	if err := t.room.door.Acquire(ctx, 1); err != nil {
		return err
	}
	defer t.room.door.Release(1)
	if !t.IsLoaded() {
		contents, err := t.loadWhatFits(ctx)
		if err != nil {
			return err
		}
		t.used.Store(t.room.clock.Add(1))
		t.contents.Store(&contents)
		t.room.residents = append(t.room.residents, t)
	}
	return t.users.Acquire(ctx, 1)
}

// loadWhatFits tries again with more space, or else with less, if an allocation fails after all:
// other processes share the card, and free memory can be fragmented.
func (t *Tenant[C]) loadWhatFits(ctx context.Context) (contents C, err error) {
	if reach, err := t.room.reach(); err != nil || reach < t.needs.Least {
		return contents, cmp.Or[error](err, &Shortage{t.needs.Least, max(reach, 0)})
	}
	for bytes := t.needs.Most; ; {
		free, err := t.room.freeUpTo(ctx, bytes)
		if err != nil || free < t.needs.Least {
			return contents, cmp.Or[error](err, &Shortage{t.needs.Least, max(free, 0)})
		}
		bytes = min(bytes, free)
		contents, failure := t.load(ctx, bytes)
		if !errors.Is(failure, backend.ErrNoMemory) {
			return contents, failure
		}
		switch freed, err := t.room.freeSome(ctx); {
		case err != nil:
			return contents, err
		case freed:
		case bytes == t.needs.Least:
			return contents, fmt.Errorf("a proof needs at least %d MiB: %w", (bytes+1<<20-1)>>20, failure)
		default:
			bytes = max(bytes/4*3, t.needs.Least)
		}
	}
}

// Unload waits for the users, and closes the contents if there are any. The next use loads them again.
func (t *Tenant[C]) Unload() error {
	ctx := context.Background()
	if err := t.room.door.Acquire(ctx, 1); err != nil {
		return err
	}
	defer t.room.door.Release(1)
	if !t.IsLoaded() {
		return nil
	}
	return t.unload(ctx)
}

// alone runs work once the users have left, and keeps new ones waiting.
func (t *Tenant[C]) alone(ctx context.Context, work func(C) error) error {
	if err := t.users.Acquire(ctx, everyone); err != nil {
		return err
	}
	defer t.users.Release(everyone)
	return work(*t.contents.Load())
}

func (t *Tenant[C]) unload(ctx context.Context) error { return t.alone(ctx, t.close) }

func (t *Tenant[C]) close(contents C) error {
	t.contents.Store(nil)
	t.room.residents = slices.DeleteFunc(t.room.residents, func(r resident) bool { return r == t })
	return contents.Close()
}

func (t *Tenant[C]) dropTables(ctx context.Context) error {
	return t.alone(ctx, func(contents C) error {
		err := contents.DropTables()
		if err == nil {
			return nil
		}
		if errors.Is(err, backend.ErrNoMemory) {
			err = nil // It has made space, if more than was asked.
		}
		return cmp.Or(err, t.close(contents))
	})
}

func (t *Tenant[C]) lastUse() int64 { return t.used.Load() }

func (t *Tenant[C]) bytes() int { return (*t.contents.Load()).Bytes() }

func (t *Tenant[C]) hasTables() bool { return (*t.contents.Load()).HasTables() }
