// Package jobs keeps the service's state in three JetStream streams: each job's record, its encrypted
// witness, and a work queue for each circuit. Every message expires, so nothing outlives a crash for long.
//
// The streams' names and subjects and the record's JSON are a stored format: see docs/service.md.
package jobs

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/singleflight"
)

const (
	recordStream  = "GNITRO_V1_JOBS"
	witnessStream = "GNITRO_V1_WITNESSES"
	queueStream   = "GNITRO_V1_QUEUE"

	recordPrefix  = "gnitro.v1.job."     // Followed by a job's id.
	witnessPrefix = "gnitro.v1.witness." // Followed by a job's id and a chunk's number.
	queuePrefix   = "gnitro.v1.queue."   // Followed by a queue's name and a job's id.

	// These subjects are not stored.
	endedPrefix  = "gnitro.v1.ended."     // Followed by a job's id. It wakes those who wait for the job, and may hold its record.
	secretPrefix = "gnitro.v1.secret."    // Followed by a secret's id. It asks for the secret.
	heldPrefix   = secretPrefix + "held-" // Followed by a Claim, and a secret's id or a queue's name. It asks who makes that claim.
)

// StreamNames lists the streams of a Store.
var StreamNames = []string{witnessStream, recordStream, queueStream}

// Store is safe for concurrent use.
type Store struct {
	conn                      *nats.Conn
	js                        jetstream.JetStream
	records, witnesses, queue jetstream.Stream
	window                    *window
	// layout is nil in a worker, which creates nothing.
	layout *Layout
	offers offers

	// failedWrites is the set of the streams whose latest write failed.
	failedWrites sync.Map
	// flights merges the health checks, and the repairs, that are asked for at the same time.
	flights singleflight.Group
}

// NewStore returns a store that can make announcements. All else needs Create or Join first.
func NewStore(conn *nats.Conn) (*Store, error) {
	js, err := jetstream.New(conn)
	return &Store{conn: conn, js: js, window: newWindow(), offers: offers{current: map[string]string{}, retired: map[string]string{}}}, err
}

// Create makes it a server's store, and makes the streams that NATS lacks.
func (s *Store) Create(ctx context.Context, layout Layout) error {
	s.layout = &layout
	if err := s.provision(ctx, true); err != nil {
		return err
	}
	return s.Join(ctx, func() {})
}

// Join waits for a server to have made the streams, and calls waiting each time that it finds none. The handles
// that it gets name their streams, so they stay valid if those are made again.
func (s *Store) Join(ctx context.Context, waiting func()) (err error) {
	for name, handle := range map[string]*jetstream.Stream{recordStream: &s.records, witnessStream: &s.witnesses, queueStream: &s.queue} {
		if *handle, err = awaitCreation(ctx, waiting, func() (jetstream.Stream, error) { return s.stream(ctx, name) }); err != nil {
			return err
		}
	}
	return nil
}

// creationPoll is how often a worker looks for what a server has yet to make. It is short beside loading a key.
const creationPoll = 500 * time.Millisecond

func awaitCreation[T comparable](ctx context.Context, waiting func(), find func() (T, error)) (T, error) {
	for {
		found, err := find()
		if !isAbsent(err) {
			return found, err
		}
		waiting()
		Sleep(ctx, creationPoll)
	}
}

func (s *Store) stream(ctx context.Context, name string) (jetstream.Stream, error) {
	return retry(ctx, s.conn, func(ctx context.Context) (jetstream.Stream, error) { return s.js.Stream(ctx, name) })
}

// subjects asks a stream's leader which subjects that match the filter have a message.
func (s *Store) subjects(ctx context.Context, name, filter string) (map[string]uint64, error) {
	stream, err := s.stream(ctx, name) // Info writes to its handle, so it cannot use a shared one.
	if err != nil {
		return nil, err
	}
	info, err := retry(ctx, s.conn, func(ctx context.Context) (*jetstream.StreamInfo, error) {
		return stream.Info(ctx, jetstream.WithSubjectFilter(filter))
	})
	if err != nil {
		return nil, err
	}
	return info.State.Subjects, nil
}

// CheckFit refuses a NATS whose messages cannot hold a chunk, or a result of so many bytes in base64.
func (s *Store) CheckFit(resultBytes int) error {
	const overhead = 16 << 10 // For the headers, and the rest of a record.
	if needed := max(ChunkBytes, resultBytes*4/3) + overhead; int64(needed) > s.conn.MaxPayload() {
		return fmt.Errorf("it needs a NATS whose max_payload is %d or more, and this one's is %d", needed, s.conn.MaxPayload())
	}
	return nil
}

// publish stores a message in the named stream until the given time.
func (s *Store) publish(
	ctx context.Context, stream, subject string, data []byte, until time.Time, opts ...jetstream.PublishOpt,
) (*jetstream.PubAck, error) {
	return retry(ctx, s.conn, func(try context.Context) (*jetstream.PubAck, error) {
		lifetime := max(time.Until(until), 0).Truncate(time.Second) + time.Second
		stored, err := s.js.Publish(try, subject, data, append(opts, jetstream.WithMsgTTL(lifetime))...)
		if ctx.Err() == nil {
			s.noteWrite(stream, err)
		}
		return stored, err
	})
}

func (s *Store) purge(ctx context.Context, stream jetstream.Stream, subject string) error {
	_, err := retry(ctx, s.conn, func(ctx context.Context) (struct{}, error) {
		return struct{}{}, stream.Purge(ctx, jetstream.WithPurgeSubject(subject))
	})
	return err
}

// Flush gives the last acknowledgements a second to leave. If one is lost, a job that has ended is
// delivered once more, and nothing else follows.
func (s *Store) Flush() { _ = s.conn.FlushTimeout(time.Second) }
