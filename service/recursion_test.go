package service_test

import (
	"net/http"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/testing/testrecursion"
	"github.com/gnitro/gnitro/service"
)

const forRecursion = "?hash_to_field=recursion-bw6_761"

func innerFolder(t *testing.T) folder {
	f := newFolder(t)
	f.add(t, "inner", testcircuits.Statement(testcircuits.OneCommitment).CompileOn(t, ecc.BLS12_377))
	return f
}

func TestAProofWithACommitmentVerifiesInsideACircuit(t *testing.T) {
	f := innerFolder(t)
	s := f.serve(t, service.ServerConfig{})
	a := s.post(http.StatusOK, "/v1/circuits/inner/prove"+forRecursion, witnessOf(3))
	require.NoError(t, testrecursion.Verify(t, f.keys["inner"], a.Proof, a.PublicWitness))
	a = s.post(http.StatusOK, "/v1/circuits/inner/prove", witnessOf(3))
	require.Error(t, testrecursion.Verify(t, f.keys["inner"], a.Proof, a.PublicWitness))

	// With no commitment, the hash makes no difference.
	f.requireProofOf(t, 3, s.post(http.StatusOK, "/v1/circuits/cubic/prove"+forRecursion, witnessOf(3)))
}

func TestNoProofIsGivenOutWithAnotherHash(t *testing.T) {
	f, config := innerFolder(t), newNATS(t, &server.Options{})
	s, js := f.serve(t, service.ServerConfig{Config: config}), connect(t, config.NATS.URL)
	submit := func() string {
		return s.post(http.StatusAccepted, "/v1/circuits/inner/jobs"+forRecursion, witnessOf(3)).ID
	}
	known, unknown := submit(), submit()
	editRecord(t, js, unknown, "recursion-bw6_761", "later") // As a server of a later release might write it.
	f.work(t, config)
	require.Contains(t, s.await(unknown, "failed").Error.Message, `no hash to field called "later"`)

	s.await(known, "done")
	editRecord(t, js, known, `,"hashed_with":"recursion-bw6_761"`, "") // As a worker without that hash writes it.
	a := s.await(known, "failed")
	require.Contains(t, a.Error.Message, "upgrade the workers")
	require.Empty(t, a.Proof)
}
