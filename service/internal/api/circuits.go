package api

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/gnitro/gnitro/service/internal/catalog"
	"github.com/gnitro/gnitro/service/internal/jobs"
)

// servedCircuit is one version of a circuit, with its limits.
type servedCircuit struct {
	*catalog.Circuit
	// admission passes from each version to the next.
	*admission
	maxBody int64

	// receiving counts the requests that have chosen this version, and have yet to queue their jobs.
	receiving sync.WaitGroup
	// retract ends the announcement that this server holds the key.
	retract func()
}

// Offer has new requests for a circuit's name go to this version. Those under way keep theirs.
func (s *Server) Offer(ctx context.Context, c *catalog.Circuit) error {
	served := &servedCircuit{Circuit: c, maxBody: min(s.MaxBody, c.MaxWitnessBytes), retract: s.Store.Announce(c.Queue, jobs.Holds)}
	if err := s.Store.Offer(ctx, c.Name, c.Queue); err != nil {
		served.retract()
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if earlier := s.served[c.Name]; earlier != nil {
		served.admission = earlier.admission
		s.retire(earlier)
	} else {
		served.admission = &admission{store: s.Store, limit: s.MaxQueue, uploads: map[string]bool{}}
	}
	s.served[c.Name] = served
	return nil
}

// Withdraw has new requests for a name get 404.
func (s *Server) Withdraw(name string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if c := s.served[name]; c != nil {
		delete(s.served, name)
		s.Store.Withdraw(name)
		s.retire(c)
	}
}

// retire keeps a version's queue, and its key on the workers, until its last upload has ended. It needs the mutex.
func (s *Server) retire(c *servedCircuit) {
	retract := s.Store.Announce(c.Queue, jobs.Receives)
	go func() {
		c.receiving.Wait()
		c.retract()
		retract()
	}()
}

// QueueOf returns the queue that takes a circuit's new jobs, or "".
func (s *Server) QueueOf(name string) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if c := s.served[name]; c != nil {
		return c.Queue
	}
	return ""
}

// choose returns the circuit of a request. The caller calls done once the job is queued or refused, and may do so again.
func (s *Server) choose(r *http.Request) (c *servedCircuit, done func(), err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if c = s.served[r.PathValue("name")]; c == nil {
		return nil, nil, &problem{http.StatusNotFound, "not_found", "there is no such circuit: GET /v1/circuits lists them"}
	}
	c.receiving.Add(1)
	return c, sync.OnceFunc(c.receiving.Done), nil
}

// circuits is in order of name.
func (s *Server) circuits() []*servedCircuit {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.SortedFunc(maps.Values(s.served), func(a, b *servedCircuit) int { return strings.Compare(a.Name, b.Name) })
}

type circuitsView struct {
	Circuits []circuitView `json:"circuits"`
	MaxBody  int64         `json:"max_body_bytes"`
	MaxQueue int           `json:"max_queue"`
}

type circuitView struct {
	Name        string `json:"name"`
	KeyID       string `json:"key_id"`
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
	all := circuitsView{Circuits: []circuitView{}, MaxBody: s.MaxBody, MaxQueue: s.MaxQueue}
	for _, c := range s.circuits() {
		v := circuitView{
			Name: c.Name, KeyID: c.Queue, System: c.Toolchain.Name, Curve: c.Curve.ID.String(), Constraints: c.Rows,
			Public: c.Public - 1, Secret: c.Secret, Commitments: len(c.Commitments), SelfChecked: c.SelfChecked, Generator: c.Generator != nil,
			MaxBody: c.maxBody, Uploading: c.uploading(),
		}
		if v.Waiting, v.Taken, err = s.Store.Depth(r.Context(), c.Name); err != nil {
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
	for _, c := range s.circuits() {
		const sample = "gnitro_queue_jobs{circuit=%q,state=%q} %d\n"
		fmt.Fprintf(w, sample, c.Name, "uploading", c.uploading())
		if waiting, taken, err := s.Store.Depth(ctx, c.Name); err == nil {
			fmt.Fprintf(w, sample, c.Name, "waiting", waiting)
			fmt.Fprintf(w, sample, c.Name, "taken", taken)
		}
	}
}
