// Package api is the service's HTTP, which service/openapi.yaml describes.
package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/gnitro/gnitro/service/internal/handoff"
	"github.com/gnitro/gnitro/service/internal/jobs"
)

// Server takes jobs, and tells what became of them. Store and Secret are needed from the first Offer on, and once it has started.
type Server struct {
	Monitor
	Store   *jobs.Store
	Secret  *jobs.Secret
	Log     *slog.Logger
	OpenAPI []byte
	// InMemory is nil unless the workers are in this process.
	InMemory *handoff.Table
	// HeadStart may begin the proof of a job whose witness, of so many bytes, is about to be received into InMemory.
	HeadStart func(job *jobs.Job, size int)

	MaxBody            int64
	MaxQueue, Attempts int
	JobTTL             time.Duration

	mutex  sync.Mutex
	served map[string]*servedCircuit
}

// Handler may be called once, and comes before any Offer.
func (s *Server) Handler() http.Handler {
	s.served = map[string]*servedCircuit{}
	s.Metrics.RegisterMetricsWriter(s.writeDepths)
	return s.router([]route{
		{method: http.MethodPost, path: "/v1/circuits/{name}/prove", handle: s.prove, parameters: query{hashToField, proofFormat}},
		{method: http.MethodPost, path: "/v1/circuits/{name}/jobs", handle: s.createJob, parameters: query{hashToField, proofFormat}},
		{method: http.MethodGet, path: "/v1/jobs/{id}", handle: s.getJob, parameters: query{proofFormat}},
		{method: http.MethodDelete, path: "/v1/jobs/{id}", handle: s.deleteJob},
		{method: http.MethodGet, path: "/v1/circuits", handle: s.listCircuits},
		{method: http.MethodGet, path: "/openapi.yaml", handle: s.describe},
	}, s.answerError)
}

func (s *Server) describe(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Content-Type", "application/yaml")
	_, _ = w.Write(s.OpenAPI) // It fails only if the client has gone.
	return nil
}

func (s *Server) answerError(w http.ResponseWriter, r *http.Request, err error) {
	var p *problem
	switch {
	case errors.As(err, &p):
	case errors.Is(err, jobs.ErrNoJob):
		p = &problem{http.StatusNotFound, "not_found", err.Error()}
	case errors.Is(context.Cause(r.Context()), errStopping):
		p = unavailable(errStopping.Error())
	case r.Context().Err() != nil:
		p = &problem{http.StatusBadRequest, "hung_up", "the client closed its side of the connection"}
	default:
		s.Log.Error("NATS failed", "route", r.Pattern, "error", err)
		p = unavailable("NATS failed: " + err.Error())
	}
	s.Metrics.GetOrCreateCounter(fmt.Sprintf(`gnitro_refusals_total{code=%q}`, p.code)).Inc()
	refuse(w, r, p)
}

func (s *Server) createJob(w http.ResponseWriter, r *http.Request) error {
	c, done, err := s.choose(r)
	if err != nil {
		return err
	}
	defer done()
	job, err := s.newJob(r, c)
	if err != nil {
		return err
	}
	if err := s.submit(w, r, c, job, func(body io.Reader) error { return s.checkAndStore(r.Context(), c, job, body) }); err != nil {
		return err
	}
	writeJSON(w, http.StatusAccepted, viewOf(job))
	return nil
}

func (s *Server) getJob(w http.ResponseWriter, r *http.Request) error {
	job, err := s.Store.Get(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	if wantsBinary(r) || job.Result != nil {
		return writeOutcome(w, r, job)
	}
	writeJSON(w, http.StatusOK, viewOf(job))
	return nil
}

func (s *Server) deleteJob(w http.ResponseWriter, r *http.Request) error {
	job, err := s.Store.Get(r.Context(), r.PathValue("id"))
	if err == nil {
		err = s.Store.Delete(context.WithoutCancel(r.Context()), job)
	}
	if err == nil {
		s.Log.Info("deleted", "job", job.ID)
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}
