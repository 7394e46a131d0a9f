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
	Monitor
	Circuits catalog.Catalog
	Store    *jobs.Store
	Secret   *jobs.Secret
	Log      *slog.Logger
	OpenAPI  []byte

	MaxBody            int64
	MaxQueue, Attempts int
	JobTTL             time.Duration

	served map[string]*servedCircuit
}

// servedCircuit is a circuit with its limits.
type servedCircuit struct {
	*catalog.Circuit
	admission
	maxBody int64
}

// Handler may be called once.
func (s *Server) Handler() (http.Handler, error) {
	s.served = map[string]*servedCircuit{}
	for _, c := range s.Circuits {
		maxWitness, err := c.MaxWitnessBytes()
		if err != nil {
			return nil, err
		}
		s.served[c.Name] = &servedCircuit{c, admission{store: s.Store, limit: s.MaxQueue, uploads: map[string]bool{}}, min(s.MaxBody, maxWitness)}
	}
	s.Metrics.RegisterMetricsWriter(s.writeDepths)
	return newRouter(append([]route{
		{method: http.MethodPost, path: "/v1/circuits/{name}/prove", handle: s.prove, parameter: hashToField},
		{method: http.MethodPost, path: "/v1/circuits/{name}/jobs", handle: s.createJob, parameter: hashToField},
		{method: http.MethodGet, path: "/v1/jobs/{id}", handle: s.getJob},
		{method: http.MethodDelete, path: "/v1/jobs/{id}", handle: s.deleteJob},
		{method: http.MethodGet, path: "/v1/circuits", handle: s.listCircuits},
		{method: http.MethodGet, path: "/openapi.yaml", handle: s.describe},
	}, s.routes()...), s.answerError), nil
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

// prove deletes the job of a client that hangs up. If the server stops first, the job stays, at Location.
func (s *Server) prove(w http.ResponseWriter, r *http.Request) error {
	job, err := s.newJob(r)
	if err != nil {
		return err
	}
	watch, err := s.Store.Watch(job.ID)
	if err != nil {
		return err
	}
	defer watch.Stop()
	if err := s.submit(w, r, job, false); err != nil {
		return err
	}
	ended, err := watch.Wait(r.Context())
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
	job, err := s.newJob(r)
	if err != nil {
		return err
	}
	if err := s.submit(w, r, job, true); err != nil {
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
	Generator   bool   `json:"generator"`
	MaxBody     int64  `json:"max_body_bytes"`
	Uploading   int    `json:"uploading"`
	Waiting     int    `json:"waiting"`
	Taken       int    `json:"taken"`
}

func (s *Server) listCircuits(w http.ResponseWriter, r *http.Request) (err error) {
	all := circuitsView{MaxBody: s.MaxBody, MaxQueue: s.MaxQueue}
	for _, c := range s.Circuits {
		v := circuitView{
			Name: c.Name, System: c.Toolchain.Name, Curve: c.Curve.ID.String(), Constraints: c.Rows,
			Public: c.Public - 1, Secret: c.Secret, Commitments: len(c.Commitments), SelfChecked: c.SelfChecked, Generator: c.Generator != nil,
			MaxBody: s.served[c.Name].maxBody, Uploading: s.served[c.Name].uploading(),
		}
		if v.Waiting, v.Taken, err = s.Store.Depth(r.Context(), c.Queue); err != nil {
			return err
		}
		all.Circuits = append(all.Circuits, v)
	}
	writeJSON(w, http.StatusOK, all)
	return nil
}

// depthTimeout is well within the 10 s that Prometheus gives a scrape by default.
const depthTimeout = 2 * time.Second

// writeDepths leaves out the depths that NATS does not report in time, so that the other metrics still arrive.
func (s *Server) writeDepths(w io.Writer) {
	ctx, cancel := context.WithTimeout(context.Background(), depthTimeout)
	defer cancel()
	metrics.WriteMetadataIfNeeded(w, "gnitro_queue_jobs", "gauge")
	for _, c := range s.Circuits {
		const sample = "gnitro_queue_jobs{circuit=%q,state=%q} %d\n"
		fmt.Fprintf(w, sample, c.Name, "uploading", s.served[c.Name].uploading())
		if waiting, taken, err := s.Store.Depth(ctx, c.Queue); err == nil {
			fmt.Fprintf(w, sample, c.Name, "waiting", waiting)
			fmt.Fprintf(w, sample, c.Name, "taken", taken)
		}
	}
}
