// Package worker takes jobs from the queues of the keys that it holds, and proves them on one processor.
package worker

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"golang.org/x/sync/semaphore"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/service/internal/catalog"
	"github.com/gnitro/gnitro/service/internal/handoff"
	"github.com/gnitro/gnitro/service/internal/jobs"
)

// Config is what a process's workers share.
type Config struct {
	// MaxJobs is the most jobs at once. With 0, the number depends on their circuits.
	MaxJobs int
	Log     *slog.Logger
	Metrics *metrics.Set
	// InMemory is nil unless the server is in the same process.
	InMemory *handoff.Table
}

// Worker is a back end, whose capacity the jobs of its keys share.
type Worker struct {
	Backend backend.Backend

	number   int
	maxJobs  int
	log      *slog.Logger
	metrics  *metrics.Set
	inMemory *handoff.Table

	// consumers is the set of the *Consumer that are loaded.
	consumers sync.Map
	slots     *semaphore.Weighted
	// busy counts the running jobs and the head starts.
	busy atomic.Int64

	// started is closed once store and secrets are set.
	started chan struct{}
	store   *jobs.Store
	secrets *jobs.Keyring
	// working ends when the worker takes no more jobs.
	working context.Context
	stop    context.CancelCauseFunc
}

// New returns a worker with no keys. number tells it from the process's others, in the log and the metrics.
func New(number int, b backend.Backend, c Config) *Worker {
	w := &Worker{
		Backend: b, number: number, maxJobs: c.MaxJobs, log: c.Log.With("worker", number), metrics: c.Metrics, inMemory: c.InMemory,
		slots: semaphore.NewWeighted(allSlots), started: make(chan struct{}),
	}
	w.working, w.stop = context.WithCancelCause(context.Background())
	return w
}

// Load returns a consumer that has yet to be started, and that must be closed before the circuit is.
func (w *Worker) Load(ctx context.Context, circuit *catalog.Circuit) (*Consumer, error) {
	start := time.Now()
	p, err := circuit.Load(ctx, w.Backend)
	if w.NoteLoss(err); err != nil {
		return nil, err
	}
	maxJobs := cmp.Or(w.maxJobs, defaultJobs(p))
	c := &Consumer{
		Worker: w, circuit: circuit, prover: p, log: w.log.With("circuit", circuit.Name), missingSecrets: map[string]bool{},
		slotsPerJob: allSlots / int64(maxJobs),
	}
	c.taking, c.stopTaking = context.WithCancel(w.working)
	w.consumers.Store(c, struct{}{})
	c.log.Info("loaded", "backend", w.Backend.Name(), "device", w.Backend.Device(), "jobs", maxJobs, "ms", time.Since(start).Milliseconds())
	return c, nil
}

// defaultJobs is one on the CPU, where a proof already uses every core.
func defaultJobs(p *prover.Prover) int {
	if p.Backend().Name() == "cpu" {
		return 1
	}
	return p.Concurrency()
}

// NoteLoss stops the worker if an error from its back end says that the card is lost.
func (w *Worker) NoteLoss(err error) {
	if errors.Is(err, backend.ErrDeviceLost) {
		w.stop(err)
	}
}

// Loss returns the error with which the card was lost, or nil.
func (w *Worker) Loss() error {
	if cause := context.Cause(w.working); errors.Is(cause, backend.ErrDeviceLost) {
		return cause
	}
	return nil
}

// Run lets the consumers take jobs until ctx ends or the card is lost, which is an error. Closing a consumer finishes its running jobs.
func (w *Worker) Run(ctx context.Context, store *jobs.Store, secrets *jobs.Keyring) error {
	working := w.metrics.GetOrCreateGauge("gnitro_workers", nil)
	working.Inc()
	defer working.Dec()
	w.store, w.secrets = store, secrets
	close(w.started)
	defer context.AfterFunc(ctx, func() { w.stop(nil) })()
	<-w.working.Done()
	loss := w.Loss()
	if loss != nil {
		w.log.Error("the card has failed, and takes no more jobs", "error", loss)
	}
	return loss
}
