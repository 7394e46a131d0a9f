package circom

import (
	"context"
	"iter"
	"sync"

	"github.com/gnitro/gnitro/internal/support/stages"
)

// chunkPoints fill a card several times over, and bound the memory of a step that streams. Tests lower it.
var chunkPoints = 1 << 19

// lookahead is how many jobs of a queue run or wait for their reader. It is a few more than a card runs at once, so
// that the card stays busy while results are written and hashed.
const lookahead = 6

// chunks covers [0, n) with ranges of at most size.
func chunks(n, size int) iter.Seq2[int, int] {
	return func(yield func(begin, end int) bool) {
		for begin := 0; begin < n; begin += size {
			if !yield(begin, min(begin+size, n)) {
				return
			}
		}
	}
}

// job makes a part of a file or of a hash's input. One that only checks returns no bytes.
type job func(context.Context) ([]byte, error)

// queue runs jobs side by side, ahead of a reader who takes their results in order.
type queue struct {
	ctx     context.Context
	cancel  context.CancelFunc
	waiting []job
	started []func() ([]byte, error)
	running sync.WaitGroup
}

// startQueue returns a queue that the caller must stop.
func startQueue(ctx context.Context, jobs ...job) *queue {
	q := &queue{waiting: jobs}
	q.ctx, q.cancel = context.WithCancel(ctx)
	q.fill()
	return q
}

func (q *queue) fill() {
	for len(q.waiting) > 0 && len(q.started) < lookahead {
		work := q.waiting[0]
		result := sync.OnceValues(func() ([]byte, error) {
			if err := q.ctx.Err(); err != nil {
				return nil, err
			}
			return work(q.ctx)
		})
		q.waiting, q.started = q.waiting[1:], append(q.started, result)
		q.running.Go(func() { _, _ = result() })
	}
}

// next waits for the result of the first job that has not been read. After a cancellation it fails even if that is ready.
func (q *queue) next() ([]byte, error) {
	data, err := q.started[0]()
	q.started[0], q.started = nil, q.started[1:]
	if err != nil {
		return nil, err
	}
	q.fill()
	return data, q.ctx.Err()
}

// take hands the next so many results to use, up to the first failure.
func (q *queue) take(count int, use func([]byte) error) error {
	for range count {
		data, err := q.next()
		if err != nil {
			return err
		}
		if err := use(data); err != nil {
			return err
		}
	}
	return nil
}

// stop cancels the jobs, and waits until none uses the back end, a file or a secret.
func (q *queue) stop() {
	q.cancel()
	q.running.Wait()
}

// runAll runs tasks side by side. Its error is that of the first in their order that fails.
func runAll(ctx context.Context, tasks ...func(context.Context) error) error {
	jobs := make([]job, len(tasks))
	for i, task := range tasks {
		jobs[i] = func(ctx context.Context) ([]byte, error) { return nil, task(ctx) }
	}
	q := startQueue(ctx, jobs...)
	defer q.stop()
	return q.take(len(jobs), func([]byte) error { return nil })
}

// runRounds is runAll for each list of tasks in turn, up to the first failure.
func runRounds(ctx context.Context, rounds ...[]func(context.Context) error) error {
	for _, tasks := range rounds {
		if err := runAll(ctx, tasks...); err != nil {
			return err
		}
	}
	return nil
}

// stage returns work that reports its time under a name.
func stage(name string, work func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error { return stages.Run(ctx, name, func() error { return work(ctx) }) }
}

// ready is a job whose result exists already.
func ready(data []byte) job { return func(context.Context) ([]byte, error) { return data, nil } }
