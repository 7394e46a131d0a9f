package program

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gnitro/gnitro/internal/generator/field"
	"github.com/gnitro/gnitro/internal/support/guard"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// workspace has the slots other than wires. Between runs it holds nothing but the constants.
type workspace struct {
	words []int64
	spare []field.Element
}

// The ranks of checks and calls lie between these.
const (
	damagedCode = 0
	noFailure   = math.MaxUint32
)

// run is one computation of a witness. After a failure it goes on, since one of a lower rank may yet come.
type run struct {
	ctx     context.Context
	program *Program

	waiting   []atomic.Int32 // By task: how many others it still waits for.
	ready     chan uint32
	remaining atomic.Int64

	mutex      sync.Mutex
	failedRank atomic.Uint32
	failure    Failure
}

// Run takes plain integers below p, and fills the wires in Montgomery form. With no number of workers it uses all
// cores. Its error is a *Failure, wraps ErrUndecided, or is the context's, unless the program is damaged.
func (p *Program) Run(ctx context.Context, inputs, wires []field.Element, workers int) error {
	if len(inputs) != p.inputs || len(wires) != p.wires {
		return fmt.Errorf("the program has %d inputs and %d wires, not %d and %d", p.inputs, p.wires, len(inputs), len(wires))
	}
	w := p.workspace()
	defer p.release(w)
	copy(w.spare, inputs)
	wires[0] = p.field.One

	r := p.newRun(ctx)
	if workers <= 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	work := func() {
		m := machine{run: r, field: p.field, wires: wires, spare: w.spare, words: w.words, small: smallElementsOf[p.field]()}
		m.work()
	}
	var others sync.WaitGroup
	for range min(workers, p.parallelism) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	switch rank := r.failedRank.Load(); {
	case ctx.Err() != nil, rank == noFailure:
		return ctx.Err()
	case rank == damagedCode:
		return fmt.Errorf("%w: it %s", errDamaged, r.failure.Message)
	}
	return errorOf(r.failure)
}

func (p *Program) workspace() *workspace {
	if w := p.takeIdle(); w != nil {
		return w
	}
	w := &workspace{words: make([]int64, p.wordSlots), spare: make([]field.Element, p.wideSlots)}
	copy(w.words, p.words)
	copy(w.spare[p.inputs:], p.constants)
	return w
}

func (p *Program) takeIdle() (w *workspace) {
	p.idleMutex.Lock()
	defer p.idleMutex.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		w, p.idle = p.idle[last], p.idle[:last]
	}
	return w
}

// release clears the secrets, and keeps at most one workspace for each core.
func (p *Program) release(w *workspace) {
	clear(w.spare[:p.inputs])
	parallel.Clear(w.spare[p.inputs+len(p.constants):])
	parallel.Clear(w.words[len(p.words):])
	p.idleMutex.Lock()
	defer p.idleMutex.Unlock()
	if len(p.idle) < runtime.GOMAXPROCS(0) {
		p.idle = append(p.idle, w)
	}
}

func (p *Program) newRun(ctx context.Context) *run {
	tasks := len(p.tasks) - 1
	r := &run{ctx: ctx, program: p, waiting: make([]atomic.Int32, tasks), ready: make(chan uint32, tasks)}
	r.failedRank.Store(noFailure)
	r.remaining.Store(int64(tasks))
	for _, task := range p.successors {
		r.waiting[task].Add(1)
	}
	for task := range r.waiting {
		if r.waiting[task].Load() == 0 {
			r.ready <- uint32(task)
		}
	}
	if tasks == 0 {
		close(r.ready)
	}
	return r
}

// fail keeps the failure with the lowest rank.
func (r *run) fail(rank uint32, failure Failure) {
	if rank >= r.failedRank.Load() {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if rank < r.failedRank.Load() {
		r.failedRank.Store(rank)
		r.failure = failure
	}
}

// isMoot reports whether nothing of the given rank can change the outcome. Such a call may have arguments that
// the .wasm would never have reached it with, on which it need not end.
func (r *run) isMoot(rank uint32) bool { return r.failedRank.Load() < rank || r.ctx.Err() != nil }

func (m *machine) work() {
	p := m.program
	for task := range m.ready {
		for more := true; more; task, more = m.complete(task) {
			if m.isMoot(damagedCode + 1) {
				continue
			}
			// Every slot is checked as it is used, so the code of a damaged file can only panic.
			err := guard.Recover(func() error {
				m.execute(p.code[p.tasks[task].Code:p.tasks[task+1].Code])
				return nil
			})
			if err != nil {
				m.fail(damagedCode, Failure{Message: err.Error()})
			}
		}
	}
	if m.interpreter != nil {
		m.interpreter.Wipe()
	}
}

// complete returns the first task that no longer waits, for the same worker, and queues the others.
func (r *run) complete(task uint32) (next uint32, found bool) {
	p := r.program
	for _, successor := range p.successors[p.tasks[task].Successors:p.tasks[task+1].Successors] {
		switch {
		case r.waiting[successor].Add(-1) != 0:
		case found:
			r.ready <- successor
		default:
			next, found = successor, true
		}
	}
	if r.remaining.Add(-1) == 0 {
		close(r.ready)
	}
	return next, found
}
