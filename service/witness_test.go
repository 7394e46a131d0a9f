package service_test

import (
	"bytes"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs/r1cs"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/service"
)

// wide has many secret inputs, none of them zero, and no public one.
type wide struct{ X []frontend.Variable }

func (c *wide) Define(api frontend.API) error {
	api.AssertIsDifferent(api.Add(0, 0, c.X...), 0)
	return nil
}

func compileWide(t *testing.T, n int) constraint.ConstraintSystem {
	ccs, err := frontend.Compile(ecc.BN254.ScalarField(), r1cs.NewBuilder, &wide{make([]frontend.Variable, n)})
	require.NoError(t, err)
	return ccs
}

func TestAWitnessIsEncryptedAndThenDeleted(t *testing.T) {
	const inputs, marker = 40_000, "a secret of thirty-one letters."
	f, options, data := newFolder(t), &server.Options{}, t.TempDir()
	f.add(t, "wide", compileWide(t, inputs))
	c := newNATS(t, options)
	assignment := &wide{make([]frontend.Variable, inputs)}
	for i := range assignment.X {
		assignment.X[i] = []byte(marker)
	}
	full, err := frontend.NewWitness(assignment, ecc.BN254.ScalarField())
	require.NoError(t, err)
	witness, err := full.MarshalBinary()
	require.NoError(t, err)
	require.Contains(t, string(witness), marker)

	s, js := f.serve(t, service.ServerConfig{Config: c, Data: data}), connect(t, c.NATS.URL)
	id := s.post(http.StatusAccepted, "/v1/circuits/wide/jobs", witness).ID
	awaitMessages(t, js, "GNITRO_V1_WITNESSES", 3)
	secret, err := os.ReadFile(filepath.Join(data, "secret"))
	require.NoError(t, err)
	stored := 0
	require.NoError(t, filepath.WalkDir(options.StoreDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content, _ := os.ReadFile(path) // NATS may have renamed it.
			stored += len(content)
			require.False(t, bytes.Contains(content, []byte(marker)) || bytes.Contains(content, bytes.TrimSpace(secret)), path)
		}
		return err
	}))
	require.Greater(t, stored, len(witness))

	f.work(t, c)
	require.NoError(t, f.verify(t, s.await(id, "done")))
	awaitNoWitnesses(t, js)
}

// spaces is JSON's padding, without end.
type spaces struct{}

var manySpaces = bytes.Repeat([]byte{' '}, 1<<16)

func (spaces) Read(p []byte) (int, error) { return copy(p, manySpaces), nil }

func TestWitnessesOfAnySize(t *testing.T) {
	const inputs, chunk, large = 70_000, 512 << 10, 20 << 20 // More chunks than are ever in flight at once.
	f := newFolder(t)
	f.add(t, "wide", compileWide(t, inputs))
	s := f.serve(t, service.ServerConfig{})
	padded := func(path, start, end string, size int64) answer {
		body := io.MultiReader(strings.NewReader(start), io.LimitReader(spaces{}, size-int64(len(start+end))), strings.NewReader(end))
		return s.await(s.expect(http.StatusAccepted, s.request(http.MethodPost, path, body)).ID, "done")
	}
	for _, size := range []int64{chunk - 1, chunk, chunk + 1, 2 * chunk} {
		f.requireProofOf(t, 3, padded(jobsPath, `{"X": 3, `, `"Y": 35}`, size))
	}
	require.NoError(t, f.verify(t, padded("/v1/circuits/wide/jobs", `{"X": [`+strings.Repeat("1,", inputs-1), `1]}`, large)))
}

func TestASecretFileNeverCrossesNATS(t *testing.T) {
	f, without := newFolder(t), newNATS(t, &server.Options{})
	with := without
	with.SecretFile = filepath.Join(t.TempDir(), "secret")
	require.NoError(t, os.WriteFile(with.SecretFile, []byte(strings.Repeat("s", 32)), 0o600))
	s, stranger := f.serve(t, service.ServerConfig{Config: with}), f.work(t, without)
	id := s.submit(3)
	stranger.log.await(t, "has a secret file that this worker lacks")
	require.NoError(t, stranger.stop())
	f.work(t, with)
	a := s.await(id, "done")
	f.requireProofOf(t, 3, a)
	require.Equal(t, 1, a.Attempts)
}

func TestALostWitnessFailsItsJobAtOnce(t *testing.T) {
	f, c := newFolder(t), newNATS(t, &server.Options{})
	s, js := f.serve(t, service.ServerConfig{Config: c}), connect(t, c.NATS.URL)
	damaged, missing, unreadable, sound := s.submit(3), s.submit(3), s.submit(3), s.submit(4)
	_, err := js.Publish(t.Context(), "gnitro.v1.witness."+damaged+".0", make([]byte, len(witnessOf(3))+16))
	require.NoError(t, err)
	witnesses, err := js.Stream(t.Context(), "GNITRO_V1_WITNESSES")
	require.NoError(t, err)
	require.NoError(t, witnesses.Purge(t.Context(), jetstream.WithPurgeSubject("gnitro.v1.witness."+missing+".*")))
	_, err = js.Publish(t.Context(), "gnitro.v1.job."+unreadable, []byte("{"))
	require.NoError(t, err)

	f.work(t, c)
	f.requireProofOf(t, 4, s.await(sound, "done"))
	for id, cause := range map[string]string{damaged: "chunk 0 is damaged", missing: "chunk 0 is missing", unreadable: "record is damaged"} {
		a := s.with("Accept", octets).get(http.StatusInternalServerError, "/v1/jobs/"+id)
		require.Contains(t, a.Error.Message, cause)
		require.LessOrEqual(t, a.Attempts, 1)
	}
	awaitNoWitnesses(t, js)
}
