package jobs

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

func (s *Store) consumer(ctx context.Context, name string) (jetstream.Consumer, error) {
	return retry(ctx, s.conn, func(ctx context.Context) (jetstream.Consumer, error) { return s.js.Consumer(ctx, queueStream, name) })
}

// Depth counts a circuit's jobs, for its earlier keys too, that no worker has had yet, and those that one has had and
// not yet removed. It is for a server's store, and repairs that if the current queue is gone.
func (s *Store) Depth(ctx context.Context, circuit string) (waiting, taken int, err error) {
	for queue, isCurrent := range s.offers.queuesOf(circuit) {
		consumer, err := s.consumer(ctx, queue)
		if isAbsent(err) && !isCurrent {
			s.offers.forget(queue)
			continue
		}
		if isAbsent(err) {
			if err = s.Repair(ctx); err == nil {
				consumer, err = s.consumer(ctx, queue)
			}
		}
		if err != nil {
			return 0, 0, err
		}
		waiting, taken = waiting+int(consumer.CachedInfo().NumPending), taken+consumer.CachedInfo().NumAckPending
	}
	return waiting, taken, nil
}

// Unfinished returns the set of a circuit's jobs that have not ended. It is exact where Depth is not,
// since a job leaves its queue a moment after it ends, but it reads the record of each taken job.
func (s *Store) Unfinished(ctx context.Context, circuit string) (map[string]bool, error) {
	unfinished := map[string]bool{}
	for queue, isCurrent := range s.offers.queuesOf(circuit) {
		ended, err := s.endedInQueue(ctx, queue)
		if err != nil && (isCurrent || !isAbsent(err)) {
			return nil, err
		}
		ids, err := s.queued(ctx, queue)
		if err != nil {
			return nil, err
		}
		maps.Copy(unfinished, ids)
		for _, id := range ended {
			delete(unfinished, id)
		}
	}
	return unfinished, nil
}

// endedInQueue lists the jobs that have ended, and that their workers have yet to remove from the queue.
func (s *Store) endedInQueue(ctx context.Context, name string) (ids []string, err error) {
	consumer, err := s.consumer(ctx, name)
	if err != nil {
		return nil, err
	}
	lastTaken := consumer.CachedInfo().Delivered.Stream
	for sequence := uint64(1); sequence <= lastTaken; {
		message, err := retry(ctx, s.conn, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
			return s.queue.GetMsg(ctx, sequence, jetstream.WithGetMsgSubject(queuePrefix+name+".*"))
		})
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			break
		} else if err != nil {
			return nil, err
		}
		id := string(message.Data)
		if j, err := s.Get(ctx, id); IsOver(j, err) {
			ids = append(ids, id)
		} else if err != nil {
			return nil, err
		}
		sequence = message.Sequence + 1
	}
	return ids, nil
}

// queued returns the set of the jobs in a queue, or in every queue for the name "*".
func (s *Store) queued(ctx context.Context, name string) (map[string]bool, error) {
	subjects, err := s.subjects(ctx, queueStream, queuePrefix+name+".*")
	ids := map[string]bool{}
	for subject := range subjects {
		ids[subject[strings.LastIndexByte(subject, '.')+1:]] = true
	}
	return ids, err
}

func (j *Job) queueSubject() string { return queuePrefix + j.Queue + "." + j.ID }

func (s *Store) enqueue(ctx context.Context, j *Job) error {
	_, err := s.publish(ctx, queueStream, j.queueSubject(), []byte(j.ID), j.Deadline(), jetstream.WithMsgID(j.ID))
	return err
}

// Requeue puts back the unfinished jobs that have a witness, stored or in this process's memory, and whose message in the
// queue NATS has lost. It may meet a job that is just being queued, and NATS then drops the second message by its id.
func (s *Store) Requeue(ctx context.Context, inMemory []string) error {
	firstChunks, err := s.subjects(ctx, witnessStream, chunkSubject("*", 0))
	if err != nil {
		return err
	}
	queued, err := s.queued(ctx, "*")
	if err != nil {
		return err
	}
	ids := slices.Clone(inMemory)
	for subject := range firstChunks {
		id, _, _ := strings.Cut(strings.TrimPrefix(subject, witnessPrefix), ".")
		ids = append(ids, id)
	}
	for _, id := range ids {
		if queued[id] {
			continue
		}
		j, err := s.Get(ctx, id)
		if IsOver(j, err) { // This includes an upload under way, which has no record yet.
			continue
		}
		if err == nil {
			err = s.enqueue(ctx, j)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) dequeue(ctx context.Context, id string) error {
	_, err := retry(ctx, s.conn, func(ctx context.Context) (struct{}, error) {
		message, err := s.queue.GetLastMsgForSubject(ctx, queuePrefix+"*."+id)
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
	consumer, err := awaitCreation(ctx, waiting, func() (jetstream.Consumer, error) { return s.consumer(ctx, name) })
	return &Queue{s, consumer}, err
}

// pullWait is how long one request for a job stays open. It is short, since the request is lost
// without notice if the NATS node that holds it dies.
const pullWait = 2 * time.Second

// Next waits for one job, and takes with it those that are waiting too, up to limit in all. It returns none
// if no job comes within pullWait.
func (q *Queue) Next(ctx context.Context, limit int) ([]*Lease, error) {
	ctx, cancel := context.WithTimeout(ctx, pullWait)
	defer cancel()
	message, err := q.consumer.Next(jetstream.FetchContext(ctx))
	if errors.Is(err, nats.ErrTimeout) || errors.Is(err, context.DeadlineExceeded) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	length := q.consumer.CachedInfo().Config.AckWait
	leases := []*Lease{q.store.newLease(message, length)}
	// A failure from here on leaves the other jobs to the next call, which reports it if it lasts.
	if metadata, err := message.Metadata(); err == nil && metadata.NumPending > 0 && limit > 1 {
		if others, err := q.consumer.FetchNoWait(int(min(metadata.NumPending, uint64(limit-1)))); err == nil {
			for message := range others.Messages() {
				leases = append(leases, q.store.newLease(message, length))
			}
		}
	}
	return leases, nil
}
