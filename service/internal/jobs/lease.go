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

func (s *Store) newLease(message jetstream.Msg, length time.Duration) *Lease {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		// The cap keeps the lease if a server has shortened it since this worker joined.
		for Sleep(ctx, min(length/4, time.Second)); ctx.Err() == nil; Sleep(ctx, min(length/4, time.Second)) {
			_ = message.InProgress()
		}
	}()
	return &Lease{string(message.Data()), s, message, rand.Text(), stop}
}

// Begin counts an attempt, or ends a job that has had all of its own.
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

// Refuse ends the job for its witness.
func (l *Lease) Refuse(ctx context.Context, j *Job, cause error) (*Job, error) {
	return l.store.update(ctx, j, func(j *Job) { j.fail(InvalidWitness, brief(cause)) })
}

// Fail ends the attempt, and the job too if that was its last.
func (l *Lease) Fail(ctx context.Context, j *Job, cause error) (*Job, error) {
	return l.store.update(ctx, j, func(j *Job) {
		switch {
		case j.Holder != l.holder:
		case j.Attempts >= j.MaxAttempts:
			j.fail(GaveUp, fmt.Sprintf("attempt %d of %d failed: %s", j.Attempts, j.MaxAttempts, brief(cause)))
		default:
			j.Status = Queued
		}
	})
}

// brief keeps a record within a message, since a circuit's debug information can be of any length.
func brief(err error) string { return fmt.Sprintf("%.2000s", err.Error()) }

// Close is for a job that has ended or is gone. If it fails, the job comes round again to be closed.
func (l *Lease) Close(ctx context.Context) error {
	defer l.stop()
	if validID.MatchString(l.ID) {
		if err := l.store.dropWitness(ctx, l.ID); err != nil {
			return err
		}
	}
	return l.message.Ack()
}

// Return puts the job back. The delay lets this worker's other requests for jobs lapse first.
func (l *Lease) Return() {
	l.stop()
	_ = l.message.NakWithDelay(250 * time.Millisecond) // Otherwise the lease runs out.
}
