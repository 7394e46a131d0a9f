package api

import (
	"net/http"

	"github.com/VictoriaMetrics/metrics"

	"github.com/gnitro/gnitro/service/internal/jobs"
)

const healthPath = "/healthz"

// Monitor has the routes that workers have too.
func Monitor(store *jobs.Store, set *metrics.Set) *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+healthPath, func(w http.ResponseWriter, r *http.Request) {
		if !store.Connected() {
			refuse(w, r, &problem{http.StatusServiceUnavailable, "unavailable", "NATS is out of reach"})
			return
		}
		writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
	})
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		set.WritePrometheus(w)
		metrics.WriteProcessMetrics(w)
	})
	return mux
}
