package service_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/service"
)

func secretFile(t *testing.T, letter string) string {
	return write(t, []byte(strings.Repeat(letter, 32)))
}

func readRecord(t *testing.T, js jetstream.JetStream, id string) string {
	records, err := js.Stream(t.Context(), "GNITRO_V1_JOBS")
	require.NoError(t, err)
	record, err := records.GetLastMsgForSubject(t.Context(), "gnitro.v1.job."+id)
	require.NoError(t, err)
	return string(record.Data)
}

func editRecord(t *testing.T, js jetstream.JetStream, id, from, to string) {
	record := readRecord(t, js, id)
	require.Contains(t, record, from)
	_, err := js.Publish(t.Context(), "gnitro.v1.job."+id, []byte(strings.Replace(record, from, to, 1)))
	require.NoError(t, err)
}

func TestOrphansFailOnOneMachine(t *testing.T) {
	f, renamed := newFolder(t), newFolder(t)
	require.NoError(t, os.Rename(filepath.Join(renamed.path, "cubic.gnitro"), filepath.Join(renamed.path, "other.gnitro")))
	for cause, after := range map[string]struct {
		folder
		secret string
	}{
		"a secret that the service no longer has": {f, secretFile(t, "b")},
		"the key of cubic was replaced":           {newFolder(t), ""},
		"cubic is no longer served":               {renamed, ""},
	} {
		release, data := holdJobs(t), t.TempDir()
		first := f.prove(t, "serve --backend cpu --data "+data)
		running, waiting := first.await(first.submit(held), "running").ID, first.submit(3)
		first.kill()
		release()

		s := after.serve(t, service.ServerConfig{Data: data, Lease: time.Hour, Config: service.Config{SecretFile: after.secret}})
		for _, id := range []string{running, waiting} {
			a := s.await(id, "failed")
			require.Equal(t, "gave_up", a.Error.Code)
			require.Contains(t, a.Error.Message, cause)
			require.Regexp(t, id+".*"+cause, s.log.String())
		}
		s.awaitQueue(0, 0)
		s.post(http.StatusOK, "/v1/circuits/"+s.get(http.StatusOK, "/v1/circuits").Circuits[0].Name+"/prove", witnessOf(3))
	}
}

func TestOrphansFailInAFleet(t *testing.T) {
	f := newFolder(t)
	for cause, after := range map[string]folder{"a secret that the service no longer has": f, "the key of cubic was replaced": newFolder(t)} {
		c := newNATS(t, &server.Options{})
		first, js := f.serve(t, service.ServerConfig{Config: c}), connect(t, c.NATS.URL)
		orphan, ofFirstRelease := first.submit(3), first.submit(3)
		require.NoError(t, first.stop())
		editRecord(t, js, ofFirstRelease, `"announced":true,`, "")

		s := after.serve(t, service.ServerConfig{Config: c, Lease: time.Second})
		after.work(t, c)
		after.requireProofOf(t, 4, s.post(http.StatusOK, provePath, witnessOf(4)))
		require.Contains(t, s.await(orphan, "failed").Error.Message, cause)
		awaitMessages(t, js, "GNITRO_V1_WITNESSES", 1)

		// Its server and its workers announce nothing, so they may still be there.
		require.Equal(t, "queued", s.get(http.StatusOK, "/v1/jobs/"+ofFirstRelease).Status)
		require.Regexp(t, "cannot be proved for now.*"+ofFirstRelease+".*"+cause, s.log.String())
	}
}

func TestJobsWhoseSecretAWorkerLacksHoldUpNoOthers(t *testing.T) {
	f, ours := newFolder(t), newNATS(t, &server.Options{})
	theirs := ours
	ours.SecretFile, theirs.SecretFile = secretFile(t, "a"), secretFile(t, "b")
	s, other := f.serve(t, service.ServerConfig{Config: ours}), f.serve(t, service.ServerConfig{Config: theirs})
	for range 40 { // A worker that backed off for each of them would need a quarter of an hour.
		other.submit(3)
	}
	id := s.submit(4)
	w := f.work(t, ours)
	f.requireProofOf(t, 4, s.await(id, "done"))
	s.awaitQueue(0, 40)
	require.Equal(t, 1, strings.Count(w.log.String(), "has a secret file that this worker lacks"))
}

func TestTheJobsOfAnotherServerAreKept(t *testing.T) {
	f, otherKey, c := newFolder(t), newFolder(t), newNATS(t, &server.Options{})
	config := func(data string) service.ServerConfig {
		return service.ServerConfig{Config: c, Data: data, Lease: time.Second}
	}
	// Each server has a secret of its own. Two start for the second time, and one of those has another key.
	data := []string{t.TempDir(), t.TempDir(), t.TempDir()}
	for _, folder := range data[1:] {
		require.NoError(t, f.serve(t, config(folder)).stop())
	}
	down, s, withOtherKey := f.serve(t, config(data[0])), f.serve(t, config(data[1])), otherKey.serve(t, config(data[2]))
	ofDown, ofOtherKey := down.submit(3), withOtherKey.submit(4)
	require.NoError(t, down.stop())
	s.log.await(t, ofDown)
	time.Sleep(3 * time.Second) // A lease, and a sweep on either side of it.
	f.serve(t, config(data[0]))
	f.work(t, c)
	otherKey.work(t, c)
	f.requireProofOf(t, 3, s.await(ofDown, "done"))
	otherKey.requireProofOf(t, 4, s.await(ofOtherKey, "done"))
}
