package service_test

import (
	"bytes"
	"fmt"
	"math"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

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

// postedJob is the answer to a witness of x.
type postedJob struct {
	x int
	answer
}

func TestEveryJobEndsInOneProofWhileNodesAreKilledAndTheKeyChanges(t *testing.T) {
	const total, clients = 120, 8
	versions, release := []version{newVersion(t), newVersion(t), newVersion(t)}, holdJobs(t)
	f := versions[0].folder(t)
	f.put(t, "removed", versions[0].data)
	nodes, urls := startCluster(t)
	s := f.prove(t, "serve --lease 2s --attempts 5 --max-queue 4096 --data "+t.TempDir()+" --nats "+urls)
	var workers []*child
	for range 3 {
		workers = append(workers, f.prove(t, "worker --backend cpu --nats "+urls))
	}
	js := connect(t, urls)
	records, err := js.Stream(t.Context(), "GNITRO_V1_JOBS")
	require.NoError(t, err)
	require.Len(t, records.CachedInfo().Cluster.Replicas, 2)

	byKey, key := map[string]version{}, ""
	awaitVersion := func(v version) {
		s.awaitOtherKey("cubic", key)
		key = s.keyIDs()["cubic"]
		byKey[key] = v
	}
	awaitVersion(versions[0])

	// Each worker is running a job, and more are queued, when the folder changes and one is killed.
	var jobs []postedJob
	for range workers {
		jobs = append(jobs, postedJob{held, s.await(s.submit(held), "running")})
	}
	for x := range 4 {
		jobs = append(jobs, postedJob{x, s.post(http.StatusAccepted, jobsPath, witnessOf(x))})
	}
	ofRemoved := s.post(http.StatusAccepted, "/v1/circuits/removed/jobs", witnessOf(3)).ID
	require.NoError(t, os.Remove(f.file("removed")))
	f.put(t, "cubic", versions[1].data)
	awaitVersion(versions[1])
	workers[0].kill()
	release()

	// Half of the clients wait for their proofs. Meanwhile the key changes again, and the records' leader dies.
	var posted, least atomic.Int64
	least.Store(math.MaxInt64)
	byClient := make([][]postedJob, clients)
	var all sync.WaitGroup
	defer all.Wait()
	defer least.Store(0)
	for c := range clients {
		path, code := []string{provePath, jobsPath}[c%2], []int{http.StatusOK, http.StatusAccepted}[c%2]
		all.Go(func() {
			for x := posted.Add(1); x <= least.Load(); x = posted.Add(1) {
				a, err := s.send(s.request(http.MethodPost, path, bytes.NewReader(witnessOf(int(x%held)))))
				byClient[c] = append(byClient[c], postedJob{int(x % held), a})
				assert.NoError(t, err)
				assert.Equal(t, code, a.code, "%s", a.body)
				time.Sleep(100 * time.Millisecond) // The workers must keep up, or the test would be long.
			}
		})
	}
	until(t, "half of the jobs are posted", func() bool { return posted.Load() > total/2 })
	f.put(t, "cubic", versions[2].data)
	nodes[records.CachedInfo().Cluster.Leader].kill()
	awaitVersion(versions[2])
	least.Store(posted.Load() + total/2)
	all.Wait()
	require.False(t, t.Failed())

	jobs = append(jobs, slices.Concat(byClient...)...)
	usedKeys := map[string]bool{}
	for i, j := range jobs {
		if j.Proof == nil {
			jobs[i].answer = s.await(j.ID, "done")
		}
		byKey[j.KeyID].requireProofOf(t, j.x, jobs[i].answer)
		usedKeys[j.KeyID] = true
	}
	require.Len(t, usedKeys, len(versions))
	versions[0].requireProofOf(t, 3, s.await(ofRemoved, "done"))
	require.True(t, slices.ContainsFunc(jobs[:len(workers)], func(j postedJob) bool { return j.Attempts > 1 }))
	awaitNoWitnesses(t, js)
	awaitMessages(t, js, "GNITRO_V1_JOBS", uint64(len(jobs)+1))
	for _, j := range jobs {
		require.Equal(t, j.Proof, s.get(http.StatusOK, "/v1/jobs/"+j.ID).Proof, "a job's proof has changed")
	}
	awaitConsumers(t, js, key)
	for _, w := range workers[1:] {
		w.awaitMetric("gnitro_retired_keys 0")
	}
}
