package jobs

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// ErrNoJob is the error for a job that never was, or is no longer kept.
var ErrNoJob = errors.New("there is no such job: it may have been deleted, or be too old")

// An id becomes part of subjects, where a * would stand for every job.
var validID = regexp.MustCompile(`^[A-Z2-7]{26,64}$`)

// Submit stores a witness and queues its job. After an error nothing of it remains, or soon.
func (s *Store) Submit(ctx context.Context, r Request, secret *Secret, witness io.Reader) (*Job, error) {
	j := &Job{ID: rand.Text(), Request: r, Secret: secret.id, Status: Queued, Created: time.Now().UTC()}
	err := s.putWitness(ctx, j, secret, witness)
	if j.Accepted = time.Now().UTC(); err == nil {
		if err = s.put(ctx, j); hasCode(err, conflictCodes) { // With an earlier try, whose answer was lost.
			err = nil
		}
	}
	if err == nil {
		err = s.enqueue(ctx, j)
	}
	if err != nil {
		// NATS may be what has failed, and the caller should not wait for it again.
		brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
		_ = s.Delete(brief, j)
		return nil, err
	}
	return j, nil
}

// put fails with a conflict unless the stored record is the one that j was read from.
func (s *Store) put(ctx context.Context, j *Job) error {
	data, err := json.Marshal(j)
	if err != nil {
		return err
	}
	stored, err := s.publish(ctx, recordPrefix+j.ID, data, j.KeptUntil(), jetstream.WithExpectLastSequencePerSubject(j.revision))
	if err == nil {
		j.revision = stored.Sequence
	}
	return err
}

func (s *Store) read(ctx context.Context, id string) (*Job, error) {
	if !validID.MatchString(id) {
		return nil, ErrNoJob
	}
	message, err := retry(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return s.records.GetLastMsgForSubject(ctx, recordPrefix+id)
	})
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, ErrNoJob
	} else if err != nil {
		return nil, err
	}
	j := &Job{revision: message.Sequence}
	if err := json.Unmarshal(message.Data, j); err != nil {
		return nil, fmt.Errorf("the record of job %s is damaged: %w", id, err)
	}
	return j, nil
}

// update returns the job as it is after change, or as someone else has ended it. change may be called
// again, on a record that already has its effect.
func (s *Store) update(ctx context.Context, j *Job, change func(*Job)) (*Job, error) {
	for !j.HasEnded() {
		changed := *j
		change(&changed)
		err := s.put(ctx, &changed)
		if err == nil {
			if changed.HasEnded() {
				s.announceEnd(j.ID)
			}
			return &changed, nil
		}
		if !hasCode(err, conflictCodes) {
			return nil, err
		}
		if j, err = s.read(ctx, j.ID); err != nil {
			return nil, err
		}
	}
	return j, nil
}

func (s *Store) announceEnd(id string) { _ = s.conn.Publish(endedPrefix+id, nil) }

// Get ends a job whose time is up.
func (s *Store) Get(ctx context.Context, id string) (*Job, error) {
	j, err := s.read(ctx, id)
	if err != nil || time.Now().Before(j.Deadline()) {
		return j, err
	}
	return s.update(ctx, j, func(j *Job) {
		j.fail(Expired, fmt.Sprintf("no worker finished the job within %v", j.TTL))
		j.Ended = j.Deadline()
	})
}

// Await returns a job once it has ended, or ErrNoJob once it is deleted. It outlasts any loss of NATS.
func (s *Store) Await(ctx context.Context, id string) (*Job, error) {
	ended := make(chan *nats.Msg, 4)
	subscription, err := s.conn.ChanSubscribe(endedPrefix+id, ended)
	if err != nil {
		return nil, err
	}
	defer func() { _ = subscription.Unsubscribe() }()
	for {
		if j, err := s.Get(ctx, id); errors.Is(err, ErrNoJob) || err == nil && j.HasEnded() {
			return j, err
		}
		select {
		case <-ended:
		case <-time.After(time.Second):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Delete removes all of a job, and stops its proof.
func (s *Store) Delete(ctx context.Context, j *Job) error {
	if err := purge(ctx, s.records, recordPrefix+j.ID); err != nil {
		return err
	}
	s.announceEnd(j.ID)
	// In this order, a crash leaves the queue's message, for which a worker removes the witness.
	if err := s.dropWitness(ctx, j.ID); err != nil {
		return err
	}
	return s.dequeue(ctx, j)
}
