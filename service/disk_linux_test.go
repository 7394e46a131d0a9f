package service_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestTheServerRecoversFromAFailedWrite(t *testing.T) {
	f, release := newFolder(t), holdJobs(t)
	s := f.prove(t, "serve --backend cpu --lease 1s --data "+t.TempDir())
	done := s.post(http.StatusOK, provePath, witnessOf(3))
	running, waiting := s.await(s.submit(held), "running").ID, s.submit(4)

	// With this limit on the size of its files, every write of the server's fails.
	var normal unix.Rlimit
	require.NoError(t, unix.Prlimit(s.process.Pid, unix.RLIMIT_FSIZE, nil, &normal))
	require.NoError(t, unix.Prlimit(s.process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 1, Max: normal.Max}, nil))
	during := s.proveLater(5)
	s.log.await(t, "the queue's storage has failed")
	require.Contains(t, s.get(http.StatusServiceUnavailable, "/healthz").Error.Message, "file too large")

	require.NoError(t, unix.Prlimit(s.process.Pid, unix.RLIMIT_FSIZE, &normal, nil))
	s.awaitHealth(http.StatusOK)
	release()
	f.requireProofOf(t, 5, during(http.StatusOK))
	f.requireProofOf(t, held, s.await(running, "done"))
	f.requireProofOf(t, 4, s.await(waiting, "done"))
	require.Equal(t, done.Proof, s.get(http.StatusOK, "/v1/jobs/"+done.ID).Proof)
}
