package jobs

import (
	"context"
	"encoding/json"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// watchPoll bounds the delay in noticing an end that was not published, such as an expiry.
	watchPoll = time.Second
	// maxPublishedRecord is the largest record that goes with the news of a job's end, and so spares a watcher
	// from reading it. A larger one would often be sent for nobody.
	maxPublishedRecord = 16 << 10
)

// publishEnd takes the record as it has been stored, or nil for a job that was deleted.
func (s *Store) publishEnd(id string, ended *Job) {
	var record []byte
	if ended != nil {
		if encoded, err := json.Marshal(ended); err == nil && len(encoded) <= maxPublishedRecord {
			record = encoded
		}
	}
	_ = s.conn.Publish(endedPrefix+id, record)
}

// Watch listens for the end of a job.
type Watch struct {
	store        *Store
	id           string
	news         chan *nats.Msg
	subscription *nats.Subscription
}

// Watch may come before the job is stored. The caller must call Stop.
func (s *Store) Watch(id string) (w *Watch, err error) {
	w = &Watch{store: s, id: id, news: make(chan *nats.Msg, 4)} // With room for several, since the client reports an error when it drops one.
	w.subscription, err = s.conn.ChanSubscribe(endedPrefix+id, w.news)
	return w, err
}

// Stop ends the listening.
func (w *Watch) Stop() { _ = w.subscription.Unsubscribe() }

// Wait returns the job once it has ended, or ErrNoJob once it is deleted. It outlasts any loss of NATS.
// An end before the watch began is noticed only after watchPoll.
func (w *Watch) Wait(ctx context.Context) (*Job, error) {
	for {
		select {
		case news := <-w.news:
			if j := new(Job); json.Unmarshal(news.Data, j) == nil && j.HasEnded() {
				return j, nil
			}
		case <-time.After(watchPoll):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if j, err := w.store.Get(ctx, w.id); IsOver(j, err) {
			return j, err
		}
	}
}

// Await is Wait for a job that may have ended already.
func (s *Store) Await(ctx context.Context, id string) (*Job, error) {
	w, err := s.Watch(id)
	if err != nil {
		return nil, err
	}
	defer w.Stop()
	if j, err := s.Get(ctx, id); IsOver(j, err) {
		return j, err
	}
	return w.Wait(ctx)
}
