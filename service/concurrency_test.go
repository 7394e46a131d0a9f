package service_test

import (
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/service"
)

func TestAWorkerTakesAsMuchOfABacklogAsItHasRoomFor(t *testing.T) {
	const backlog, room = 15, 12
	f, release, c := newFolder(t), holdJobs(t), newNATS(t, &server.Options{})
	defer release()
	s := f.serve(t, service.ServerConfig{Data: t.TempDir(), Config: c})
	var ids []string
	for range backlog {
		ids = append(ids, s.submit(held))
	}
	c.Jobs = room
	f.work(t, c)
	for _, id := range ids[:room] {
		s.await(id, "running")
	}
	s.awaitQueue(backlog-room, room)
	release()
	for _, id := range ids {
		f.requireProofOf(t, held, s.await(id, "done"))
	}
}

func TestACardRunsManyJobsOfASmallCircuitByDefault(t *testing.T) {
	const jobs = 10
	card, f, release := testenv.GPU(t), newFolder(t), holdJobs(t)
	defer release()
	s := f.serve(t, service.ServerConfig{Data: t.TempDir(), Config: service.Config{Backends: []backend.Backend{card}}})
	var ids []string
	for range jobs {
		ids = append(ids, s.await(s.submit(held), "running").ID)
	}
	release()
	for _, id := range ids {
		f.requireProofOf(t, held, s.await(id, "done"))
	}
}
