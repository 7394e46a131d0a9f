package jobs

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// ErrNoJob is the error for a job that never was, or is no longer kept.
var ErrNoJob = errors.New("there is no such job: it may have been deleted, or be too old")

// An id becomes part of subjects, where a * would stand for every job.
var validID = regexp.MustCompile(`^[A-Z2-7]{26,64}$`)

// IsOver reports whether the result of reading or changing a job shows that it has ended or is gone.
func IsOver(j *Job, err error) bool { return errors.Is(err, ErrNoJob) || err == nil && j.HasEnded() }

// New returns a job whose time to live starts now. Nothing of it is stored until Submit.
func New(r Request) *Job {
	return &Job{ID: rand.Text(), Request: r, Announced: true, Status: Queued, Created: time.Now().UTC()}
}

// Submit stores a new job's witness and queues the job. After an error, whatever was stored is
// deleted, or else expires.
func (s *Store) Submit(ctx context.Context, j *Job, secret *Secret, witness io.Reader) error {
	return s.submit(ctx, j, secret, func() (err error) {
		j.WitnessBytes, err = s.putWitness(ctx, j, secret, witness)
		return err
	})
}

// SubmitUnstored queues a job whose witness, of so many bytes, is in the memory of the only process with workers.
func (s *Store) SubmitUnstored(ctx context.Context, j *Job, secret *Secret, witnessBytes int) error {
	j.WitnessBytes = witnessBytes
	return s.submit(ctx, j, secret, func() error { return nil })
}

// StoreWitness lets a job from SubmitUnstored outlive its process.
func (s *Store) StoreWitness(ctx context.Context, j *Job, secret *Secret, witness []byte) error {
	if _, err := s.putWitness(ctx, j, secret, bytes.NewReader(witness)); err != nil {
		return err
	}
	if IsOver(s.read(ctx, j.ID)) { // Its worker has removed only the chunks that were there at the time.
		return s.dropWitness(ctx, j.ID)
	}
	return nil
}

func (s *Store) submit(ctx context.Context, j *Job, secret *Secret, storeWitness func() error) error {
	j.Secret = secret.id
	err := storeWitness()
	if j.Accepted = time.Now().UTC(); err == nil {
		if err = s.put(ctx, j); isConflict(err) { // An earlier try was stored, and its answer was lost.
			err = nil
		}
	}
	if err == nil {
		err = s.enqueue(ctx, j)
	}
	if err != nil {
		// NATS may be what has failed, and the caller should not wait for it again.
		cleanup, cancel := context.WithTimeout(context.WithoutCancel(ctx), replyTimeout)
		defer cancel()
		_ = s.Delete(cleanup, j)
	}
	return err
}

// put fails with a conflict unless the stored record is the one that j was read from.
func (s *Store) put(ctx context.Context, j *Job) error {
	data, err := json.Marshal(j)
	if err != nil {
		return err
	}
	stored, err := s.publish(ctx, recordStream, recordPrefix+j.ID, data, j.KeptUntil(), jetstream.WithExpectLastSequencePerSubject(j.revision))
	if err == nil {
		j.revision = stored.Sequence
	}
	return err
}

// read presents a damaged record as a job that has failed, since no worker could ever finish it.
func (s *Store) read(ctx context.Context, id string) (*Job, error) {
	if !validID.MatchString(id) {
		return nil, ErrNoJob
	}
	message, err := retry(ctx, s.conn, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return s.records.GetLastMsgForSubject(ctx, recordPrefix+id)
	})
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, ErrNoJob
	} else if err != nil {
		return nil, err
	}
	j := &Job{revision: message.Sequence}
	if err := json.Unmarshal(message.Data, j); err != nil {
		j = &Job{ID: id, Created: message.Time}
		j.fail(GaveUp, "the job's record is damaged: "+err.Error())
		j.Ended = message.Time
	}
	j.failIfHashWasUnknown()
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
				s.publishEnd(j.ID, &changed)
			}
			return &changed, nil
		}
		if !isConflict(err) {
			return nil, err
		}
		if j, err = s.read(ctx, j.ID); err != nil {
			return nil, err
		}
	}
	return j, nil
}

// Get returns a job, after marking it as expired if its time is up.
func (s *Store) Get(ctx context.Context, id string) (*Job, error) {
	j, err := s.read(ctx, id)
	if err != nil || j.HasEnded() || time.Now().Before(j.Deadline()) {
		return j, err
	}
	// NATS would remove the queue's message too, but up to a second later, and it holds a place until then.
	if err := s.dequeue(ctx, id); err != nil {
		return nil, err
	}
	return s.update(ctx, j, func(j *Job) {
		j.fail(Expired, fmt.Sprintf("no worker finished the job within %v", j.TTL))
		j.Ended = j.Deadline()
	})
}

// Delete removes all of a job, and stops its proof.
func (s *Store) Delete(ctx context.Context, j *Job) error {
	if err := s.purge(ctx, s.records, recordPrefix+j.ID); err != nil {
		return err
	}
	s.publishEnd(j.ID, nil)
	return s.release(ctx, j.ID)
}

// release removes a job's witness, and then its place in the queue. If the process dies in between,
// a worker gets the job and finishes the removal.
func (s *Store) release(ctx context.Context, id string) error {
	if err := s.dropWitness(ctx, id); err != nil {
		return err
	}
	return s.dequeue(ctx, id)
}
