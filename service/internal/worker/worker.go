// Package worker takes jobs from the queues of the circuits that it holds, and proves them on one processor.
package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"golang.org/x/sync/semaphore"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/service/internal/catalog"
	"github.com/gnitro/gnitro/service/internal/jobs"
)

// Worker is a back end with its keys loaded.
type Worker struct {
	log     *slog.Logger
	metrics *metrics.Set
	lines   []*line
	width   int64
	slots   *semaphore.Weighted

	store   *jobs.Store
	secrets *jobs.Keyring
	inHand  sync.WaitGroup
	stop    context.CancelCauseFunc
}

// line is a worker's part in one circuit.
type line struct {
	*Worker
	circuit *catalog.Circuit
	prover  *prover.Prover
	log     *slog.Logger

	mutex    sync.Mutex
	failures int
	resume   time.Time
}

// Load returns a worker that takes up to width jobs at once.
func Load(ctx context.Context, circuits catalog.Catalog, b backend.Backend, width int, log *slog.Logger, set *metrics.Set) (*Worker, error) {
	w := &Worker{log: log, metrics: set, width: int64(width), slots: semaphore.NewWeighted(int64(width))}
	for _, c := range circuits {
		start := time.Now()
		p, err := c.Load(b)
		if err == nil {
			w.lines = append(w.lines, &line{Worker: w, circuit: c, prover: p, log: log.With("circuit", c.Name)})
			err = ctx.Err()
		}
		if err != nil {
			w.Close()
			return nil, err
		}
		log.Info("loaded", "circuit", c.Name, "backend", b.Name(), "device", b.Device(), "ms", time.Since(start).Milliseconds())
	}
	return w, nil
}

// Close unloads the keys. It has no error to give, since a lost card's has been reported.
func (w *Worker) Close() {
	for _, l := range w.lines {
		l.prover.Close()
	}
}

// Run takes jobs until ctx ends or the card is lost, which is an error, and then finishes those in hand.
func (w *Worker) Run(ctx context.Context, store *jobs.Store, secrets *jobs.Keyring) error {
	working := w.metrics.GetOrCreateGauge("gnitro_workers", nil)
	working.Inc()
	defer working.Dec()
	w.store, w.secrets = store, secrets
	ctx, w.stop = context.WithCancelCause(ctx)
	for _, l := range w.lines {
		w.inHand.Go(func() { l.run(ctx) })
	}
	w.inHand.Wait()
	if cause := context.Cause(ctx); errors.Is(cause, backend.ErrDeviceLost) {
		w.log.Error("the card has failed, and takes no more jobs", "error", cause)
		return cause
	}
	return nil
}

func (l *line) run(ctx context.Context) {
	waiting := sync.OnceFunc(func() { l.log.Warn("no server offers this circuit with this key yet") })
	for ctx.Err() == nil {
		queue, err := l.store.JoinQueue(ctx, l.circuit.Queue, waiting)
		for err == nil {
			err = l.take(ctx, queue)
		}
		if ctx.Err() == nil {
			l.log.Warn("cannot take jobs for now", "error", err)
			jobs.Sleep(ctx, 500*time.Millisecond)
		}
	}
}

// take asks for a job only while a slot is free, so that jobs wait for whichever worker is free first.
// It holds none while asking, since other circuits may need it.
func (l *line) take(ctx context.Context, queue *jobs.Queue) error {
	jobs.Sleep(ctx, l.pause())
	if err := l.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	l.slots.Release(1)
	lease, err := queue.Next(ctx)
	if lease == nil {
		return err
	}
	if l.pause() > 0 {
		lease.Return()
		return nil
	}
	job, err := l.store.Get(ctx, lease.ID)
	if errors.Is(err, jobs.ErrNoJob) || err == nil && job.HasEnded() {
		return lease.Close(context.WithoutCancel(ctx))
	}
	if err == nil {
		err = l.start(ctx, lease, job)
	}
	if err != nil {
		lease.Return()
		l.backOff()
		return fmt.Errorf("job %s: %w", lease.ID, err)
	}
	return nil
}

func (l *line) start(ctx context.Context, lease *jobs.Lease, job *jobs.Job) error {
	secret, err := l.secrets.For(ctx, job)
	if err != nil {
		return err
	}
	// A last attempt runs alone, so that a job which kills its worker cannot use up those of its neighbours.
	slots := int64(1)
	if job.Attempts > 0 && job.Attempts == job.MaxAttempts-1 {
		slots = l.width
	}
	if err := l.slots.Acquire(ctx, slots); err != nil {
		return err
	}
	l.inHand.Go(func() {
		release := sync.OnceFunc(func() { l.slots.Release(slots) })
		defer release()
		l.attempt(context.WithoutCancel(ctx), lease, job, secret, release)
	})
	return nil
}

// backOff leaves the circuit to healthier workers for a while, which doubles with each failure in a row.
func (l *line) backOff() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.resume = time.Now().Add(500 * time.Millisecond << min(l.failures, 6))
	l.failures++
}

func (l *line) forgive() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.failures, l.resume = 0, time.Time{}
}

func (l *line) pause() time.Duration {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return time.Until(l.resume)
}
