package worker

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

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

// Consumer takes the jobs of one key for a worker.
type Consumer struct {
	*Worker
	circuit *catalog.Circuit
	prover  *prover.Prover
	log     *slog.Logger
	// slotsPerJob is the share of the worker that one of the circuit's jobs takes.
	slotsPerJob int64

	taking     context.Context
	stopTaking context.CancelFunc
	running    sync.WaitGroup
	// isRetired silences the warnings about a queue that is gone.
	isRetired atomic.Bool

	// missingSecrets is the set of the secrets whose lack has been logged. Only run uses it.
	missingSecrets map[string]bool
	// lastReturn is when the job that was postponed last comes back. Only run uses it.
	lastReturn time.Time

	mutex    sync.Mutex
	failures int
	resume   time.Time
}

// Start has the consumer take jobs, as soon as its worker runs.
func (c *Consumer) Start() {
	c.running.Go(func() {
		select {
		case <-c.started:
			c.run(c.taking)
		case <-c.taking.Done():
		}
	})
}

// Retire says that the key has left the folder, so that a server will remove its queue.
func (c *Consumer) Retire() { c.isRetired.Store(true) }

// Stop leaves all jobs that have not begun to others.
func (c *Consumer) Stop() { c.stopTaking() }

// Close stops, finishes the running jobs and unloads the key. It returns no error, since the only cause, a lost card,
// is reported by the worker's Run.
func (c *Consumer) Close() {
	c.Stop()
	c.running.Wait()
	c.prover.Close()
	c.consumers.Delete(c)
}

func (c *Consumer) run(ctx context.Context) {
	waiting := sync.OnceFunc(func() {
		if !c.isRetired.Load() {
			c.log.Warn("no server offers this circuit with this key yet")
		}
	})
	for ctx.Err() == nil {
		queue, err := c.store.JoinQueue(ctx, c.circuit.Queue, waiting)
		for err == nil {
			err = c.take(ctx, queue)
		}
		if ctx.Err() == nil && !c.isRetired.Load() {
			c.log.Warn("cannot take jobs for now", "error", err)
		}
		jobs.Sleep(ctx, rejoinPause)
	}
}

// take asks only for as many jobs as there are free slots, so that jobs wait for whichever worker is free first.
// It holds no slot while asking, since other circuits may need it.
func (c *Consumer) take(ctx context.Context, queue *jobs.Queue) error {
	jobs.Sleep(ctx, c.backoffLeft())
	room, err := c.waitForRoom(ctx)
	if err != nil {
		return err
	}
	if room < minTake {
		room = 1
	}
	// A job that NATS sent to a cancelled request would wait for its lease, so only the worker's end cancels one.
	leases, err := queue.Next(c.working, room)
	if err != nil {
		return err
	}
	// The records are read side by side, since a round trip for each would bound a small circuit's jobs a second.
	records, errs := make([]*jobs.Job, len(leases)), make([]error, len(leases))
	parallel.Among(len(leases), len(leases), 1, func(_, i, _ int) { records[i], errs[i] = c.store.Get(ctx, leases[i].ID) })

	for i, lease := range leases {
		switch {
		case err != nil || ctx.Err() != nil || c.backoffLeft() > 0:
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
func (c *Consumer) waitForRoom(ctx context.Context) (room int, err error) {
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

func (c *Consumer) start(ctx context.Context, lease *jobs.Lease, job *jobs.Job, slots int64) error {
	secret, err := c.secrets.For(ctx, job)
	if err != nil {
		c.postpone(lease, job, err)
		return nil
	}
	if err := c.slots.Acquire(ctx, slots); err != nil {
		return c.giveBack(lease, err)
	}
	c.busy.Add(1)
	c.running.Go(func() {
		release := sync.OnceFunc(func() {
			c.busy.Add(-1)
			c.slots.Release(slots)
		})
		defer release()
		c.attempt(context.WithoutCancel(ctx), lease, job, secret, release)
	})
	return nil
}

// giveBack returns a job that could not be started, and backs off.
func (c *Consumer) giveBack(lease *jobs.Lease, cause error) error {
	lease.Return()
	c.extendBackoff()
	return fmt.Errorf("job %s: %w", lease.ID, cause)
}

// postpone puts back a job whose secret this worker lacks, and holds up no other job. Another worker
// may have the secret. If nobody does, a server fails the job.
func (c *Consumer) postpone(lease *jobs.Lease, job *jobs.Job, cause error) {
	if !c.missingSecrets[job.Secret] {
		c.missingSecrets[job.Secret] = true
		c.log.Warn("leaving the jobs of one secret to other workers", "job", job.ID, "why", cause)
	}
	delay := max(minPostponement, time.Until(c.lastReturn)+postponementSpacing)
	c.lastReturn = time.Now().Add(delay)
	lease.Postpone(delay)
}

// extendBackoff leaves the circuit to healthier workers for a while, which doubles with each failure in a row.
func (c *Consumer) extendBackoff() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.resume = time.Now().Add(firstBackoff << min(c.failures, maxBackoffDoublings))
	c.failures++
}

func (c *Consumer) resetBackoff() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.failures, c.resume = 0, time.Time{}
}

func (c *Consumer) backoffLeft() time.Duration {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return time.Until(c.resume)
}
