// Package tenancy shares a card's memory among keys. Each is loaded when it is used, and where there
// is no space, the others give up first their tables and then, least recently used first, everything.
package tenancy

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// Room is one card's memory.
type Room struct {
	free  func() (int, error)
	clock atomic.Int64

	// door is held to load or unload anything. Nobody waits for it while using a tenant.
	door      *semaphore.Weighted
	residents []resident
}

// resident is a loaded Tenant of any type.
type resident interface {
	lastUse() int64
	bytes() int
	hasTables() bool
	dropTables(context.Context) error
	unload(context.Context) error
}

// NewRoom takes a function that tells how many bytes can still be allocated.
func NewRoom(free func() (int, error)) *Room {
	return &Room{free: free, door: semaphore.NewWeighted(1)}
}

// Vacate makes space for an allocation that is no tenant's, and reports whether it freed anything.
func (r *Room) Vacate(bytes int) (freed bool, err error) {
	ctx := context.Background()
	if err := r.door.Acquire(ctx, 1); err != nil {
		return false, err
	}
	defer r.door.Release(1)
	if reach, err := r.reach(); err != nil || reach < bytes {
		return false, err
	}
	return r.freeSome(ctx)
}

// reach is what would be free with no residents.
func (r *Room) reach() (int, error) {
	free, err := r.free()
	for _, t := range r.residents {
		free += t.bytes()
	}
	return free, err
}

// freeUpTo returns what is free, once that is enough or no resident is left.
func (r *Room) freeUpTo(ctx context.Context, bytes int) (int, error) {
	for {
		free, err := r.free()
		if err != nil || free >= bytes {
			return free, err
		}
		if freed, err := r.freeSome(ctx); err != nil || !freed {
			return free, err
		}
	}
}

func (r *Room) freeSome(ctx context.Context) (freed bool, err error) {
	if len(r.residents) == 0 {
		return false, nil
	}
	slices.SortFunc(r.residents, func(a, b resident) int { return cmp.Compare(a.lastUse(), b.lastUse()) })
	if i := slices.IndexFunc(r.residents, resident.hasTables); i >= 0 {
		return true, r.residents[i].dropTables(ctx)
	}
	return true, r.residents[0].unload(ctx)
}
