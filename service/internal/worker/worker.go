// Package worker takes jobs from the queues of the circuits that it holds, and proves them on one processor.
package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"golang.org/x/sync/semaphore"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/support/parallel"
	"github.com/gnitro/gnitro/prover"
	"github.com/gnitro/gnitro/service/internal/catalog"
	"github.com/gnitro/gnitro/service/internal/jobs"
)

const (
	// rejoinPause keeps a worker that cannot reach its queue from flooding NATS and the log.
	rejoinPause = 500 * time.Millisecond
	// firstBackoff outlasts the delay of a returned job, so that another worker gets it first.
	firstBackoff = 500 * time.Millisecond
	// maxBackoffDoublings caps the backoff at 32 s, so that a worker which has recovered is soon used again.
	maxBackoffDoublings = 6
	// minPostponement is how long a job whose secret a worker lacks stays out of the queue, at least.
	minPostponement = 500 * time.Millisecond
	// postponementSpacing separates the returns of such jobs. NATS delivers them before new jobs, and
	// putting one back takes two round trips, so this leaves most of the time to the new ones.
	postponementSpacing = 50 * time.Millisecond
	// allSlots is a worker's capacity. It is so large that any number of jobs divides it closely enough.
	allSlots int64 = 1 << 40
	// minTake is the least room for which a worker takes several jobs in one request. With less it is keeping up, or has
	// large witnesses, behind which such a request may time out on a slow link and leave its jobs to wait for the lease.
	minTake = 8
	// maxTake is the most jobs that one request takes from a queue.
	maxTake = 64
)

// Worker is a back end with its keys loaded.
type Worker struct {
	log       *slog.Logger
	metrics   *metrics.Set
	consumers []*consumer
	slots     *semaphore.Weighted

	store   *jobs.Store
	secrets *jobs.Keyring
	running sync.WaitGroup
	stop    context.CancelCauseFunc
}

// consumer takes one circuit's jobs for a worker.
type consumer struct {
	*Worker
	circuit *catalog.Circuit
	prover  *prover.Prover
	log     *slog.Logger
	// slotsPerJob is the share of the worker that one of the circuit's jobs takes.
	slotsPerJob int64

	// missingSecrets is the set of the secrets whose lack has been logged. Only run uses it.
	missingSecrets map[string]bool
	// lastReturn is when the job that was postponed last comes back. Only run uses it.
	lastReturn time.Time

	mutex    sync.Mutex
	failures int
	resume   time.Time
}

// Load returns a worker that takes up to maxJobs jobs at once. With 0, the number depends on their circuits.
func Load(ctx context.Context, circuits catalog.Catalog, b backend.Backend, maxJobs int, log *slog.Logger, set *metrics.Set) (*Worker, error) {
	w := &Worker{log: log, metrics: set, slots: semaphore.NewWeighted(allSlots)}
	for _, c := range circuits {
		start := time.Now()
		p, err := c.Load(b)
		if err == nil {
			w.consumers = append(w.consumers, &consumer{
				Worker: w, circuit: c, prover: p, log: log.With("circuit", c.Name), missingSecrets: map[string]bool{},
				slotsPerJob: allSlots / int64(cmp.Or(maxJobs, defaultJobs(p))),
			})
			err = ctx.Err()
		}
		if err != nil {
			w.Close()
			return nil, err
		}
		log.Info("loaded", "circuit", c.Name, "backend", b.Name(), "device", b.Device(), "jobs", cmp.Or(maxJobs, defaultJobs(p)), "ms", time.Since(start).Milliseconds())
	}
	return w, nil
}

// defaultJobs is one on the CPU, where a proof already uses every core.
func defaultJobs(p *prover.Prover) int {
	if p.Backend().Name() == "cpu" {
		return 1
	}
	return p.Concurrency()
}

// Close unloads the keys. It returns no error, since the only cause, a lost card, has been reported by Run.
func (w *Worker) Close() {
	for _, c := range w.consumers {
		c.prover.Close()
	}
}

// Run takes jobs until ctx ends or the card is lost, which is an error, and then finishes those that are running.
func (w *Worker) Run(ctx context.Context, store *jobs.Store, secrets *jobs.Keyring) error {
	working := w.metrics.GetOrCreateGauge("gnitro_workers", nil)
	working.Inc()
	defer working.Dec()
	w.store, w.secrets = store, secrets
	ctx, w.stop = context.WithCancelCause(ctx)
	for _, c := range w.consumers {
		w.running.Go(func() { c.run(ctx) })
	}
	w.running.Wait()
	if cause := context.Cause(ctx); errors.Is(cause, backend.ErrDeviceLost) {
		w.log.Error("the card has failed, and takes no more jobs", "error", cause)
		return cause
	}
	return nil
}

func (c *consumer) run(ctx context.Context) {
	waiting := sync.OnceFunc(func() { c.log.Warn("no server offers this circuit with this key yet") })
	for ctx.Err() == nil {
		queue, err := c.store.JoinQueue(ctx, c.circuit.Queue, waiting)
		for err == nil {
			err = c.take(ctx, queue)
		}
		if ctx.Err() == nil {
			c.log.Warn("cannot take jobs for now", "error", err)
			jobs.Sleep(ctx, rejoinPause)
		}
	}
}

// take asks only for as many jobs as there are free slots, so that jobs wait for whichever worker is free first.
// It holds no slot while asking, since other circuits may need it.
func (c *consumer) take(ctx context.Context, queue *jobs.Queue) error {
	jobs.Sleep(ctx, c.backoffLeft())
	room, err := c.waitForRoom(ctx)
	if err != nil {
		return err
	}
	if room < minTake {
		room = 1
	}
	leases, err := queue.Next(ctx, room)
	if err != nil {
		return err
	}
	// The records are read side by side, since a round trip for each would bound a small circuit's jobs a second.
	records, errs := make([]*jobs.Job, len(leases)), make([]error, len(leases))
	parallel.Among(len(leases), len(leases), 1, func(_, i, _ int) { records[i], errs[i] = c.store.Get(ctx, leases[i].ID) })

	for i, lease := range leases {
		switch {
		case err != nil || c.backoffLeft() > 0:
			lease.Return()
		case jobs.IsOver(records[i], errs[i]):
			err = lease.Close(context.WithoutCancel(ctx))
		case errs[i] != nil:
			err = c.giveBack(lease, errs[i])
		case runsAlone(records[i]): // The later ones would wait for it, while other workers may be free.
			for _, later := range leases[i+1:] {
				later.Return()
			}
			return c.start(ctx, lease, records[i], allSlots)
		default:
			err = c.start(ctx, lease, records[i], c.slotsPerJob)
		}
	}
	return err
}

// waitForRoom returns the number of the circuit's jobs that could start now, once there is any.
func (c *consumer) waitForRoom(ctx context.Context) (room int, err error) {
	if err := c.slots.Acquire(ctx, c.slotsPerJob); err != nil {
		return 0, err
	}
	for room = 1; room < maxTake && c.slots.TryAcquire(c.slotsPerJob); {
		room++
	}
	c.slots.Release(int64(room) * c.slotsPerJob)
	return room, nil
}

// runsAlone holds for a last attempt, so that a job which kills its worker cannot use up the attempts of other jobs.
func runsAlone(job *jobs.Job) bool { return job.Attempts > 0 && job.Attempts == job.MaxAttempts-1 }

func (c *consumer) start(ctx context.Context, lease *jobs.Lease, job *jobs.Job, slots int64) error {
	secret, err := c.secrets.For(ctx, job)
	if err != nil {
		c.postpone(lease, job, err)
		return nil
	}
	if err := c.slots.Acquire(ctx, slots); err != nil {
		return c.giveBack(lease, err)
	}
	c.running.Go(func() {
		release := sync.OnceFunc(func() { c.slots.Release(slots) })
		defer release()
		c.attempt(context.WithoutCancel(ctx), lease, job, secret, release)
	})
	return nil
}

// giveBack returns a job that could not be started, and backs off.
func (c *consumer) giveBack(lease *jobs.Lease, cause error) error {
	lease.Return()
	c.extendBackoff()
	return fmt.Errorf("job %s: %w", lease.ID, cause)
}

// postpone puts back a job whose secret this worker lacks, and holds up no other job. Another worker
// may have the secret. If nobody does, a server fails the job.
func (c *consumer) postpone(lease *jobs.Lease, job *jobs.Job, cause error) {
	if !c.missingSecrets[job.Secret] {
		c.missingSecrets[job.Secret] = true
		c.log.Warn("leaving the jobs of one secret to other workers", "job", job.ID, "why", cause)
	}
	delay := max(minPostponement, time.Until(c.lastReturn)+postponementSpacing)
	c.lastReturn = time.Now().Add(delay)
	lease.Postpone(delay)
}

// extendBackoff leaves the circuit to healthier workers for a while, which doubles with each failure in a row.
func (c *consumer) extendBackoff() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.resume = time.Now().Add(firstBackoff << min(c.failures, maxBackoffDoublings))
	c.failures++
}

func (c *consumer) resetBackoff() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.failures, c.resume = 0, time.Time{}
}

func (c *consumer) backoffLeft() time.Duration {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return time.Until(c.resume)
}
