// Package jobs keeps the service's state in three JetStream streams: each job's record, its encrypted
// witness, and a work queue for each circuit. Every message expires, so nothing outlives a crash for long.
//
// The streams' names and subjects and the record's JSON are a stored format: see docs/service.md.
package jobs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"
)

const (
	recordStream  = "GNITRO_V1_JOBS"
	witnessStream = "GNITRO_V1_WITNESSES"
	queueStream   = "GNITRO_V1_QUEUE"

	recordPrefix  = "gnitro.v1.job."     // and a job
	witnessPrefix = "gnitro.v1.witness." // a job and a chunk's number
	queuePrefix   = "gnitro.v1.queue."   // a circuit and a job
	endedPrefix   = "gnitro.v1.ended."   // a job. It is not stored, and only spares a wait.
	secretPrefix  = "gnitro.v1.secret."  // a secret's id. It is not stored.
)

// Store is safe for concurrent use.
type Store struct {
	conn                      *nats.Conn
	js                        jetstream.JetStream
	records, witnesses, queue jetstream.Stream
	chunksInFlight            *semaphore.Weighted
}

// Create makes the streams, or updates them. With 0 replicas a cluster gets three.
func Create(ctx context.Context, conn *nats.Conn, replicas int) (*Store, error) {
	if replicas == 0 && conn.ConnectedClusterName() != "" {
		replicas = 3
	}
	return open(conn, func(js jetstream.JetStream, config jetstream.StreamConfig) (jetstream.Stream, error) {
		config.Replicas, config.AllowMsgTTL = max(replicas, 1), true
		stream, err := retry(ctx, func(ctx context.Context) (jetstream.Stream, error) { return js.CreateOrUpdateStream(ctx, config) })
		if err != nil {
			return nil, fmt.Errorf("create the stream %s with %d replicas: %w", config.Name, config.Replicas, err)
		}
		if !stream.CachedInfo().Config.AllowMsgTTL {
			return nil, fmt.Errorf("NATS %s cannot expire single messages: 2.11 or later is needed", conn.ConnectedServerVersion())
		}
		return stream, nil
	})
}

// Join waits for a server to have made the streams, and calls waiting each time that it finds none.
func Join(ctx context.Context, conn *nats.Conn, waiting func()) (*Store, error) {
	return open(conn, func(js jetstream.JetStream, config jetstream.StreamConfig) (jetstream.Stream, error) {
		return awaitCreation(ctx, waiting, func(ctx context.Context) (jetstream.Stream, error) { return js.Stream(ctx, config.Name) })
	})
}

func awaitCreation[T comparable](ctx context.Context, waiting func(), find func(context.Context) (T, error)) (T, error) {
	for {
		found, err := retry(ctx, find)
		if !errors.Is(err, jetstream.ErrStreamNotFound) && !errors.Is(err, jetstream.ErrConsumerNotFound) {
			return found, err
		}
		waiting()
		Sleep(ctx, 500*time.Millisecond)
	}
}

func open(conn *nats.Conn, obtain func(jetstream.JetStream, jetstream.StreamConfig) (jetstream.Stream, error)) (s *Store, err error) {
	s = &Store{conn: conn, chunksInFlight: semaphore.NewWeighted(maxChunksInFlight)}
	if s.js, err = jetstream.New(conn); err != nil {
		return nil, err
	}
	// Records are read from the leader, since a replica may be behind. A chunk never changes, so any will do.
	if s.records, err = obtain(s.js, jetstream.StreamConfig{
		Name: recordStream, Subjects: []string{recordPrefix + "*"}, MaxMsgsPerSubject: 1,
	}); err != nil {
		return nil, err
	}
	if s.witnesses, err = obtain(s.js, jetstream.StreamConfig{
		Name: witnessStream, Subjects: []string{witnessPrefix + "*.*"}, MaxMsgsPerSubject: 1, AllowDirect: true,
	}); err != nil {
		return nil, err
	}
	s.queue, err = obtain(s.js, jetstream.StreamConfig{
		Name: queueStream, Subjects: []string{queuePrefix + "*.*"}, Retention: jetstream.WorkQueuePolicy,
	})
	return s, err
}

// Connected reports whether a NATS server is in reach.
func (s *Store) Connected() bool { return s.conn.IsConnected() }

// CheckFit refuses a NATS whose messages cannot hold a chunk, or a result of so many bytes.
func (s *Store) CheckFit(resultBytes int) error {
	const overhead = 16 << 10
	if needed := max(ChunkBytes, resultBytes*4/3) + overhead; int64(needed) > s.conn.MaxPayload() {
		return fmt.Errorf("it needs a NATS whose max_payload is %d or more, and this one's is %d", needed, s.conn.MaxPayload())
	}
	return nil
}

// publish stores a message until the given time.
func (s *Store) publish(ctx context.Context, subject string, data []byte, until time.Time, opts ...jetstream.PublishOpt) (*jetstream.PubAck, error) {
	return retry(ctx, func(ctx context.Context) (*jetstream.PubAck, error) {
		lifetime := max(time.Until(until), 0).Truncate(time.Second) + time.Second
		return s.js.Publish(ctx, subject, data, append(opts, jetstream.WithMsgTTL(lifetime))...)
	})
}

func purge(ctx context.Context, stream jetstream.Stream, subject string) error {
	_, err := retry(ctx, func(ctx context.Context) (struct{}, error) {
		return struct{}{}, stream.Purge(ctx, jetstream.WithPurgeSubject(subject))
	})
	return err
}

// Flush gives the last acknowledgements time to leave. One that is lost only brings an ended job round again.
func (s *Store) Flush() { _ = s.conn.FlushTimeout(time.Second) }
