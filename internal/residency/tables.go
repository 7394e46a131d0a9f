package residency

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/gnitro/gnitro/backend"
)

// Building tables takes as long as a dozen proofs, and saves a fifth of each.
const (
	// proofsBeforeTables spares a program that proves once or twice.
	proofsBeforeTables = 2
	// proofsAfterEviction is for a key that has lost its tables to another. By then they would have paid
	// for themselves, so keys that evict each other in turn waste little.
	proofsAfterEviction = 64
)

// A failed building is tried again after some proofs, twice as many each time.
const (
	// firstBackoff is short, since a card that others have filled may soon have room again.
	firstBackoff = 4
	// longestBackoff keeps the time of buildings that always fail to about 1% of the proofs'.
	longestBackoff = 1024
)

var errTablesEvicted = fmt.Errorf("%w: the tables were evicted for other work on the card", backend.ErrNoMemory)

// tabledSet is a set of points on a device, or the vectors for batches, which come and go with the tables.
type tabledSet interface {
	Precompute(ctx context.Context, budget int) (int, error)
	// reload loads the set again, with no tables.
	reload() error
}

// tables builds a device's tables in the background, while proofs go on without them.
type tables struct {
	// sets are in order of gain. Z's scalars are always full width, and B's additions cost three
	// times the others'.
	sets []tabledSet
	// budget returns the bytes that tables may take beyond those that they hold.
	budget func(held int) (int, error)
	bytes  atomic.Int64
	// batch is the most proofs that the sets make room for.
	batch int

	mutex    sync.Mutex
	due      int       // Proofs until the building starts.
	backoff  int       // What due was set to after the last failure, or 0.
	building *building // Nil while one is due.
	// tabled holds the sets that have tables, and their bytes. While a building runs, it alone may use this.
	tabled map[tabledSet]int
}

type building struct {
	cancel context.CancelFunc
	done   chan struct{}
	err    error
}

func (t *tables) countProof() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.retireFailure()
	if t.due--; t.due == 0 {
		t.startLocked()
	}
}

// start does not wait for a backoff.
func (t *tables) start() *building {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.retireFailure()
	return t.startLocked()
}

func (t *tables) startLocked() *building {
	if t.building == nil {
		t.building = startBuilding(t.build)
	}
	return t.building
}

func startBuilding(build func(context.Context) error) *building {
	ctx, cancel := context.WithCancel(context.Background())
	b := &building{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(b.done)
		if b.err = build(ctx); b.err != nil && ctx.Err() != nil {
			b.err = errTablesEvicted
		}
	}()
	return b
}

// retireFailure makes another building due where the last has failed, or has found no memory for any table.
func (t *tables) retireFailure() {
	if b := t.building; b != nil && b.isDone() && (b.err != nil || len(t.tabled) == 0) {
		b.cancel()
		t.backoff = min(max(2*t.backoff, firstBackoff), longestBackoff)
		t.building, t.due = nil, t.backoff
	}
}

// build keeps the tables that an earlier attempt has finished.
func (t *tables) build(ctx context.Context) error {
	budget, err := t.budget(int(t.bytes.Load()))
	if err != nil {
		return err
	}
	if t.tabled == nil {
		t.tabled = map[tabledSet]int{}
	}
	for _, set := range t.sets {
		kept, err := set.Precompute(ctx, budget)
		if kept > 0 {
			t.tabled[set], budget = kept, budget-kept
			t.bytes.Add(int64(kept))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *building) isDone() bool {
	select {
	case <-b.done:
		return true
	default:
		return false
	}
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
	return t.building != nil && !t.building.isDone() || len(t.tabled) > 0
}

// built returns the bytes of each set's tables once there are some and no more will be built, and until then nil.
func (t *tables) built() map[tabledSet]int {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if b := t.building; b == nil || !b.isDone() || b.err != nil || len(t.tabled) == 0 {
		return nil
	}
	return t.tabled
}

// stop returns the sets that have tables, once nothing is being built.
func (t *tables) stop() map[tabledSet]int {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if b := t.building; b != nil {
		b.cancel()
		<-b.done
	}
	tabled := t.tabled
	t.building, t.tabled, t.due = nil, nil, proofsAfterEviction
	return tabled
}

func (t *tables) drop() error {
	tabled := t.stop()
	for _, set := range t.sets {
		if tabled[set] == 0 {
			continue
		}
		if err := set.reload(); err != nil {
			return err
		}
	}
	t.bytes.Store(0)
	return nil
}
