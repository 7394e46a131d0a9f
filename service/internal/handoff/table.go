// Package handoff passes the witnesses of waiting requests from a server to the workers in its own process. Their jobs go
// through the queue as any others do, but the witness is neither encrypted, stored nor copied.
package handoff

import (
	"maps"
	"slices"
	"sync"

	"github.com/gnitro/gnitro/internal/support/parallel"
)

// minReusedBytes is the least buffer that is kept for another request. Go's allocator reuses smaller ones by itself, while
// for a large one the page faults would take longer than receiving it does.
const minReusedBytes = 1 << 20

// Table has the witnesses in memory, by their jobs' ids. It is safe for concurrent use, and a nil one has no room.
type Table struct {
	budget int64

	mutex     sync.Mutex
	witnesses map[string]*Witness
	// idle buffers are wiped, and in order of their last use.
	idle [][]byte
	// lent and kept are the capacities of the buffers in use and of the idle ones. Together they are within the budget.
	lent, kept int64
}

// NewTable returns one whose buffers take at most budget bytes.
func NewTable(budget int64) *Table { return &Table{budget: budget, witnesses: map[string]*Witness{}} }

// Reserve returns room for a job's witness, which the caller must close. It returns nil if the size is unknown, which is
// negative, or over what is left of the budget.
func (t *Table) Reserve(id string, size int64) *Witness {
	if t == nil || size < 0 {
		return nil
	}
	buffer, fits := t.lend(size)
	if !fits {
		return nil
	}
	if buffer == nil {
		buffer = make([]byte, size)
	}
	w := &Witness{Data: buffer[:size], table: t, id: id, users: 1, progress: make(chan struct{}, 1)}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.witnesses[id] = w
	return w
}

// lend counts a buffer as in use. It returns nil for one that the caller must make.
func (t *Table) lend(size int64) (buffer []byte, fits bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if i := slices.IndexFunc(t.idle, func(b []byte) bool { return int64(cap(b)) >= size && int64(cap(b))/2 <= size }); i >= 0 {
		buffer = t.takeIdle(i)
		t.lent += int64(cap(buffer))
		return buffer, true
	}
	if size > t.budget-t.lent {
		return nil, false
	}
	for t.lent += size; t.kept > t.budget-t.lent; {
		t.takeIdle(0)
	}
	return nil, true
}

func (t *Table) takeIdle(i int) []byte {
	buffer := t.idle[i]
	t.idle, t.kept = slices.Delete(t.idle, i, i+1), t.kept-int64(cap(buffer))
	return buffer
}

// giveBack wipes the part of a buffer that was written, and keeps the buffer if it is large.
func (t *Table) giveBack(written []byte) {
	parallel.Clear(written)
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.lent -= int64(cap(written)); cap(written) >= minReusedBytes {
		t.idle, t.kept = append(t.idle, written), t.kept+int64(cap(written))
	}
}

// Borrow returns a job's witness, which the caller must release, or nil if it is not in memory.
func (t *Table) Borrow(id string) *Witness {
	if t == nil {
		return nil
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	w := t.witnesses[id]
	if w != nil {
		w.users++
	}
	return w
}

// IDs lists the jobs whose witnesses are in memory.
func (t *Table) IDs() []string {
	if t == nil {
		return nil
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return slices.Collect(maps.Keys(t.witnesses))
}

// DropIdle leaves the idle buffers to the garbage collector, for when the circuit that needed them may be gone.
func (t *Table) DropIdle() {
	if t == nil {
		return
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.idle, t.kept = nil, 0
}
