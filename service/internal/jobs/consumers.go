package jobs

import (
	"context"
	"fmt"
	"regexp"
)

// validQueue tells the service's consumers from any that an operator has made.
var validQueue = regexp.MustCompile(`^[0-9a-f]{24}$`)

// tidyConsumers removes the consumers of retired keys, and makes again those that queued jobs lack. needed is the set of the
// queues with jobs.
//
// A consumer goes once two sweeps in a row have found no job for it, and no process with its key in the folder. A server
// holds a key until its last job is queued, so the second sweep's listing has every job.
func (w *Sweeper) tidyConsumers(ctx context.Context, needed map[string]bool) error {
	s := w.Store
	existing, err := s.consumerNames(ctx)
	if err != nil {
		return err
	}
	for queue := range needed {
		if !existing[queue] && validQueue.MatchString(queue) {
			if err := s.provisionQueue(ctx, queue, false); err != nil {
				return fmt.Errorf("set up the queue %s: %w", queue, err)
			}
		}
	}
	for _, queue := range s.offers.snapshot() {
		delete(existing, queue)
	}
	unused := map[string]bool{}
	for queue := range existing {
		if needed[queue] || !validQueue.MatchString(queue) || !s.Nobody(ctx, queue, Holds) {
			continue
		}
		if !w.unused[queue] {
			unused[queue] = true
			continue
		}
		if err := s.deleteConsumer(ctx, queue); err != nil {
			return fmt.Errorf("remove the queue %s: %w", queue, err)
		}
		s.layout.Log.Info("removed the queue of a retired key", "queue", queue)
	}
	w.unused = unused
	return nil
}

func (s *Store) consumerNames(ctx context.Context) (map[string]bool, error) {
	names := map[string]bool{}
	_, err := retry(ctx, s.conn, func(ctx context.Context) (struct{}, error) {
		list := s.queue.ConsumerNames(ctx)
		for name := range list.Name() {
			names[name] = true
		}
		return struct{}{}, list.Err()
	})
	return names, err
}

func (s *Store) deleteConsumer(ctx context.Context, queue string) error {
	_, err := retry(ctx, s.conn, func(ctx context.Context) (struct{}, error) { return struct{}{}, s.queue.DeleteConsumer(ctx, queue) })
	if isAbsent(err) { // Another server was first.
		return nil
	}
	return err
}

// IsEmpty holds if NATS says that a queue has no job.
func (s *Store) IsEmpty(ctx context.Context, queue string) bool {
	ids, err := s.queued(ctx, queue)
	return err == nil && len(ids) == 0
}

// IsRemoved holds if NATS says that a queue has no consumer and no job.
func (s *Store) IsRemoved(ctx context.Context, queue string) bool {
	_, err := s.consumer(ctx, queue)
	return isAbsent(err) && s.IsEmpty(ctx, queue)
}
