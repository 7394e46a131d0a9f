package jobs

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Lease keeps a job from other workers until Close or Return. NATS may still hand it to one, so every
// change to the record is conditional, and the first to end the job wins.
type Lease struct {
	ID string

	store   *Store
	message jetstream.Msg
	holder  string
	stop    context.CancelFunc
}

const (
	// renewalsPerLease lets a few renewals be lost or late before the lease runs out.
	renewalsPerLease = 4
	// maxRenewalPause keeps the lease even if a server has shortened it since this worker joined.
	maxRenewalPause = time.Second
	// returnDelay gives a worker that returns a job time to stop asking for jobs, so that another gets it.
	returnDelay = 250 * time.Millisecond
	// maxCauseLength keeps a record within a message, since a circuit's debug information can be of any length.
	maxCauseLength = 2000
)

func (s *Store) newLease(message jetstream.Msg, length time.Duration) *Lease {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		pause := min(length/renewalsPerLease, maxRenewalPause)
		for Sleep(ctx, pause); ctx.Err() == nil; Sleep(ctx, pause) {
			_ = message.InProgress()
		}
	}()
	return &Lease{string(message.Data()), s, message, rand.Text(), stop}
}

// Begin counts an attempt, or fails a job that has used up its attempts.
func (l *Lease) Begin(ctx context.Context, j *Job) (*Job, error) {
	return l.store.update(ctx, j, func(j *Job) {
		switch {
		case j.Holder == l.holder:
		case j.Attempts >= j.MaxAttempts:
			j.fail(GaveUp, fmt.Sprintf("attempt %d of %d ended with its worker lost", j.Attempts, j.MaxAttempts))
		default:
			j.Status, j.Attempts, j.Holder, j.Started = Running, j.Attempts+1, l.holder, time.Now().UTC()
		}
	})
}

// Succeed ends the job with a proof.
func (l *Lease) Succeed(ctx context.Context, j *Job, r *Result) (*Job, error) {
	return l.store.update(ctx, j, func(j *Job) { j.succeed(r) })
}

// Refuse fails the job with one of the codes, however many attempts it has left.
func (l *Lease) Refuse(ctx context.Context, j *Job, code string, cause error) (*Job, error) {
	return l.store.update(ctx, j, func(j *Job) { j.fail(code, truncate(cause)) })
}

// Fail ends the attempt, and the job too if that was its last.
func (l *Lease) Fail(ctx context.Context, j *Job, cause error) (*Job, error) {
	return l.store.update(ctx, j, func(j *Job) {
		switch {
		case j.Holder != l.holder:
		case j.Attempts >= j.MaxAttempts:
			j.fail(GaveUp, fmt.Sprintf("attempt %d of %d failed: %s", j.Attempts, j.MaxAttempts, truncate(cause)))
		default:
			j.Status = Queued
		}
	})
}

func truncate(cause error) string { return fmt.Sprintf("%.*s", maxCauseLength, cause.Error()) }

// Close removes the witness and the queue's message of a job that has ended or is gone. If it fails,
// NATS delivers the job again, to be closed then.
func (l *Lease) Close(ctx context.Context) error {
	defer l.stop()
	if validID.MatchString(l.ID) {
		if err := l.store.dropWitness(ctx, l.ID); err != nil {
			return err
		}
	}
	return l.message.Ack()
}

// Return puts the job back in its queue.
func (l *Lease) Return() { l.Postpone(returnDelay) }

// Postpone puts the job back in its queue, where no worker gets it before the delay has passed.
func (l *Lease) Postpone(delay time.Duration) {
	l.stop()
	_ = l.message.NakWithDelay(delay) // If this is lost, the job returns when the lease runs out.
}
