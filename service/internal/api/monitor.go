package api

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/VictoriaMetrics/metrics"
)

const healthPath = "/healthz"

// Monitor has the routes that servers and workers share.
type Monitor struct {
	// Check returns why the process cannot do its work now, or nil.
	Check   func() error
	Metrics *metrics.Set
}

// Handler is a worker's.
func (m Monitor) Handler() http.Handler {
	return newRouter(m.routes(), func(w http.ResponseWriter, r *http.Request, err error) {
		p := unavailable(err.Error())
		errors.As(err, &p)
		refuse(w, r, p)
	})
}

func (m Monitor) routes() []route {
	metrics.ExposeMetadata(true) // The library has this switch only for the whole process.
	return []route{{method: http.MethodGet, path: healthPath, handle: m.health}, {method: http.MethodGet, path: "/metrics", handle: m.metrics}}
}

func (m Monitor) health(w http.ResponseWriter, r *http.Request) error {
	if err := m.Check(); err != nil {
		refuse(w, r, unavailable(err.Error())) // Not returned, since it is no refusal to be counted.
	} else {
		writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
	}
	return nil
}

var metricHelp = map[string]string{
	"gnitro_jobs_accepted_total": "Jobs that this server has stored.",
	"gnitro_refusals_total":      "Requests that this server has answered with an error, by its code.",
	"gnitro_queue_jobs":          "Jobs that are being uploaded to this server, that wait for a worker, or that a worker has taken.",
	"gnitro_attempts_total":      "Attempts at jobs that have ended in this process, by their outcome.",
	"gnitro_proof_seconds":       "The time of each proof, with solving and any wait for the card.",
	"gnitro_workers":             "Workers in this process that take jobs.",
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
