package residency

import (
	"context"
	"sync"
	"sync/atomic"
)

// While a proof is solved, an idle card sums the wires that are final, in a few large steps. A step is a set of whole
// MSMs, whose results the proof keeps. So a proof holds no card between steps, however slow its hints are.
const (
	// mostSteps bounds a proof's steps, since each reduces all the buckets again.
	mostSteps = 8
	// minStep is the fewest wires of a step. With fewer, its launches take longer than its additions.
	minStep = 1 << 17
)

// leastStep is 0 on the CPU, whose cores are the solver's, and for a circuit too small to cut.
func (k *Key[F, G1, G2]) leastStep() int {
	if k.replicas[0].isCPU() || k.shape.Wires < 2*minStep {
		return 0
	}
	return max(k.shape.Wires/mostSteps, minStep)
}

// steps is how a proof talks to the goroutine that takes its steps.
type steps struct {
	// solved is the number of final wires, and due the number from which another step is worth taking.
	solved, due atomic.Int64
	// wake is nil where no steps are taken.
	wake chan struct{}
	// end lets no further step start, waits for one that has, and returns its error. It may be called again.
	end func() error
}

func (w *Workspace[F, G1, G2]) startSteps(ctx context.Context) {
	if w.step == 0 {
		w.steps.end = func() error { return nil }
		return
	}
	stop, result := make(chan struct{}), make(chan error, 1)
	w.steps.wake = make(chan struct{}, 1)
	w.steps.due.Store(int64(w.step))
	w.steps.end = sync.OnceValue(func() error {
		close(stop)
		return abandonable(ctx, &w.background, func() error { return <-result })
	})
	w.holders.Add(1)
	w.background.Go(func() {
		err := w.takeSteps(ctx, stop)
		w.release()
		result <- err
	})
}

// Solved implements groth16.Workspace.
func (w *Workspace[F, G1, G2]) Solved(count int) {
	if w.steps.solved.Store(int64(count)); int64(count) >= w.steps.due.Load() {
		select {
		case w.steps.wake <- struct{}{}:
		default:
		}
	}
}

func (w *Workspace[F, G1, G2]) takeSteps(ctx context.Context, stop <-chan struct{}) error {
	for {
		select {
		case <-stop:
			return nil
		case <-w.steps.wake:
		}
		select {
		case <-stop: // Where both were ready, either may have been chosen.
			return nil
		default:
		}
		if err := w.tryStep(ctx, int(w.steps.solved.Load())); err != nil {
			return err
		}
	}
}

// tryStep sums up to count wires if a card is idle and has the key. It leaves the end of a solve to Sums, which
// would otherwise wait for a step that had only begun.
func (w *Workspace[F, G1, G2]) tryStep(ctx context.Context, count int) error {
	if int64(count) < w.steps.due.Load() || w.shape.Wires-count < w.step {
		return nil
	}
	r := w.tryTakeIdle()
	if r == nil {
		return nil
	}
	defer func() { w.idle <- r }()
	if r.get() == nil { // Keys that evict each other would be loaded for every step.
		return nil
	}
	w.steps.due.Store(int64(count + w.step))
	return r.useVectors(ctx, func(d *device[F, G1, G2]) error { return d.Extend(ctx, w.partial, w.buffer[:count]) })
}
