package jobs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// probeSubjects are in each stream, and belong to no job, since an id has no lower-case letter.
var probeSubjects = map[string]string{
	recordStream: recordPrefix + "probe", witnessStream: witnessPrefix + "probe.0", queueStream: queuePrefix + "probe.probe",
}

// noteWrite records the outcome of a write for Check.
func (s *Store) noteWrite(stream string, err error) {
	if err == nil {
		s.failedWrites.Delete(stream)
	} else if !isConflict(err) {
		s.failedWrites.Store(stream, struct{}{})
	}
}

// Check returns why jobs cannot be stored or taken now, or nil. It takes about replyTimeout at most.
func (s *Store) Check() error {
	_, err, _ := s.flights.Do("check", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.Background(), replyTimeout)
		defer cancel()
		return nil, s.check(ctx)
	})
	return err
}

func (s *Store) check(ctx context.Context) error {
	if !s.conn.IsConnected() {
		return errors.New("NATS is out of reach")
	}
	for _, name := range StreamNames {
		stream, err := s.js.Stream(ctx, name)
		if err != nil {
			return fmt.Errorf("NATS does not serve the stream %s: %w", name, err)
		}
		if cluster := stream.CachedInfo().Cluster; cluster != nil && cluster.Name != "" && cluster.Leader == "" {
			return fmt.Errorf("the stream %s has no leader", name)
		}
		if _, failed := s.failedWrites.Load(name); failed {
			if err := s.probe(ctx, stream, probeSubjects[name]); err != nil {
				return fmt.Errorf("NATS cannot write to the stream %s: %w", name, err)
			}
			s.noteWrite(name, nil)
		}
	}
	for _, queue := range s.offers.snapshot() {
		if _, err := s.js.Consumer(ctx, queueStream, queue); err != nil {
			return fmt.Errorf("NATS does not serve the queue %s: %w", queue, err)
		}
	}
	return nil
}

// probe writes a message and removes it. It shows that a stream has recovered even if no job comes,
// as none does while a load balancer holds the server for unhealthy.
func (s *Store) probe(ctx context.Context, stream jetstream.Stream, subject string) error {
	const recordBytes = 1 << 10 // A stream that cannot take this much cannot end a job.
	if _, err := s.js.Publish(ctx, subject, make([]byte, recordBytes), jetstream.WithMsgTTL(time.Second)); err != nil {
		return err
	}
	return stream.Purge(ctx, jetstream.WithPurgeSubject(subject))
}

// Repair makes again the streams and queues that NATS has lost. It is for a server's store.
func (s *Store) Repair(ctx context.Context) error {
	shared, err := s.joinRepair(ctx)
	if shared { // That one may have begun before the loss that the caller has seen. The next has not.
		_, err = s.joinRepair(ctx)
	}
	return err
}

// joinRepair waits for the repair that is under way, or starts one. It outlives a caller that gives up, since
// others may be waiting for it.
func (s *Store) joinRepair(ctx context.Context) (shared bool, err error) {
	repair := s.flights.DoChan("repair", func() (any, error) { return nil, s.provision(context.WithoutCancel(ctx), false) })
	select {
	case result := <-repair:
		return result.Shared, result.Err
	case <-ctx.Done():
		return false, ctx.Err()
	}
}
