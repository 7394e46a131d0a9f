package jobs

import (
	"context"
	"fmt"
	"maps"
	"time"
)

// Sweeper finds orphans: the queued jobs whose key or secret no server and no worker holds. It fails
// those that can never succeed, and logs those whose server may yet come back. It also removes the ended jobs that
// were left in a queue, and the queues of retired keys. It is for a server's store.
type Sweeper struct {
	Store *Store
	// Alone means that no other process can use this NATS, so every orphan fails at once. Otherwise one
	// fails only if its circuit is served here, and its key or secret has been unheld for a lease.
	Alone bool
	// SecretIsKept means that this server has the secret of its earlier runs. Jobs with another secret
	// then belong to another server.
	SecretIsKept bool
	// IsLoading reports whether a circuit is in the server's folder, and has yet to be loaded. Its key may be the jobs' own.
	IsLoading func(circuit string) bool

	// known has the queued jobs as they were first read.
	known map[string]*Job
	// ended is the set of the queued jobs that the previous sweep found ended or gone.
	ended map[string]bool
	// unheld has the secrets' ids and queues' names that the previous sweep found unheld, and since when.
	unheld map[string]time.Time
	// unused is the set of the queues that the previous sweep found empty, and in no process's folder.
	unused map[string]bool
	// reconnects is the connection's count at the previous sweep.
	reconnects uint64
	// logged is the set of the orphans that have been logged and left in their queues.
	logged map[string]bool
}

// Sweep makes one pass over the queues.
func (w *Sweeper) Sweep(ctx context.Context) error {
	if err := w.forgetEndedOfOtherKeys(ctx); err != nil {
		return err
	}
	ended, err := w.readQueues(ctx)
	if err != nil {
		return err
	}
	if err := w.releaseEnded(ctx, ended); err != nil {
		return err
	}
	if reconnects := w.Store.conn.Stats().Reconnects; reconnects != w.reconnects {
		w.unheld, w.unused, w.reconnects = nil, nil, reconnects // The holders may have been cut off from NATS just as this server was.
	}
	// This comes before asking who holds what, so that a key which is loaded in between counts in one way or the other.
	needed, loading := map[string]bool{}, map[string]bool{}
	for _, j := range w.known {
		needed[j.Queue], loading[j.Circuit] = true, w.IsLoading(j.Circuit)
	}
	w.findUnheld(ctx)
	offered := w.Store.offers.snapshot()
	for id, j := range w.known {
		cause, certain := w.diagnose(j, offered[j.Circuit] != "", loading[j.Circuit])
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
	return w.tidyConsumers(ctx, needed)
}

// readQueues updates known, and returns the set of the queued jobs that it has found ended or gone.
func (w *Sweeper) readQueues(ctx context.Context) (ended map[string]bool, err error) {
	ids, err := w.Store.queued(ctx, "*")
	if err != nil {
		return nil, err
	}
	if w.known == nil {
		w.known, w.logged = map[string]*Job{}, map[string]bool{}
	}
	maps.DeleteFunc(w.known, func(id string, _ *Job) bool { return !ids[id] })
	maps.DeleteFunc(w.logged, func(id string, _ bool) bool { return !ids[id] })
	ended = map[string]bool{}
	for id := range ids {
		if w.known[id] != nil || !validID.MatchString(id) {
			continue
		}
		switch j, err := w.Store.read(ctx, id); {
		case IsOver(j, err):
			ended[id] = true
		case err != nil:
			return nil, err
		default:
			w.known[id] = j
		}
	}
	return ended, nil
}

func (w *Sweeper) findUnheld(ctx context.Context) {
	needed := map[string]bool{}
	for _, j := range w.known {
		needed[j.Queue], needed[j.Secret] = true, true
	}
	unheld := map[string]time.Time{}
	for id := range needed {
		// A worker makes a new claim before it retracts the old one. Holds is asked twice, since a key can come back to its folder.
		if w.Store.Nobody(ctx, id, Holds, Drains, Holds) {
			if unheld[id] = w.unheld[id]; unheld[id].IsZero() {
				unheld[id] = time.Now()
			}
		}
	}
	w.unheld = unheld
}

// diagnose returns why a job is an orphan, or "", and whether it is certain to remain one.
func (w *Sweeper) diagnose(j *Job, served, loading bool) (cause string, certain bool) {
	since, unheld := w.unheld[j.Queue]
	replaced := served
	switch {
	case unheld && loading:
		return fmt.Sprintf("the files of %s have yet to be loaded", j.Circuit), false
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
