package api

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/gnitro/gnitro/service/internal/jobs"
)

const (
	// maxSilence is how long an upload may pause while it holds a place. It outlasts a few TCP retransmissions.
	maxSilence = 30 * time.Second
	// minUploadRate, in bytes a second, is the least that an upload must average after its first
	// maxSilence. Any real link is faster, and a client that trickles bytes cannot hold a place for long.
	minUploadRate = 1 << 10
)

// newJob stores nothing.
func (s *Server) newJob(r *http.Request, c *servedCircuit) (*jobs.Job, error) {
	if r.ContentLength > c.maxBody {
		return nil, s.tooLarge(c)
	}
	hash, err := chooseHash(r, c.Circuit)
	if err != nil {
		return nil, err
	}
	return jobs.New(jobs.Request{
		Circuit: c.Name, Queue: c.Queue, MaxAttempts: s.Attempts, TTL: s.JobTTL,
		HashToField: hash, Format: r.URL.Query().Get(proofFormat.name),
	}), nil
}

// submit applies the queue's limit, and then has enqueue read the body and queue the job.
func (s *Server) submit(w http.ResponseWriter, r *http.Request, c *servedCircuit, job *jobs.Job, enqueue func(body io.Reader) error) error {
	if err := c.admit(r.Context(), job); err != nil {
		return err
	}
	defer c.release(job.ID)
	body := &upload{
		request: r.Context(), body: http.MaxBytesReader(w, r.Body, c.maxBody), connection: http.NewResponseController(w),
		tooLarge: s.tooLarge(c), expiry: job.Deadline(), due: time.Now().Add(maxSilence),
	}
	defer context.AfterFunc(r.Context(), body.interruptIfStopping)()
	if err := enqueue(body); err != nil {
		return err
	}
	s.Log.Info("accepted", "circuit", c.Name, "job", job.ID)
	s.Metrics.GetOrCreateCounter(fmt.Sprintf(`gnitro_jobs_accepted_total{circuit=%q}`, c.Name)).Inc()
	w.Header().Set("Location", "/v1/jobs/"+job.ID)
	return nil
}

// checkAndStore refuses a short witness that is malformed at once, and leaves any other to a worker.
func (s *Server) checkAndStore(ctx context.Context, c *servedCircuit, job *jobs.Job, body io.Reader) error {
	start, err := jobs.ReadChunk(nil, body)
	defer clear(start)
	if err != nil {
		return err
	}
	if len(start) < jobs.ChunkBytes {
		if err := c.CheckWitness(start); err != nil {
			return &problem{http.StatusUnprocessableEntity, jobs.InvalidWitness, err.Error()}
		}
	}
	return s.Store.Submit(ctx, job, s.Secret, io.MultiReader(bytes.NewReader(start), body))
}

func (s *Server) tooLarge(c *servedCircuit) error {
	message := fmt.Sprintf("the body is over the limit of %d bytes", c.maxBody)
	if c.maxBody < s.MaxBody {
		message += ", which any witness of " + c.Name + " fits in"
	}
	return &problem{http.StatusRequestEntityTooLarge, "too_large", message}
}

// upload is a request's body, with its deadlines. Each of its errors but io.EOF is a *problem.
type upload struct {
	request    context.Context
	body       io.Reader
	connection *http.ResponseController
	tooLarge   error
	// expiry is the job's deadline.
	expiry time.Time
	// due is when the next byte must come for the upload to keep minUploadRate.
	due   time.Time
	ended bool
}

func (u *upload) isStopping() bool { return errors.Is(context.Cause(u.request), errStopping) }

// interruptIfStopping ends the read that is under way or comes next, which cancelling a request does not do.
func (u *upload) interruptIfStopping() {
	if u.isStopping() {
		_ = u.connection.SetReadDeadline(time.Now())
	}
}

func (u *upload) Read(p []byte) (int, error) {
	if u.ended {
		return 0, io.EOF
	}
	_ = u.connection.SetReadDeadline(time.Now().Add(min(maxSilence, time.Until(u.due), time.Until(u.expiry))))
	u.interruptIfStopping() // The line above may have undone an earlier call.
	n, err := u.body.Read(p)
	u.due = u.due.Add(time.Duration(n) * time.Second / minUploadRate)
	switch timedOut := errors.Is(err, os.ErrDeadlineExceeded); {
	case errors.Is(err, io.EOF): // A deadline would now cancel the wait for the proof.
		u.ended, _ = true, u.connection.SetReadDeadline(time.Time{})
	case errors.As(err, new(*http.MaxBytesError)):
		err = u.tooLarge
	case timedOut && u.isStopping():
		err = unavailable(errStopping.Error())
	case timedOut && !time.Now().Before(u.expiry):
		err = &problem{http.StatusRequestTimeout, jobs.Expired, "the job's time to live ran out before its body had arrived"}
	case timedOut:
		err = &problem{http.StatusBadRequest, "bad_request", fmt.Sprintf(
			"the body was silent for %v, or came at under %d bytes a second", maxSilence, minUploadRate)}
	case err != nil:
		err = &problem{http.StatusBadRequest, "bad_request", "the body was cut off or malformed"}
	}
	return n, err
}
