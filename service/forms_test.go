package service_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/cli"
	"github.com/gnitro/gnitro/internal/format/proofform"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/service"
)

// requireFileVerifies has the command check a proof's file.
func (f folder) requireFileVerifies(t *testing.T, a answer, file []byte, flags ...string) {
	t.Helper()
	var output bytes.Buffer
	args := append([]string{"verify", "--vk", f.file(a.Circuit), "--proof", write(t, file), "--public", write(t, a.PublicWitness)}, flags...)
	require.Zero(t, cli.Run(t.Context(), args, &output, &output), "%s", &output)
}

func TestAnAnswerInEachOfTheCommandsFormats(t *testing.T) {
	f := newFolder(t)
	s := f.serve(t, service.ServerConfig{})
	plain := s.post(http.StatusOK, provePath, witnessOf(3))
	require.Nil(t, plain.Formatted)
	files := map[string]bool{}
	for _, name := range proofform.Names() {
		a := s.post(http.StatusOK, provePath+"?format="+name, witnessOf(3))
		f.requireProofOf(t, 3, a)
		require.Equal(t, name, a.Format)
		file := s.with("Accept", octets).get(http.StatusOK, "/v1/jobs/"+a.ID).body
		f.requireFileVerifies(t, a, file)

		var text string
		switch {
		case json.Unmarshal(a.Formatted, &text) != nil:
			require.JSONEq(t, string(file), string(a.Formatted))
		case strings.HasSuffix(name, "calldata"):
			require.Equal(t, strings.TrimSpace(string(file)), text)
		default:
			require.Equal(t, base64.StdEncoding.EncodeToString(file), text)
		}
		files[string(s.with("Accept", octets).get(http.StatusOK, "/v1/jobs/"+plain.ID+"?format="+name).body)] = true
	}
	require.Len(t, files, len(proofform.Names()))
}

func TestFormatsThatDependOnTheCircuit(t *testing.T) {
	f := newFolder(t)
	f.add(t, "commits", testcircuits.Statement(testcircuits.OneCommitment).CompileOn(t, ecc.BN254))
	f.add(t, "bls", testcircuits.Statement(testcircuits.Cubic).CompileOn(t, ecc.BLS12_377))
	s := f.serve(t, service.ServerConfig{})
	binary := s.with("Accept", octets)

	a := s.await(s.post(http.StatusAccepted, "/v1/circuits/commits/jobs?format=calldata", witnessOf(3)).ID, "done")
	f.requireFileVerifies(t, a, binary.get(http.StatusOK, "/v1/jobs/"+a.ID).body, "--hash-to-field", "keccak256")
	a = s.proveWith("bls", 3)
	f.requireFileVerifies(t, a, binary.get(http.StatusOK, "/v1/jobs/"+a.ID+"?format=raw").body)

	s.get(http.StatusBadRequest, "/v1/jobs/"+a.ID+"?format=calldata")
	require.Contains(t, s.get(http.StatusBadRequest, "/v1/jobs/"+s.proveWith("commits", 3).ID+"?format=json").Error.Message, "keccak256")
	for _, path := range []string{"bls/prove?format=calldata", "commits/jobs?format=snarkjs", "commits/prove?format=json&hash_to_field=gnark", "cubic/prove?format=hex"} {
		require.Contains(t, s.expect(http.StatusBadRequest, s.withheld("/v1/circuits/"+path, 100)).Error.Message, "format")
	}
}
