package service_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/consensys/gnark-crypto/ecc"
	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/sha3"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/circom"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/service"
)

func TestProofsInEveryForm(t *testing.T) {
	f := newFolder(t)
	testenv.EachBackend(t, func(t *testing.T, b backend.Backend) {
		s := f.serve(t, service.ServerConfig{Config: service.Config{Backends: []backend.Backend{b}}})
		full, _ := testcircuits.Satisfy(t, 3)
		binary, err := full.MarshalBinary()
		require.NoError(t, err)
		a := s.post(http.StatusOK, provePath, binary)
		f.requireProofOf(t, 3, a)
		require.Equal(t, "/v1/jobs/"+a.ID, a.header.Get("Location"))
		require.Positive(t, a.Timings["prove"])
		require.GreaterOrEqual(t, a.Timings["total"], a.Timings["prove"])

		a.Proof = s.with("Accept", "application/json;q=0.5, "+octets).post(http.StatusOK, provePath, witnessOf(3)).body
		f.requireProofOf(t, 3, a)

		done := s.await(s.submit(4), "done")
		f.requireProofOf(t, 4, done)
		require.Equal(t, done.Proof, s.with("Accept", octets).get(http.StatusOK, "/v1/jobs/"+done.ID).body)
		s.remove(http.StatusNoContent, done.ID)
		s.get(http.StatusNotFound, "/v1/jobs/"+done.ID)
		s.remove(http.StatusNotFound, done.ID)

		metrics := string(s.get(http.StatusOK, "/metrics").body)
		for _, line := range []string{
			`gnitro_jobs_accepted_total{circuit="cubic"} 3`, `gnitro_attempts_total{circuit="cubic",outcome="proved"} 3`,
			`gnitro_proof_seconds_count{circuit="cubic"} 3`, `gnitro_queue_jobs{circuit="cubic",state="waiting"} 0`,
			`gnitro_refusals_total{code="not_found"} 2`, `gnitro_workers 1`,
		} {
			require.Contains(t, metrics, line+"\n")
		}
		for _, stage := range []string{"receive", "queue", "solve", "upload", "quotient", "MSM A", "MSM B", "MSM K", "MSM Z", "self-check"} {
			require.Contains(t, metrics, `gnitro_stage_seconds_count{circuit="cubic",stage="`+stage+`"} 3`)
		}
		require.Contains(t, metrics, `gnitro_stage_seconds_count{circuit="cubic",stage="fetch"} 1`)
		require.Equal(t, b.Name() == "cuda", strings.Contains(metrics, "gnitro_device_memory_used_bytes{"))
		s.get(http.StatusOK, "/healthz")
		s.get(http.StatusOK, "/openapi.yaml")
		require.NoError(t, s.stop())
	})
}

func TestCommitmentsAndAnotherCurve(t *testing.T) {
	f := newFolder(t)
	f.add(t, "commits.v2", testcircuits.Statement(testcircuits.OneCommitment).CompileOn(t, ecc.BW6_761))
	s := f.serve(t, service.ServerConfig{})
	const path = "/v1/circuits/commits.v2/prove"
	f.requireProofOf(t, 3, s.post(http.StatusOK, path, witnessOf(3)))
	a := s.post(http.StatusOK, path+"?hash_to_field=keccak256", witnessOf(3))
	require.Error(t, f.verify(t, a))
	require.NoError(t, f.verify(t, a, gnarkbackend.WithVerifierHashToFieldFunction(sha3.NewLegacyKeccak256())))
	require.Contains(t, s.post(http.StatusBadRequest, path+"?hash_to_field=md5", witnessOf(3)).Error.Message, "keccak256")

	listed := s.get(http.StatusOK, "/v1/circuits").Circuits
	require.Len(t, listed, 2)
	require.Equal(t, []string{"commits.v2", "gnark", "bw6_761"}, []string{listed[0].Name, listed[0].System, listed[0].Curve})
}

func TestCircom(t *testing.T) {
	f, files := folder{path: t.TempDir()}, testcircom.New(t, ecc.BN254, testcircuits.Cubic)
	files.Save(t, f.path)
	s := f.serve(t, service.ServerConfig{})
	const path = "/v1/circuits/circuit/prove"
	a := s.post(http.StatusOK, path, files.Witness)
	zkey, err := circomfile.ParseKey(files.Zkey)
	require.NoError(t, err)
	vk, err := zkey.VerifyingKey()
	require.NoError(t, err)
	f.keys = map[string]groth16.VerifyingKey{"circuit": vk.VerifyingKey}
	f.requireProofOf(t, 3, a)
	proof, err := circom.UnmarshalProof(a.SnarkjsProof, ecc.BN254)
	require.NoError(t, err)
	var encoded bytes.Buffer
	_, err = proof.WriteTo(&encoded)
	require.NoError(t, err)
	require.Equal(t, a.Proof, encoded.Bytes())

	require.Contains(t, s.post(http.StatusUnprocessableEntity, path, files.Wrong).Error.Message, "constraint #")
	require.NoError(t, s.stop())
	require.NoError(t, os.Remove(filepath.Join(f.path, "circuit.r1cs")))
	a = f.serve(t, service.ServerConfig{}).post(http.StatusUnprocessableEntity, path, files.Wrong)
	require.Contains(t, a.Error.Message, "does not satisfy")
	require.Equal(t, 1, a.Attempts)
}

func TestABadWitnessIsRefusedOnceAndNeverQuoted(t *testing.T) {
	s := newFolder(t).serve(t, service.ServerConfig{})
	const secret = "98765432123"
	for cause, witness := range map[string]string{
		"its header":             "",
		"malformed":              `{"X": ` + secret + `x}`,
		`"Y" is missing`:         `{"X": ` + secret + `}`,
		"is not satisfied":       `{"X": ` + secret + `, "Y": 35}`,
		"message that is hidden": string(witnessOf(hintError)),
	} {
		a := s.post(http.StatusUnprocessableEntity, provePath, []byte(witness))
		require.Equal(t, "invalid_witness", a.Error.Code)
		require.Contains(t, a.Error.Message, cause)
		require.Equal(t, 1, a.Attempts)
		require.NotContains(t, string(a.body)+s.log.String(), secret)
		require.NotContains(t, string(a.body)+s.log.String(), "cannot take")
	}
	s.awaitQueue(0, 0)

	require.Contains(t, s.post(http.StatusUnprocessableEntity, jobsPath, []byte(`{"X": 3}`)).Error.Message, `"Y" is missing`)
	failed := s.await(s.post(http.StatusAccepted, jobsPath, []byte(`{"X": 3, "Y": 36}`)).ID, "failed")
	require.Equal(t, "invalid_witness", failed.Error.Code)
	s.with("Accept", octets).get(http.StatusUnprocessableEntity, "/v1/jobs/"+failed.ID)

	s.post(http.StatusNotFound, "/v1/circuits/other/prove", witnessOf(3))
	for _, id := range []string{"*", "%3E", "AAAAAAAAAAAAAAAAAAAAAAAAAA"} {
		s.get(http.StatusNotFound, "/v1/jobs/"+id)
		s.remove(http.StatusNotFound, id)
	}
	s.get(http.StatusOK, "/v1/jobs/"+failed.ID)
}

func TestDeletingAJobThatWaitsOrRuns(t *testing.T) {
	f, release, c := newFolder(t), holdJobs(t), newNATS(t, &server.Options{})
	defer release()
	s, w := f.serve(t, service.ServerConfig{Config: c}), f.work(t, c)
	running := s.await(s.submit(held), "running").ID
	waiting := s.submit(3)
	s.with("Accept", octets).get(http.StatusConflict, "/v1/jobs/"+waiting)
	s.awaitQueue(1, 1)
	s.remove(http.StatusNoContent, waiting)
	s.remove(http.StatusNoContent, running)
	s.awaitQueue(0, 0)
	js := connect(t, c.NATS.URL)
	awaitNoWitnesses(t, js)

	release()
	f.requireProofOf(t, 5, s.post(http.StatusOK, provePath, witnessOf(5)))
	s.get(http.StatusNotFound, "/v1/jobs/"+running)
	require.NotContains(t, w.log.String(), waiting)
	awaitMessages(t, js, "GNITRO_V1_JOBS", 1)
}

func TestAJobExpiresAndIsThenForgotten(t *testing.T) {
	c := newNATS(t, &server.Options{})
	s := newFolder(t).serve(t, service.ServerConfig{Config: c, JobTTL: 2 * time.Second})
	unwatched := s.submit(3)
	a := s.post(http.StatusGatewayTimeout, provePath, witnessOf(3))
	require.Equal(t, "expired", a.Error.Code)
	js := connect(t, c.NATS.URL)
	awaitNoWitnesses(t, js)
	s.awaitQueue(0, 0)
	awaitMessages(t, js, "GNITRO_V1_JOBS", 0)
	s.get(http.StatusNotFound, "/v1/jobs/"+unwatched)
}

func TestNoPublicInputsAreAnEmptyList(t *testing.T) {
	f := newFolder(t)
	f.add(t, "wide", compileWide(t, 1))
	a := f.serve(t, service.ServerConfig{}).post(http.StatusOK, "/v1/circuits/wide/prove", []byte(`{"X": [7]}`))
	require.NoError(t, f.verify(t, a))
	var members map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(a.body, &members))
	require.JSONEq(t, "[]", string(members["public_inputs"]))
}
