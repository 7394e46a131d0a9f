package jobs

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/nats-io/nats.go"
)

// Announce tells servers, until the connection closes, that this process holds the secret with this
// id, or the key of the queue with this name. It sends neither the secret nor the key.
func (s *Store) Announce(id string) error {
	_, err := s.conn.Subscribe(heldPrefix+id, func(request *nats.Msg) { _ = request.Respond(nil) })
	return err
}

// isUnheld holds only if NATS itself says that nobody has announced the id. Silence proves nothing.
func (s *Store) isUnheld(ctx context.Context, id string) bool {
	ctx, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	_, err := s.conn.RequestWithContext(ctx, heldPrefix+id, nil)
	return errors.Is(err, nats.ErrNoResponders)
}

// Sweeper finds orphans: the queued jobs whose key or secret no server and no worker holds. It fails
// those that can never succeed, and logs those whose server may yet come back. It is for a server's store.
type Sweeper struct {
	Store *Store
	// Alone means that no other process can use this NATS, so every orphan fails at once. Otherwise one
	// fails only if its circuit is served here, and its key or secret has been unheld for a lease.
	Alone bool
	// SecretIsKept means that this server has the secret of its earlier runs. Jobs with another secret
	// then belong to another server.
	SecretIsKept bool

	// known has the queued jobs as they were first read.
	known map[string]*Job
	// unheld has the secrets' ids and queues' names that the previous sweep found unheld, and since when.
	unheld map[string]time.Time
	// reconnects is the connection's count at the previous sweep.
	reconnects uint64
	// logged is the set of the orphans that have been logged and left in their queues.
	logged map[string]bool
}

// Sweep makes one pass over the queues.
func (w *Sweeper) Sweep(ctx context.Context) error {
	if err := w.readQueues(ctx); err != nil {
		return err
	}
	if reconnects := w.Store.conn.Stats().Reconnects; reconnects != w.reconnects {
		w.unheld, w.reconnects = nil, reconnects // The holders may have been cut off from NATS just as this server was.
	}
	w.findUnheld(ctx)
	for id, j := range w.known {
		cause, certain := w.diagnose(j)
		switch {
		case certain:
			if err := w.fail(ctx, id, cause); err != nil {
				return err
			}
		case cause != "" && !w.logged[id]:
			w.logged[id] = true
			w.Store.layout.Log.Warn("a job cannot be proved for now", "circuit", j.Circuit, "job", id, "why", cause)
		}
	}
	return nil
}

func (w *Sweeper) readQueues(ctx context.Context) error {
	ids, err := w.Store.queued(ctx, "*")
	if err != nil {
		return err
	}
	if w.known == nil {
		w.known, w.logged = map[string]*Job{}, map[string]bool{}
	}
	maps.DeleteFunc(w.known, func(id string, _ *Job) bool { return !ids[id] })
	maps.DeleteFunc(w.logged, func(id string, _ bool) bool { return !ids[id] })
	for id := range ids {
		if w.known[id] != nil {
			continue
		}
		if j, err := w.Store.read(ctx, id); err == nil && !j.HasEnded() {
			w.known[id] = j
		} else if !IsOver(j, err) {
			return err
		}
	}
	return nil
}

func (w *Sweeper) findUnheld(ctx context.Context) {
	needed := map[string]bool{}
	for _, j := range w.known {
		needed[j.Queue], needed[j.Secret] = true, true
	}
	unheld := map[string]time.Time{}
	for id := range needed {
		if w.Store.isUnheld(ctx, id) {
			if unheld[id] = w.unheld[id]; unheld[id].IsZero() {
				unheld[id] = time.Now()
			}
		}
	}
	w.unheld = unheld
}

// diagnose returns why a job is an orphan, or "", and whether it is certain to remain one.
func (w *Sweeper) diagnose(j *Job) (cause string, certain bool) {
	_, served := w.Store.layout.Queues[j.Circuit]
	since, unheld := w.unheld[j.Queue]
	replaced := served
	switch {
	case unheld && served:
		cause = fmt.Sprintf("the key of %s was replaced after the job was accepted", j.Circuit)
	case unheld:
		cause = fmt.Sprintf("the circuit %s is no longer served", j.Circuit)
	default:
		if since, unheld = w.unheld[j.Secret]; !unheld {
			return "", false
		}
		cause, replaced = "its witness is encrypted with a secret that the service no longer has", served && !w.SecretIsKept
	}
	return cause, w.Alone || replaced && j.Announced && time.Since(since) >= w.Store.layout.Lease
}

func (w *Sweeper) fail(ctx context.Context, id, cause string) error {
	j, err := w.Store.Get(ctx, id)
	if err == nil && !j.HasEnded() {
		if w.known[id] = j; !w.Alone && !j.Announced { // A worker that announces nothing has taken it since.
			return nil
		}
		w.Store.layout.Log.Error("gave up", "circuit", j.Circuit, "job", id, "error", cause)
		j, err = w.Store.update(ctx, j, func(j *Job) { j.fail(GaveUp, cause) })
	}
	if !IsOver(j, err) {
		return err
	}
	return w.Store.release(ctx, id)
}
