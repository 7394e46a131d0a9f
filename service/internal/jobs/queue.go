package jobs

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// CreateQueue makes or updates a circuit's. A job goes to another worker once its own has been silent
// for the lease.
func (s *Store) CreateQueue(ctx context.Context, name string, lease time.Duration) error {
	_, err := retry(ctx, func(ctx context.Context) (jetstream.Consumer, error) {
		// The record counts attempts, since not every delivery becomes one.
		return s.js.CreateOrUpdateConsumer(ctx, queueStream, jetstream.ConsumerConfig{
			Durable: name, FilterSubject: queuePrefix + name + ".*", AckWait: lease, MaxDeliver: -1, MaxAckPending: -1,
		})
	})
	return err
}

// Depth counts a queue's jobs that no worker has had yet, and those that one has and that have not ended.
func (s *Store) Depth(ctx context.Context, name string) (waiting, taken int, err error) {
	consumer, err := retry(ctx, func(ctx context.Context) (jetstream.Consumer, error) { return s.js.Consumer(ctx, queueStream, name) })
	if err != nil {
		return 0, 0, err
	}
	return int(consumer.CachedInfo().NumPending), consumer.CachedInfo().NumAckPending, nil
}

func (j *Job) queueSubject() string { return queuePrefix + j.Queue + "." + j.ID }

func (s *Store) enqueue(ctx context.Context, j *Job) error {
	_, err := s.publish(ctx, j.queueSubject(), []byte(j.ID), j.Deadline(), jetstream.WithMsgID(j.ID))
	return err
}

func (s *Store) dequeue(ctx context.Context, j *Job) error {
	_, err := retry(ctx, func(ctx context.Context) (struct{}, error) {
		message, err := s.queue.GetLastMsgForSubject(ctx, j.queueSubject())
		if err == nil {
			err = s.queue.DeleteMsg(ctx, message.Sequence)
		}
		return struct{}{}, err
	})
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil
	}
	return err
}

// Queue is where a worker takes one circuit's jobs.
type Queue struct {
	store    *Store
	consumer jetstream.Consumer
}

// JoinQueue waits for a server to have made the queue, and calls waiting each time that it finds none.
func (s *Store) JoinQueue(ctx context.Context, name string, waiting func()) (*Queue, error) {
	consumer, err := awaitCreation(ctx, waiting, func(ctx context.Context) (jetstream.Consumer, error) {
		return s.js.Consumer(ctx, queueStream, name)
	})
	return &Queue{s, consumer}, err
}

// Next returns nil if no job comes soon. The wait is short, since a NATS node takes it along when it dies.
func (q *Queue) Next(ctx context.Context) (*Lease, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	message, err := q.consumer.Next(jetstream.FetchContext(ctx))
	if errors.Is(err, nats.ErrTimeout) || errors.Is(err, context.DeadlineExceeded) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return q.store.newLease(message, q.consumer.CachedInfo().Config.AckWait), nil
}
