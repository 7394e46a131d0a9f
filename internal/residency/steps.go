package residency

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
)

// While a proof is solved, an idle card sums the wires that are final, in a few large steps. A step is a set of whole
// MSMs, whose results the proof keeps. So a proof holds no card between steps, however slow its hints are.
const (
	// mostSteps bounds a proof's steps, since each reduces all the buckets again.
	mostSteps = 8
	// firstStepShare makes the first step a third of the others, since the card is idle until it starts.
	firstStepShare = 3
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

// nextStep is the fewest wires of the step that follows so many.
func nextStep(step, taken int) int {
	if taken > 0 {
		return step
	}
	return max(step/firstStepShare, min(step, minStep))
}

// steps is the state of one proof's steps. The mutex guards all below it.
type steps[F, G1, G2 comparable] struct {
	ctx     context.Context
	running errgroup.Group

	mutex sync.Mutex
	// solved counts the first wires that are final, and taken those that steps have taken.
	solved, taken int
	// card is held while it has users: the step that is running, and Sums if it has joined that.
	card  *replica[F, G1, G2]
	users int
	// stopped lets no further step start.
	stopped bool
}

// Solved implements groth16.Workspace.
func (w *Workspace[F, G1, G2]) Solved(count int) {
	w.steps.mutex.Lock()
	defer w.steps.mutex.Unlock()
	w.steps.solved = count
	w.tryStep()
}

// tryStep needs the mutex, and never waits. It leaves the very end of a solve to Sums.
func (w *Workspace[F, G1, G2]) tryStep() {
	s := &w.steps
	if w.step == 0 || s.stopped || s.card != nil || s.solved-s.taken < nextStep(w.step, s.taken) || w.shape.Wires-s.solved < w.step/2 {
		return
	}
	if s.card = w.tryHold(); s.card == nil {
		return
	}
	s.taken, s.users = s.solved, 1
	w.holders.Add(1)
	card, solved := s.card, w.buffer[:s.taken]
	s.running.Go(func() error {
		defer w.release()
		defer w.leaveCard()
		return card.useHeld(func(d *device[F, G1, G2]) error { return d.Extend(s.ctx, w.partial, solved) })
	})
}

// leaveCard ends a use. A proof that is waiting gets the card before this one's next step can.
func (w *Workspace[F, G1, G2]) leaveCard() {
	s := &w.steps
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.users--; s.users == 0 {
		w.letGo(s.card)
		s.card = nil
	}
	w.tryStep()
}

// joinSteps stops further steps. If one is running it returns its card, which the caller must leave.
func (w *Workspace[F, G1, G2]) joinSteps() *replica[F, G1, G2] {
	s := &w.steps
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.stopped = true; s.card != nil {
		s.users++
	}
	return s.card
}

// waitForSteps stops further steps, and returns the first error of those that were taken.
func (w *Workspace[F, G1, G2]) waitForSteps() error {
	s := &w.steps
	s.mutex.Lock()
	s.stopped = true
	taken := s.taken
	s.mutex.Unlock()
	if taken == 0 {
		return nil
	}
	return abandonable(s.ctx, &w.background, s.running.Wait)
}
