package service_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/circom"
	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/service"
	"github.com/gnitro/gnitro/setup"
)

func folderOf(t *testing.T, files map[string][]byte) folder {
	f := folder{path: t.TempDir()}
	for name, data := range files {
		require.NoError(t, os.WriteFile(filepath.Join(f.path, name), data, 0o600))
	}
	return f
}

// preparedProduct returns the prepared file of a key of testcircom's product, with its .wasm.
func preparedProduct(t *testing.T, zkey []byte) []byte {
	sources := folderOf(t, map[string][]byte{"zkey": zkey, "wasm": testcircom.ProductWasm}).path
	out := filepath.Join(sources, "prepared")
	require.NoError(t, setup.PrepareCircom(t.Context(), out, filepath.Join(sources, "zkey"), "",
		setup.WithBackend(cpu.New()), setup.WithGenerator(filepath.Join(sources, "wasm"))))
	data, err := os.ReadFile(out)
	require.NoError(t, err)
	return data
}

func TestInputJSON(t *testing.T) {
	zkey := testcircom.ProductKey(t)
	vk, err := circom.ExportVerifyingKey(zkey)
	require.NoError(t, err)
	s := folderOf(t, map[string][]byte{
		"bare.zkey":  zkey,
		"graph.zkey": zkey, "graph.graph": testcircom.ProductGraph(),
		"prepared.gnitro": preparedProduct(t, zkey), "prepared.zkey": zkey, "prepared.wasm": testcircom.ProductWasm,
		"wasm.zkey": zkey, "wasm.wasm": testcircom.ProductWasm,
	}).serve(t, service.ServerConfig{})

	for _, c := range s.get(http.StatusOK, "/v1/circuits").Circuits {
		path := "/v1/circuits/" + c.Name
		s.post(http.StatusOK, path+"/prove", testcircom.ProductWitness())
		require.Equal(t, c.Name != "bare", c.Generator)
		if !c.Generator {
			a := s.post(http.StatusUnprocessableEntity, path+"/jobs", []byte(testcircom.GoodInput))
			require.Contains(t, a.Error.Message, "there is no witness generator")
			continue
		}
		a := s.await(s.post(http.StatusAccepted, path+"/jobs", []byte(testcircom.GoodInput)).ID, "done")
		require.Equal(t, []string{"72"}, a.PublicInputs)
		require.NoError(t, circom.Verify(vk, []byte(`["72"]`), a.SnarkjsProof))
	}

	for input, message := range map[string]string{
		testcircom.AssertingInput: testcircom.AssertText, testcircom.DividingInput: "by zero", `{"factor": [777, 2]}`: "factor",
	} {
		a := s.post(http.StatusUnprocessableEntity, "/v1/circuits/wasm/prove", []byte(input))
		require.Contains(t, a.Error.Message, message)
		require.NotContains(t, a.Error.Message, "777")
		require.Equal(t, 1, a.Attempts)
	}
	require.Contains(t, s.post(http.StatusUnprocessableEntity, "/v1/circuits/wasm/jobs", []byte("factors=6")).Error.Message, "no JSON object")
	require.NotContains(t, s.log.String(), "quotient", "the circuit's log statements are silent")
}

func TestAnEndlessGeneratorEndsWithItsJob(t *testing.T) {
	const path = "/v1/circuits/circuit"
	f := folderOf(t, map[string][]byte{"circuit.zkey": testcircom.ProductKey(t), "circuit.wasm": testcircom.ProductWasm})

	s := f.serve(t, service.ServerConfig{})
	id := s.post(http.StatusAccepted, path+"/jobs", []byte(testcircom.EndlessInput)).ID
	s.await(id, "running")
	s.remove(http.StatusNoContent, id)
	s.post(http.StatusOK, path+"/prove", []byte(testcircom.GoodInput)) // The worker's one slot is free again.

	s = f.serve(t, service.ServerConfig{JobTTL: time.Second})
	require.Equal(t, "expired", s.post(http.StatusGatewayTimeout, path+"/prove", []byte(testcircom.EndlessInput)).Error.Code)
	require.NoError(t, s.stop()) // It waits for the jobs that are running.
}

func TestAKeyBesideCircom1sWasmIsStillServed(t *testing.T) {
	// A module with one empty function, exported under a name that only circom 1 has.
	const circom1 = "\x00asm\x01\x00\x00\x00" + "\x01\x04\x01\x60\x00\x00" + "\x03\x02\x01\x00" +
		"\x07\x0c\x01\x08getFrLen\x00\x00" + "\x0a\x04\x01\x02\x00\x0b"
	s := folderOf(t, map[string][]byte{"a.zkey": testcircom.ProductKey(t), "a.wasm": []byte(circom1)}).serve(t, service.ServerConfig{})
	require.Regexp(t, "takes no input.json.*circom 2", s.log.String())
	s.post(http.StatusOK, "/v1/circuits/a/prove", testcircom.ProductWitness())
}

func TestAnUnfitGeneratorStopsTheStart(t *testing.T) {
	zkey := testcircom.ProductKey(t)
	for message, files := range map[string]map[string][]byte{
		"5 on bls12_381 are expected":   {"a.zkey": testcircom.New(t, ecc.BLS12_381, testcircuits.Cubic).Zkey, "a.wasm": testcircom.ProductWasm},
		"a.wasm as a witness generator": {"a.zkey": zkey, "a.wasm": testcircom.ProductWasm[:1000]},
		"different witness generators":  {"a.gnitro": preparedProduct(t, zkey), "a.wcd": testcircom.ProductGraph()},
	} {
		config := service.ServerConfig{Config: service.Config{Circuits: folderOf(t, files).path, Listen: "127.0.0.1:0"}, Data: t.TempDir()}
		require.ErrorContains(t, service.Serve(t.Context(), config), message)
	}
}
