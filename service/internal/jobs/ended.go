package jobs

import "context"

// releaseEnded removes the jobs that two sweeps in a row have found in a queue although they had ended. A worker
// removes its own job in a moment, but its acknowledgement can be lost with a NATS node. If the key is retired and its
// consumer removed, nobody gets that job again, and workers would keep the key loaded until the job's message expires.
func (w *Sweeper) releaseEnded(ctx context.Context, ended map[string]bool) error {
	for id := range ended {
		if w.ended[id] {
			if err := w.Store.release(ctx, id); err != nil {
				return err
			}
		}
	}
	w.ended = ended
	return nil
}

// forgetEndedOfOtherKeys has readQueues read again the known jobs that have ended since. It looks only at the keys that
// this server does not offer, where such a job would keep a retired key loaded, and only at jobs that workers have taken.
func (w *Sweeper) forgetEndedOfOtherKeys(ctx context.Context) error {
	offered, queues := w.Store.offers.snapshot(), map[string]bool{}
	for _, j := range w.known {
		if offered[j.Circuit] != j.Queue {
			queues[j.Queue] = true
		}
	}
	for queue := range queues {
		ended, err := w.Store.endedInQueue(ctx, queue)
		if err != nil && !isAbsent(err) {
			return err
		}
		for _, id := range ended {
			delete(w.known, id)
		}
	}
	return nil
}
