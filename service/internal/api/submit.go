package api

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gnitro/gnitro/internal/fieldhash"
	"github.com/gnitro/gnitro/service/internal/catalog"
	"github.com/gnitro/gnitro/service/internal/jobs"
)

// silence is how long an upload may pause while it holds a place in the queue.
const silence = 30 * time.Second

// submit applies the limits before it reads the body. With precheck, a short witness that is
// malformed is refused at once, and not by a worker.
func (s *Server) submit(w http.ResponseWriter, r *http.Request, precheck bool) (job *jobs.Job, err error) {
	c, hash := s.Circuits.Find(r.PathValue("name")), cmp.Or(r.URL.Query().Get("hash_to_field"), fieldhash.Names[0])
	switch {
	case c == nil:
		return nil, &problem{http.StatusNotFound, "not_found", "there is no such circuit: GET /v1/circuits lists them"}
	case !slices.Contains(fieldhash.Names, hash):
		return nil, &problem{http.StatusBadRequest, "bad_request", "choose hash_to_field from " + strings.Join(fieldhash.Names, ", ")}
	case r.ContentLength > s.MaxBody:
		return nil, tooLarge(s.MaxBody)
	}
	if err := s.admit(r.Context(), c); err != nil {
		return nil, err
	}
	defer s.uploads[c.Name].ended.Add(1)

	var witness io.Reader = &upload{http.MaxBytesReader(w, r.Body, s.MaxBody), http.NewResponseController(w), false}
	if precheck {
		start := make([]byte, jobs.ChunkBytes)
		defer clear(start)
		if witness, err = checkIfShort(c, start, witness); err != nil {
			return nil, err
		}
	}
	request := jobs.Request{Circuit: c.Name, Queue: c.Queue, HashToField: hash, MaxAttempts: s.Attempts, TTL: s.JobTTL}
	if job, err = s.Store.Submit(r.Context(), request, s.Secret, witness); err != nil {
		return nil, err
	}
	s.Log.Info("accepted", "circuit", c.Name, "job", job.ID)
	s.Metrics.GetOrCreateCounter(fmt.Sprintf(`gnitro_jobs_accepted_total{circuit=%q}`, c.Name)).Inc()
	w.Header().Set("Location", "/v1/jobs/"+job.ID)
	return job, nil
}

// uploads counts a circuit's. Those begun and not ended have a place in the queue, and may not be in it yet.
type uploads struct{ begun, ended atomic.Int64 }

// admit counts an upload that ends meanwhile twice, and so never too few.
func (s *Server) admit(ctx context.Context, c *catalog.Circuit) error {
	u := s.uploads[c.Name]
	ended := u.ended.Load()
	waiting, taken, err := s.Store.Depth(ctx, c.Queue)
	for err == nil {
		begun := u.begun.Load()
		if waiting+taken+int(begun-ended) >= s.MaxQueue {
			return &problem{http.StatusTooManyRequests, "queue_full", fmt.Sprintf("%s has reached its limit of %d unfinished jobs", c.Name, s.MaxQueue)}
		}
		if u.begun.CompareAndSwap(begun, begun+1) {
			break
		}
	}
	return err
}

func tooLarge(limit int64) error {
	return &problem{http.StatusRequestEntityTooLarge, "too_large", fmt.Sprintf("the body is over the limit of %d bytes", limit)}
}

// checkIfShort returns a reader of the whole witness, whose start it has put in buffer.
func checkIfShort(c *catalog.Circuit, buffer []byte, witness io.Reader) (io.Reader, error) {
	n, err := jobs.Fill(buffer, witness)
	if err == nil && n < len(buffer) {
		if err := c.CheckWitness(buffer[:n]); err != nil {
			return nil, &problem{http.StatusUnprocessableEntity, jobs.InvalidWitness, err.Error()}
		}
	}
	return io.MultiReader(bytes.NewReader(buffer[:n]), witness), err
}

// upload is a request's body, with every error a problem.
type upload struct {
	body       io.Reader
	connection *http.ResponseController
	ended      bool
}

func (u *upload) Read(p []byte) (int, error) {
	if u.ended {
		return 0, io.EOF
	}
	_ = u.connection.SetReadDeadline(time.Now().Add(silence))
	n, err := u.body.Read(p)
	var large *http.MaxBytesError
	switch {
	case errors.Is(err, io.EOF): // A deadline would now cancel the wait for the proof.
		u.ended, _ = true, u.connection.SetReadDeadline(time.Time{})
	case errors.As(err, &large):
		err = tooLarge(large.Limit)
	case err != nil:
		err = &problem{http.StatusBadRequest, "bad_request", "the body was cut off, malformed, or silent for " + silence.String()}
	}
	return n, err
}
