// Package api is the service's HTTP, which service/openapi.yaml describes.
package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/gnitro/gnitro/service/internal/catalog"
	"github.com/gnitro/gnitro/service/internal/jobs"
)

// Server takes jobs, and tells what became of them.
type Server struct {
	Circuits catalog.Catalog
	Store    *jobs.Store
	Secret   *jobs.Secret
	Log      *slog.Logger
	Metrics  *metrics.Set
	OpenAPI  []byte

	MaxBody            int64
	MaxQueue, Attempts int
	JobTTL             time.Duration

	uploads map[string]*uploads
}

// Handler may be called once.
func (s *Server) Handler() http.Handler {
	s.uploads = map[string]*uploads{}
	for _, c := range s.Circuits {
		s.uploads[c.Name] = &uploads{}
	}
	s.Metrics.RegisterMetricsWriter(s.writeDepths)
	mux := Monitor(s.Store, s.Metrics)
	for pattern, handle := range map[string]func(http.ResponseWriter, *http.Request) error{
		"POST /v1/circuits/{name}/prove": s.prove,
		"POST /v1/circuits/{name}/jobs":  s.createJob,
		"GET /v1/jobs/{id}":              s.getJob,
		"DELETE /v1/jobs/{id}":           s.deleteJob,
		"GET /v1/circuits":               s.listCircuits,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Cache-Control", "no-store")
			if err := handle(w, r); err != nil {
				s.answerError(w, r, err)
			}
		})
	}
	mux.HandleFunc("GET /openapi.yaml", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/yaml")
		_, _ = w.Write(s.OpenAPI)
	})
	return mux
}

func (s *Server) answerError(w http.ResponseWriter, r *http.Request, err error) {
	var p *problem
	switch {
	case errors.As(err, &p):
	case errors.Is(err, jobs.ErrNoJob):
		p = &problem{http.StatusNotFound, "not_found", err.Error()}
	case errors.Is(context.Cause(r.Context()), errStopping):
		p = &problem{http.StatusServiceUnavailable, "unavailable", errStopping.Error()}
	case r.Context().Err() != nil:
		p = &problem{http.StatusBadRequest, "hung_up", "the client closed its side of the connection"}
	default:
		s.Log.Error("NATS failed", "route", r.Pattern, "error", err)
		p = &problem{http.StatusServiceUnavailable, "unavailable", "NATS failed: " + err.Error()}
	}
	s.Metrics.GetOrCreateCounter(fmt.Sprintf(`gnitro_refusals_total{code=%q}`, p.code)).Inc()
	refuse(w, r, p)
}

// prove deletes the job of a client that hangs up. If the server stops first, the job stays, at Location.
func (s *Server) prove(w http.ResponseWriter, r *http.Request) error {
	job, err := s.submit(w, r, false)
	if err != nil {
		return err
	}
	ended, err := s.Store.Await(r.Context(), job.ID)
	if err == nil {
		writeOutcome(w, r, ended)
	} else if errors.Is(context.Cause(r.Context()), context.Canceled) {
		s.Log.Info("the client hung up", "job", job.ID)
		if err := s.Store.Delete(context.WithoutCancel(r.Context()), job); err != nil {
			s.Log.Warn("cannot delete", "job", job.ID, "error", err)
		}
	}
	return err
}

func (s *Server) createJob(w http.ResponseWriter, r *http.Request) error {
	job, err := s.submit(w, r, true)
	if err == nil {
		writeJSON(w, http.StatusAccepted, viewOf(job))
	}
	return err
}

func (s *Server) getJob(w http.ResponseWriter, r *http.Request) error {
	job, err := s.Store.Get(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	if wantsBinary(r) {
		writeOutcome(w, r, job)
	} else {
		writeJSON(w, http.StatusOK, viewOf(job))
	}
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

type circuitsView struct {
	Circuits []circuitView `json:"circuits"`
	MaxBody  int64         `json:"max_body_bytes"`
	MaxQueue int           `json:"max_queue"`
}

type circuitView struct {
	Name        string `json:"name"`
	System      string `json:"system"`
	Curve       string `json:"curve"`
	Constraints int    `json:"constraints"`
	Public      int    `json:"public_inputs"`
	Secret      int    `json:"secret_inputs"`
	Commitments int    `json:"commitments"`
	SelfChecked bool   `json:"self_checked"`
	Waiting     int    `json:"waiting"`
	Taken       int    `json:"taken"`
}

func (s *Server) listCircuits(w http.ResponseWriter, r *http.Request) (err error) {
	all := circuitsView{MaxBody: s.MaxBody, MaxQueue: s.MaxQueue}
	for _, c := range s.Circuits {
		v := circuitView{
			Name: c.Name, System: "gnark", Curve: c.Curve.ID.String(), Constraints: c.Rows,
			Public: c.Public - 1, Secret: c.Secret, Commitments: len(c.Commitments), SelfChecked: c.SelfChecked,
		}
		if c.Circom {
			v.System = "circom"
		}
		if v.Waiting, v.Taken, err = s.Store.Depth(r.Context(), c.Queue); err != nil {
			return err
		}
		all.Circuits = append(all.Circuits, v)
	}
	writeJSON(w, http.StatusOK, all)
	return nil
}

// writeDepths leaves out what NATS is slow to tell, so that the other metrics still arrive.
func (s *Server) writeDepths(w io.Writer) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	for _, c := range s.Circuits {
		if waiting, taken, err := s.Store.Depth(ctx, c.Queue); err == nil {
			metrics.WriteGaugeUint64(w, fmt.Sprintf(`gnitro_queue_jobs{circuit=%q,state="waiting"}`, c.Name), uint64(waiting))
			metrics.WriteGaugeUint64(w, fmt.Sprintf(`gnitro_queue_jobs{circuit=%q,state="taken"}`, c.Name), uint64(taken))
		}
	}
}
