package prover

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/gnitro/gnitro/backend"
)

// Building tables takes as long as a dozen proofs, and saves a fifth of each. A program that proves
// once should not pay for that, and a key that has had to make space must first earn them again.
const (
	proofsBeforeTables = 2
	proofsAfterLosing  = 64
)

var errTablesGaveWay = fmt.Errorf("%w: the tables gave way to other work on the card", backend.ErrNoMemory)

// tabledSet is a set of points on a device.
type tabledSet interface {
	Precompute(ctx context.Context, budget int) (int, error)
	// reload loads the set again, with no tables.
	reload() error
}

// tables builds a device's tables in the background, while proofs go on without them.
type tables struct {
	// sets are in order of gain. Z's scalars are always full width, and B's additions cost three
	// times the others'.
	sets   []tabledSet
	budget func() (int, error)
	bytes  atomic.Int64

	mutex    sync.Mutex
	due      int       // Proofs until the building starts.
	building *building // Nil until then.
}

type building struct {
	cancel context.CancelFunc
	done   chan struct{}
	tabled []tabledSet
	err    error
}

func (t *tables) proved() {
	t.mutex.Lock()
	t.due--
	due := t.due
	t.mutex.Unlock()
	if due == 0 {
		t.start()
	}
}

func (t *tables) start() *building {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.building == nil {
		ctx, cancel := context.WithCancel(context.Background())
		b := &building{cancel: cancel, done: make(chan struct{})}
		go func() {
			defer close(b.done)
			if b.err = t.build(ctx, b); b.err != nil && ctx.Err() != nil {
				b.err = errTablesGaveWay
			}
		}()
		t.building = b
	}
	return t.building
}

func (t *tables) build(ctx context.Context, b *building) error {
	budget, err := t.budget()
	for _, set := range t.sets {
		if err != nil {
			break
		}
		var used int
		if used, err = set.Precompute(ctx, budget); used > 0 {
			b.tabled, budget = append(b.tabled, set), budget-used
			t.bytes.Add(int64(used))
		}
	}
	return err
}

func (b *building) wait(ctx context.Context) error {
	select {
	case <-b.done:
		return b.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *tables) exist() bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.building == nil {
		return false
	}
	select {
	case <-t.building.done:
		return len(t.building.tabled) > 0
	default:
		return true
	}
}

// stop returns the sets that have tables, once nothing is being built.
func (t *tables) stop() []tabledSet {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	b := t.building
	if t.building, t.due = nil, proofsAfterLosing; b == nil {
		return nil
	}
	b.cancel()
	<-b.done
	return b.tabled
}

func (t *tables) drop() error {
	for _, set := range t.stop() {
		if err := set.reload(); err != nil {
			return err
		}
	}
	t.bytes.Store(0)
	return nil
}
