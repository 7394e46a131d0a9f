package solver

import (
	"container/heap"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/support/guard"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// run is the state of one solve. It is kept for the next, so that solving allocates next to nothing.
type run[F comparable] struct {
	*program[F]
	*trust
	bound []boundHint[F]
	// direct has, for each shape, its native hint where that is trusted and need not be timed or compared, or else nil.
	direct []native[F]
	// pairHints says which of those opPair runs by itself.
	pairHints []pairHint
	// report is nil unless the calls of hints are timed.
	report func([]HintCalls)
	// isAudit is set where the wires are known, and the run only compares native hints with gnark's, up to an instruction.
	isAudit     bool
	lastAudited uint32

	machines []*machine[F]
	counters counters[F]
	// wireWords is all noWord between solves.
	wireWords []word

	ctx       context.Context
	wires     []F
	callbacks Callbacks[F]
	workers   int

	mutex    sync.Mutex
	wake     sync.Cond
	waiting  []uint32 // For each task, the number that it still needs.
	ready    readyTasks
	left     int
	progress progress
	failure  failure
	failed   atomic.Uint32 // failure.position, to read without the mutex.
}

// failure is the error of the instruction that gnark would have failed at first.
type failure struct {
	err      error
	position uint32
}

func newRun[F comparable](p *program[F], t *trust) *run[F] {
	r := &run[F]{program: p, trust: t, waiting: make([]uint32, len(p.tasks))}
	r.bound, r.direct = make([]boundHint[F], len(p.hints)), make([]native[F], len(p.shapes))
	r.pairHints = make([]pairHint, len(p.shapes))
	r.wireWords, r.progress.done = make([]word, p.Wires), make([]bool, len(p.tasks))
	r.wake.L, r.ready.tasks = &r.mutex, p.tasks
	return r
}

// execute runs the tasks [begin, end), unless ctx is cancelled. It waits for all the goroutines that it starts.
func (r *run[F]) execute(ctx context.Context, wires []F, callbacks Callbacks[F], workers, begin, end int) failure {
	r.ctx, r.wires, r.callbacks, r.workers = ctx, wires, callbacks, min(workers, runtime.GOMAXPROCS(0))
	r.convert.narrowAll(r.wireWords, wires[:r.Public+r.Secret])
	r.progress.reset()
	r.left, r.ready.ids, r.failure = end-begin, r.ready.ids[:0], failure{position: circuit.LastPosition}
	r.failed.Store(circuit.LastPosition)
	r.findReady(begin, end)
	count := max(min(r.workers, end-begin), 1)
	for len(r.machines) < count {
		r.machines = append(r.machines, newMachine(r))
	}
	// The caller's goroutine takes no tasks, since a hint may end the goroutine that calls it.
	var running sync.WaitGroup
	for _, m := range r.machines[:count] {
		running.Go(func() { r.work(m) })
	}
	running.Wait()

	r.wipeWords()
	r.counters.wipe(r.workers)
	r.ctx, r.wires, r.callbacks = nil, nil, Callbacks[F]{}
	clear(r.bound)
	return r.failure
}

// findReady takes the tasks before begin as done. Those from end on wait for one more, and so for ever.
func (r *run[F]) findReady(begin, end int) {
	for id := range r.tasks {
		if r.waiting[id] = r.tasks[id].needs; id >= end {
			r.waiting[id]++
		}
	}
	for id := range r.tasks[:end] {
		if id >= begin {
			if r.waiting[id] == 0 {
				r.ready.push(uint32(id))
			}
			continue
		}
		for _, successor := range r.tasks[id].successors {
			r.waiting[successor]--
		}
	}
}

// wipeGrain is the number of pages of words that a core wipes at a time, in about 50 µs.
const wipeGrain = 128

func (r *run[F]) wipeWords() {
	parallel.Among(r.workers, len(r.wordPages), wipeGrain, func(_, begin, end int) {
		for _, page := range r.wordPages[begin:end] {
			words := r.wireWords[int(page)*pageWires:]
			clear(words[:min(len(words), pageWires)])
		}
	})
}

// work runs tasks until none is left. A task that ends abruptly ends the solve.
func (r *run[F]) work(m *machine[F]) {
	defer m.wipeScratch()
	returned := false
	defer func() {
		if !returned {
			r.abort(&HintError{m.hints.latest, guard.ErrGoexit})
		}
	}()
	for id := r.next(noTask); id != noTask; id = r.next(id) {
		if err := m.executeGuarded(&r.tasks[id]); err != nil {
			r.abort(err)
		}
	}
	returned = true
}

const noTask = -1

// next notes that a task is done, unless it is noTask, and waits for the ready task with the highest
// rank. It returns noTask once the solve is over.
func (r *run[F]) next(done int) int {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if done != noTask && r.left > 0 {
		r.reportProgress(done)
		for _, id := range r.tasks[done].successors {
			if r.waiting[id]--; r.waiting[id] == 0 {
				r.ready.push(id)
			}
		}
		if r.left--; r.ctx.Err() != nil {
			r.left = 0
		}
	}
	for r.left > 0 && len(r.ready.ids) == 0 {
		r.wake.Wait()
	}
	if r.left <= 0 {
		r.wake.Broadcast()
		return noTask
	}
	id := r.ready.pop()
	if len(r.ready.ids) > 0 {
		r.wake.Signal()
	}
	return int(id)
}

// abort ends the solve with an error that no broken constraint can take the place of.
func (r *run[F]) abort(err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.failure, r.left = failure{err: err}, 0
	r.wake.Broadcast()
}

// fail notes an instruction's failure. The solve goes on, since an earlier constraint may be the
// real cause, but it calls no hint that gnark would not have reached.
func (r *run[F]) fail(instruction uint32, err error) {
	position := r.Position(instruction)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if position < r.failure.position {
		r.failure = failure{err, position}
		r.failed.Store(position)
	}
}

// isAfterFailure reports whether gnark would have stopped before an instruction.
func (r *run[F]) isAfterFailure(instruction uint32) bool {
	position := r.failed.Load()
	return position != circuit.LastPosition && r.Position(instruction) >= position
}

// readyTasks is a heap by rank. push and pop move the ids themselves, since boxing one would allocate.
type readyTasks struct {
	tasks []task
	ids   []uint32
}

func (h *readyTasks) Len() int           { return len(h.ids) }
func (h *readyTasks) Less(i, j int) bool { return h.tasks[h.ids[i]].rank > h.tasks[h.ids[j]].rank }
func (h *readyTasks) Swap(i, j int)      { h.ids[i], h.ids[j] = h.ids[j], h.ids[i] }
func (h *readyTasks) Push(any)           {}
func (h *readyTasks) Pop() any           { return nil }

func (h *readyTasks) push(id uint32) {
	h.ids = append(h.ids, id)
	heap.Push(h, nil)
}

func (h *readyTasks) pop() uint32 {
	heap.Pop(h)
	id := h.ids[len(h.ids)-1]
	h.ids = h.ids[:len(h.ids)-1]
	return id
}
