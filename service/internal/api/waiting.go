package api

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/gnitro/gnitro/service/internal/handoff"
	"github.com/gnitro/gnitro/service/internal/jobs"
)

// prove answers with the proof. Where the workers are in this process and there is room, the witness stays in memory: nobody
// knows the job's id before the answer, so nobody could ask for the job after a crash.
func (s *Server) prove(w http.ResponseWriter, r *http.Request) error {
	c, done, err := s.choose(r)
	if err != nil {
		return err
	}
	defer done()
	job, err := s.newJob(r, c)
	if err != nil {
		return err
	}
	watch, err := s.Store.Watch(job.ID)
	if err != nil {
		return err
	}
	defer watch.Stop()

	var inMemory *handoff.Witness
	err = s.submit(w, r, c, job, func(body io.Reader) error {
		if inMemory = s.InMemory.Reserve(job.ID, r.ContentLength); inMemory == nil {
			return s.Store.Submit(r.Context(), job, s.Secret, body)
		}
		s.HeadStart(job, len(inMemory.Data))
		if err := inMemory.Receive(body); err != nil {
			return err
		}
		return s.Store.SubmitUnstored(r.Context(), job, s.Secret, len(inMemory.Data))
	})
	if done(); inMemory != nil {
		defer inMemory.Close()
	}
	if err != nil {
		return err
	}
	ended, err := watch.Wait(r.Context())
	if err != nil {
		s.abandon(w, r, job, inMemory)
		return err
	}
	return writeOutcome(w, r, ended)
}

// abandon deletes the job of a client that has hung up. If the server is stopping the job stays, at Location, and so its
// witness must be stored.
func (s *Server) abandon(w http.ResponseWriter, r *http.Request, job *jobs.Job, inMemory *handoff.Witness) {
	ctx := context.WithoutCancel(r.Context())
	switch cause := context.Cause(r.Context()); {
	case errors.Is(cause, context.Canceled):
		s.Log.Info("the client hung up", "job", job.ID)
	case errors.Is(cause, errStopping) && inMemory != nil:
		err := s.Store.StoreWitness(ctx, job, s.Secret, inMemory.Data)
		if err == nil {
			return
		}
		s.Log.Warn("cannot store the witness of a waiting request", "job", job.ID, "error", err)
		w.Header().Del("Location")
	default:
		return
	}
	if err := s.Store.Delete(ctx, job); err != nil {
		s.Log.Warn("cannot delete", "job", job.ID, "error", err)
	}
}
