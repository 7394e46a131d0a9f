package residency

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gnitro/gnitro/internal/groth16"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/solver"
)

// Workspace is the groth16.Workspace of one proof. After a call that was cancelled, only Close may follow.
type Workspace[F, G1, G2 comparable] struct {
	*Key[F, G1, G2]
	buffer []F
	// giveBack wipes the buffer and returns it, once.
	giveBack func()
	// endSolving withdraws the solver's wish for cores, once.
	endSolving func()
	// holders counts the owner, and work that may go on in the background. The last gives the buffer back.
	holders atomic.Int32
	// partial is apart from the workspace, since a device goes on pointing to it.
	partial *groth16.PartialSums[G1, G2]
	steps   steps[F, G1, G2]
	// tail is the wires that the solver has left out of the buffer, or nil.
	tail *solver.Tail[F]
	// used is where the sums were computed.
	used *replica[F, G1, G2]
}

// wiresPerCore is about the least that a solver gives a core of its own.
const wiresPerCore = 1 << 15

// NewWorkspace waits while too many are in use. ctx must be the proof's, and the caller must close the result.
func (k *Key[F, G1, G2]) NewWorkspace(ctx context.Context) (*Workspace[F, G1, G2], error) {
	buffer, err := k.wires.borrow(ctx)
	if err != nil {
		return nil, err
	}
	w := &Workspace[F, G1, G2]{Key: k, buffer: buffer, giveBack: sync.OnceFunc(func() { k.wires.giveBack(buffer) })}
	w.partial = new(groth16.PartialSums[G1, G2])
	w.holders.Store(1)
	w.steps.ctx = ctx
	cores := min(1+len(buffer)/wiresPerCore, runtime.GOMAXPROCS(0))
	ops.WantCores(cores)
	w.endSolving = sync.OnceFunc(func() { ops.WantCores(-cores) })
	return w, nil
}

// Close wipes the wires and their sums, as soon as no work reads them.
func (w *Workspace[F, G1, G2]) Close() {
	w.endSolving()
	_ = w.waitForSteps() // Either Sums has reported this error, or the proof has failed with another.
	w.release()
}

func (w *Workspace[F, G1, G2]) release() {
	if w.holders.Add(-1) == 0 {
		w.giveBack()
		w.partial.Wipe()
	}
}

// Wires is memory from which an upload is fastest.
func (w *Workspace[F, G1, G2]) Wires() []F { return w.buffer }

// Sums completes what the steps have begun.
func (w *Workspace[F, G1, G2]) Sums(ctx context.Context, t *groth16.Transcript) (*groth16.Sums[G1, G2], error) {
	w.endSolving()
	if err := w.onCard(ctx, t); err != nil {
		return nil, w.completeOnHost(ctx, err)
	}
	if err := w.waitForSteps(); err != nil {
		return nil, err
	}
	return &w.partial.Sums, nil
}

// onCard does a proof's last work beside a step that is still running. If there is none it takes an idle
// processor, or else waits for one or for a place in another proof's batch.
func (w *Workspace[F, G1, G2]) onCard(ctx context.Context, t *groth16.Transcript) error {
	alone := func(d *device[F, G1, G2]) error { return w.complete(ctx, d, t) }
	if r := w.joinSteps(); r != nil {
		w.used = r
		return w.abandonable(ctx, func() error {
			defer w.leaveCard()
			return r.useHeld(alone)
		})
	}
	if t == nil && len(w.idle) == 0 && w.takesBatches() {
		return w.inBatch(ctx)
	}
	r, err := w.takeIdle(ctx, nil)
	if err != nil {
		return err
	}
	return w.useIdle(ctx, r, alone)
}

// useIdle loads the key if it has been evicted, and gives the replica back after work.
func (w *Workspace[F, G1, G2]) useIdle(ctx context.Context, r *replica[F, G1, G2], work func(*device[F, G1, G2]) error) error {
	w.used = r
	return w.abandonable(ctx, func() error {
		defer func() { w.idle <- r }()
		return r.useVectors(ctx, work)
	})
}

func (w *Workspace[F, G1, G2]) complete(ctx context.Context, d *device[F, G1, G2], t *groth16.Transcript) error {
	wires, err := w.wiresFor(ctx, d)
	if err != nil {
		return err
	}
	if err := d.Complete(ctx, w.partial, wires, w.giveBack, t); err != nil {
		return err
	}
	d.countProofs(1)
	return nil
}

// abandonable keeps the buffer until work has ended.
func (w *Workspace[F, G1, G2]) abandonable(ctx context.Context, work func() error) error {
	w.holders.Add(1)
	return abandonable(ctx, &w.background, func() error {
		defer w.release()
		return work()
	})
}

// Commit implements groth16.Committer.
func (k *Key[F, G1, G2]) Commit(ctx context.Context, i int, write func([]F)) (none G1, err error) {
	values, err := k.committed[i].borrow(ctx)
	if err != nil {
		return none, err
	}
	write(values)
	var commitment G1
	if err := abandonable(ctx, &k.background, func() error {
		defer k.background.Go(func() { k.committed[i].giveBack(values) }) // The solver need not wait for the wiping.
		return k.next().use(ctx, func(d *device[F, G1, G2]) (err error) {
			commitment, err = d.committers[i].commit(ctx, values)
			return err
		})
	}); err != nil {
		return none, err
	}
	return commitment, nil
}

// cancelGrace is how long a cancelled call waits for its work to stop. A card stops sooner, but an MSM
// on the CPU cannot be interrupted.
const cancelGrace = 100 * time.Millisecond

// abandonable returns work's error, or the context's if work is slow to notice that. work then ends in the
// background, so it must give back what it holds by itself, and the caller must not read what it writes.
func abandonable(ctx context.Context, background *sync.WaitGroup, work func() error) error {
	if ctx.Done() == nil {
		return work()
	}
	result := make(chan error, 1)
	background.Go(func() { result <- work() })
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
	}
	select {
	case <-result:
	case <-time.After(cancelGrace):
	}
	return ctx.Err()
}
