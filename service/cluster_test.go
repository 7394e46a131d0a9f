package service_test

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// startCluster returns three NATS processes by name, and their URLs.
func startCluster(t *testing.T) (nodes map[string]*child, urls string) {
	addresses := freeAddresses(t, 6)
	clients, routes := addresses[:3], addresses[3:]
	nodes = map[string]*child{}
	for i := range clients {
		name := fmt.Sprint("node", i)
		nodes[name] = spawn(t, "nats", write(t, fmt.Appendf(nil, `
			server_name: %s
			listen: %q
			jetstream { store_dir: %q }
			cluster { name: test, listen: %q, routes: ["nats://%s"] }`,
			name, clients[i], t.TempDir(), routes[i], strings.Join(routes, `", "nats://`))))
	}
	for _, node := range nodes {
		node.log.await(t, "Server is ready")
	}
	return nodes, "nats://" + strings.Join(clients, ",nats://")
}

func TestEveryJobEndsInOneProofWhileAWorkerAndANodeAreKilled(t *testing.T) {
	const total, clients = 200, 8
	f, release := newFolder(t), holdJobs(t)
	nodes, urls := startCluster(t)
	s := f.prove(t, "serve --lease 2s --attempts 5 --data "+t.TempDir()+" --nats "+urls)
	var workers []*child
	for range 3 {
		workers = append(workers, f.prove(t, "worker --backend cpu --nats "+urls))
	}
	js := connect(t, urls)
	records, err := js.Stream(t.Context(), "GNITRO_V1_JOBS")
	require.NoError(t, err)
	require.Len(t, records.CachedInfo().Cluster.Replicas, 2)

	// Each worker is running a job when one is killed.
	inputs, answers := make([]int, total), make([]answer, total)
	for i := range workers {
		inputs[i], answers[i] = held, s.await(s.submit(held), "running")
	}
	workers[0].kill()
	release()

	// Half of the clients wait for their proofs. The records' leader dies among them.
	var next atomic.Int64
	next.Store(int64(len(workers)))
	var all sync.WaitGroup
	for c := range clients {
		path, code := []string{provePath, jobsPath}[c%2], []int{http.StatusOK, http.StatusAccepted}[c%2]
		all.Go(func() {
			for i := int(next.Add(1)) - 1; i < total; i = int(next.Add(1)) - 1 {
				if i == total/2 {
					nodes[records.CachedInfo().Cluster.Leader].kill()
				}
				a, err := s.send(s.request(http.MethodPost, path, bytes.NewReader(witnessOf(i))))
				inputs[i], answers[i] = i, a
				assert.NoError(t, err)
				assert.Equal(t, code, a.code, "%s", a.body)
			}
		})
	}
	all.Wait()
	require.False(t, t.Failed())

	for i, a := range answers {
		if a.Proof == nil {
			answers[i] = s.await(a.ID, "done")
		}
		f.requireProofOf(t, inputs[i], answers[i])
	}
	require.True(t, slices.ContainsFunc(answers[:len(workers)], func(a answer) bool { return a.Attempts > 1 }))
	awaitNoWitnesses(t, js)
	awaitMessages(t, js, "GNITRO_V1_JOBS", total)
	for _, a := range answers {
		require.Equal(t, a.Proof, s.get(http.StatusOK, "/v1/jobs/"+a.ID).Proof, "a job's proof has changed")
	}
}
