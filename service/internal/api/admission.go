package api

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"sync"

	"github.com/gnitro/gnitro/service/internal/jobs"
)

// maxRecounts bounds how often a full queue is counted again because others were admitted during the
// count. A queue that keeps filling that fast is overloaded, and the refusal is right.
const maxRecounts = 4

// admission keeps one circuit within its limit of unfinished jobs. Those are the jobs in its keys' queues, and
// those that are being uploaded to this server.
type admission struct {
	store *jobs.Store
	limit int

	mutex   sync.Mutex
	uploads map[string]bool
	// admitted counts every job so far. It shows how many were admitted while NATS was being asked.
	admitted int
}

// admit gives a job a place, which the caller must release once the job is in the queue or has failed to get there.
func (a *admission) admit(ctx context.Context, j *jobs.Job) error {
	// This count is cheap and never too low. It is too high by the jobs that have just been queued or have just ended.
	uploads, admitted := a.snapshot()
	waiting, taken, err := a.store.Depth(ctx, j.Circuit)
	if err != nil || a.reserve(j.ID, waiting+taken+len(uploads), admitted) {
		return err
	}
	for range maxRecounts {
		if waiting >= a.limit {
			break
		}
		uploads, admitted = a.snapshot()
		unfinished, err := a.store.Unfinished(ctx, j.Circuit)
		if err != nil {
			return err
		}
		if maps.Copy(unfinished, uploads); a.reserve(j.ID, len(unfinished), admitted) {
			return nil
		}
		if _, now := a.snapshot(); now == admitted {
			break
		}
	}
	return &problem{http.StatusTooManyRequests, "queue_full", fmt.Sprintf("%s has reached its limit of %d unfinished jobs", j.Circuit, a.limit)}
}

func (a *admission) snapshot() (uploads map[string]bool, admitted int) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return maps.Clone(a.uploads), a.admitted
}

// reserve takes a place if one is left beside the counted jobs and those admitted since the snapshot.
func (a *admission) reserve(id string, counted, admittedBefore int) bool {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if counted+a.admitted-admittedBefore >= a.limit {
		return false
	}
	a.uploads[id] = true
	a.admitted++
	return true
}

func (a *admission) release(id string) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	delete(a.uploads, id)
}

func (a *admission) uploading() int {
	uploads, _ := a.snapshot()
	return len(uploads)
}
