package service_test

import (
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/auto"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/service"
)

func TestJobsSurviveAKilledServer(t *testing.T) {
	f, release := newFolder(t), holdJobs(t)
	line := "serve --backend cpu --lease 1s --data " + t.TempDir()
	s := f.prove(t, line)
	done := s.post(http.StatusOK, provePath, witnessOf(3))
	running := s.await(s.submit(held), "running").ID
	waiting := s.submit(4)
	s.kill()
	release()

	s = f.prove(t, line)
	require.Equal(t, done.Proof, s.get(http.StatusOK, "/v1/jobs/"+done.ID).Proof)
	f.requireProofOf(t, 4, s.await(waiting, "done"))
	retried := s.await(running, "done")
	f.requireProofOf(t, held, retried)
	require.Equal(t, 2, retried.Attempts)
	s.awaitQueue(0, 0)
}

func TestAJobThatKillsItsWorkersIsGivenUpAlone(t *testing.T) {
	f, release, c := newFolder(t), holdJobs(t), newNATS(t, &server.Options{})
	s := f.prove(t, "serve --lease 1s --attempts 2 --data "+t.TempDir()+" --nats "+c.NATS.URL)
	line := "worker --backend cpu --jobs 2 --nats " + c.NATS.URL
	first := f.prove(t, line)
	neighbour := s.await(s.submit(held), "running").ID
	killer := s.submit(crash)
	require.Equal(t, -1, first.exitCode())

	second := spawn(t, "prove", strings.Fields(line+" --circuits "+f.path)...)
	second.log.await(t, "msg=started")
	time.Sleep(time.Second) // Both leases have run out now, and the two would have met.
	release()
	require.Equal(t, -1, second.exitCode())
	f.prove(t, line)
	require.Equal(t, "attempt 2 of 2 ended with its worker lost", s.await(killer, "failed").Error.Message)
	f.requireProofOf(t, held, s.await(neighbour, "done"))
	awaitNoWitnesses(t, connect(t, c.NATS.URL))
}

func TestAStalledWorkerCannotReplaceAProof(t *testing.T) {
	f, release, c := newFolder(t), holdJobs(t), newNATS(t, &server.Options{})
	s := f.prove(t, "serve --lease 1s --data "+t.TempDir()+" --nats "+c.NATS.URL)
	line := "worker --backend cpu --nats " + c.NATS.URL
	stalled := f.prove(t, line)
	id := s.await(s.submit(held), "running").ID
	stalled.signal(syscall.SIGSTOP)
	f.prove(t, line)
	until(t, "another worker has the job", func() bool { return s.get(http.StatusOK, "/v1/jobs/"+id).Attempts == 2 })
	release()
	first := s.await(id, "done")
	stalled.signal(syscall.SIGCONT)
	stalled.signal(syscall.SIGTERM)
	require.Zero(t, stalled.exitCode())
	require.Equal(t, first.body, s.get(http.StatusOK, "/v1/jobs/"+id).body)
}

func TestSIGTERMFinishesTheRunningJobs(t *testing.T) {
	f := newFolder(t)
	t.Run("server", func(t *testing.T) {
		release := holdJobs(t)
		s := f.prove(t, "serve --backend cpu --data "+t.TempDir())
		running := s.proveLater(held)
		s.awaitQueue(0, 1)
		waiting := s.proveLater(3)
		s.awaitQueue(1, 1)
		s.signal(syscall.SIGTERM)
		until(t, "it no longer listens", func() bool {
			_, err := s.send(s.request(http.MethodGet, "/healthz", nil))
			return err != nil
		})
		release()
		f.requireProofOf(t, held, running(http.StatusOK))
		f.requireProofOf(t, 3, waiting(http.StatusOK))
		require.Zero(t, s.exitCode())
	})
	t.Run("beyond its grace", func(t *testing.T) {
		release, line := holdJobs(t), "serve --backend cpu --grace 1ms --data "+t.TempDir()
		s := f.prove(t, line)
		running := s.proveLater(held)
		s.log.await(t, "msg=started")
		s.signal(syscall.SIGTERM)
		location := running(http.StatusServiceUnavailable).header.Get("Location")
		release()
		require.Zero(t, s.exitCode())
		a := f.prove(t, line).get(http.StatusOK, location)
		f.requireProofOf(t, held, a)
		require.Equal(t, 1, a.Attempts)
	})
	t.Run("worker", func(t *testing.T) {
		release, c := holdJobs(t), newNATS(t, &server.Options{})
		s, w := f.serve(t, service.ServerConfig{Config: c}), f.prove(t, "worker --backend cpu --nats "+c.NATS.URL)
		running, waiting := s.await(s.submit(held), "running").ID, s.submit(3)
		w.signal(syscall.SIGTERM)
		until(t, "it no longer listens", func() bool {
			_, err := w.send(w.request(http.MethodGet, "/healthz", nil))
			return err != nil
		})
		release()
		require.Zero(t, w.exitCode())
		f.requireProofOf(t, held, s.get(http.StatusOK, "/v1/jobs/"+running))
		require.Zero(t, s.get(http.StatusOK, "/v1/jobs/"+waiting).Attempts)
	})
	t.Run("twice", func(t *testing.T) {
		holdJobs(t)
		s := f.prove(t, "serve --backend cpu --data "+t.TempDir())
		s.await(s.submit(held), "running")
		s.signal(syscall.SIGTERM)
		s.log.await(t, "stopping")
		s.signal(syscall.SIGTERM)
		require.Equal(t, -1, s.exitCode())
	})
}

func TestAWorkerWhoseCardFailsStops(t *testing.T) {
	driver, f := testenv.Emulate(t), newFolder(t)
	cards, whyCPU := auto.ChooseAll()
	if whyCPU != nil {
		t.Skip("needs -tags cuda")
	}
	require.Len(t, cards, 2)
	data := t.TempDir()
	s := f.serve(t, service.ServerConfig{Data: data, Config: service.Config{Backends: cards, Jobs: 1}})
	defer driver.SetFatal(0, 0)
	defer driver.SetFatal(1, 0)

	driver.SetFatal(0, testenv.IllegalAddress)
	until(t, "a job has met the lost card", func() bool {
		a := s.post(http.StatusOK, provePath, witnessOf(3))
		f.requireProofOf(t, 3, a)
		return a.Attempts == 2
	})
	s.log.await(t, "the card has failed")
	for range 3 {
		require.Equal(t, 1, s.post(http.StatusOK, provePath, witnessOf(3)).Attempts)
	}

	driver.SetFatal(1, testenv.IllegalAddress)
	location := s.post(http.StatusServiceUnavailable, provePath, witnessOf(4)).header.Get("Location")
	require.ErrorIs(t, s.wait(), backend.ErrDeviceLost)
	f.requireProofOf(t, 4, f.serve(t, service.ServerConfig{Data: data}).await(strings.TrimPrefix(location, "/v1/jobs/"), "done"))
}
