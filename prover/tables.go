package prover

import (
	"context"
	"sync"
	"sync/atomic"
)

// tables builds a device's tables once, in the background, while proofs go on without them.
type tables struct {
	proofs atomic.Int64
	start  func()
	cancel context.CancelFunc
	done   chan struct{}
	err    error
}

func newTables(build func(context.Context) error) *tables {
	ctx, cancel := context.WithCancel(context.Background())
	t := &tables{cancel: cancel, done: make(chan struct{})}
	t.start = sync.OnceFunc(func() {
		go func() {
			defer close(t.done)
			if t.err = ctx.Err(); t.err == nil {
				t.err = build(ctx)
			}
		}()
	})
	return t
}

// proved starts the building after a second proof. It takes as long as a dozen proofs, which a
// program that proves once should not pay for.
func (t *tables) proved() {
	if t.proofs.Add(1) == 2 {
		t.start()
	}
}

func (t *tables) wait(ctx context.Context) error {
	t.start()
	select {
	case <-t.done:
		return t.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// stop returns once nothing is being built, and nothing will be.
func (t *tables) stop() {
	t.cancel()
	_ = t.wait(context.Background())
}

// buildTables spends a budget on the base sets in order of gain. Z's scalars are always full width,
// and B's additions cost three times the others'. A negative budget is half of what is free.
func (d *device[F, G1, G2]) buildTables(ctx context.Context, budget int) error {
	free, err := d.session.FreeMemory()
	if err != nil {
		return err
	}
	if budget = min(budget, free); budget < 0 {
		budget = free / 2
	}
	sets := []func(context.Context, int) (int, error){d.z.Precompute, d.b.Precompute, d.a.Precompute, d.k.Precompute}
	for i, c := range d.committers {
		sets = append(sets, c.basis.Precompute, d.knowledge[i].Precompute)
	}
	for _, precompute := range sets {
		used, err := precompute(ctx, budget)
		if err != nil {
			return err
		}
		budget -= max(used, 0)
	}
	return nil
}
