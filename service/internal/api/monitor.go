package api

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/VictoriaMetrics/metrics"
)

// The probes, which need no token.
const (
	healthPath = "/healthz"
	livePath   = "/livez"
	readyPath  = "/readyz"
)

// Monitor has the routes that servers and workers share.
type Monitor struct {
	// Started is closed once the keys are loaded. Until then every route waits, but those for liveness and readiness.
	Started <-chan struct{}
	// Health returns why the process cannot use NATS now, or nil.
	Health func() error
	// Readiness returns why a process that has started should get no work now, or nil.
	Readiness func() error
	Metrics   *metrics.Set
}

// Handler is a worker's.
func (m Monitor) Handler() http.Handler {
	return m.router(nil, func(w http.ResponseWriter, r *http.Request, err error) {
		p := unavailable(err.Error())
		errors.As(err, &p)
		refuse(w, r, p)
	})
}

// router adds the shared routes to others.
func (m Monitor) router(routes []route, fail func(http.ResponseWriter, *http.Request, error)) http.Handler {
	metrics.ExposeMetadata(true) // The library has this switch only for the whole process.
	routes = append(routes,
		route{method: http.MethodGet, path: healthPath, handle: probe(m.Health)}, route{method: http.MethodGet, path: "/metrics", handle: m.metrics})
	for i := range routes {
		routes[i].handle = m.onceStarted(routes[i].handle)
	}
	return newRouter(append(routes,
		route{method: http.MethodGet, path: livePath, handle: probe(func() error { return nil })},
		route{method: http.MethodGet, path: readyPath, handle: probe(m.readiness)},
	), fail)
}

func (m Monitor) onceStarted(handle handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		select {
		case <-m.Started:
			return handle(w, r)
		case <-r.Context().Done():
			return context.Cause(r.Context())
		}
	}
}

func (m Monitor) readiness() error {
	select {
	case <-m.Started:
		return m.Readiness()
	default:
		return errors.New("it is still starting: loading its keys, or waiting for a server to set up NATS")
	}
}

func probe(check func() error) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if err := check(); err != nil {
			refuse(w, r, unavailable(err.Error())) // Not returned, since it is no refusal to be counted.
		} else {
			writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
		}
		return nil
	}
}

var metricHelp = map[string]string{
	"gnitro_jobs_accepted_total":      "Jobs that this server has queued.",
	"gnitro_refusals_total":           "Requests that this server has answered with an error, by its code.",
	"gnitro_queue_jobs":               "Jobs that are being uploaded to this server, that wait for a worker, or that a worker has taken.",
	"gnitro_attempts_total":           "Attempts at jobs that have ended in this process, by their outcome.",
	"gnitro_proof_seconds":            "The time of each proof, with solving and any wait for the card.",
	"gnitro_workers":                  "Workers in this process that take jobs.",
	"gnitro_stage_seconds":            "The time of each stage of a job. Those on the card overlap.",
	"gnitro_circuits":                 "Circuits of which a version is in use.",
	"gnitro_failing_circuits":         "Circuits whose present files could not be loaded.",
	"gnitro_retired_keys":             "Keys that have left the folder, and that workers keep for the jobs accepted earlier.",
	"gnitro_device_memory_used_bytes": "The memory that a circuit's keys hold on a worker's card, with their tables.",
	"gnitro_device_memory_free_bytes": "The memory of a worker's card that further keys and tables may take.",
}

func (m Monitor) metrics(w http.ResponseWriter, _ *http.Request) error {
	var exposition bytes.Buffer
	m.Metrics.WritePrometheus(&exposition)
	metrics.WriteProcessMetrics(&exposition)
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	for line := range strings.Lines(exposition.String()) {
		// The library writes HELP lines with a name and no text.
		if name, isHelp := strings.CutPrefix(strings.TrimSpace(line), "# HELP "); isHelp {
			line = fmt.Sprintf("# HELP %s %s\n", name, cmp.Or(metricHelp[name], "From the Go runtime or the operating system."))
		}
		_, _ = io.WriteString(w, line) // It fails only if the client has gone.
	}
	return nil
}
