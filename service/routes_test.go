package service_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/service"
)

func TestAWrongQueryIsRefused(t *testing.T) {
	f, c := newFolder(t), newNATS(t, &server.Options{})
	s, w := f.serve(t, service.ServerConfig{Config: c}), f.work(t, c)
	for query, fault := range map[string]string{
		"hash-to-field=keccak256":                   `"hash-to-field" is unknown`,
		"Hash_To_Field=keccak256":                   `"Hash_To_Field" is unknown`,
		"hash_to_field=keccak256&wait":              `"wait" is unknown`,
		"=keccak256":                                `"" is unknown`,
		"hash%zz=1":                                 `"hash%zz" is unknown`,
		"hash_to_field=sha256&hash_to_field=sha256": `"hash_to_field" is given twice`,
		"hash_to_field=":                            `"hash_to_field" cannot be ""`,
		"hash_to_field":                             `"hash_to_field" cannot be ""`,
		"hash_to_field=keccak%zz":                   `"hash_to_field" cannot be "keccak%zz"`,
		"hash_to_field=keccak256;x=1":               `"hash_to_field" cannot be "keccak256;x=1"`,
	} {
		for _, path := range []string{provePath, jobsPath} {
			require.Equal(t, "the query parameter "+fault+": this route takes only hash_to_field, as one of gnark, keccak256, sha256, "+
				"recursion-bn254, recursion-bls12_381, recursion-bls12_377, recursion-bw6_761; "+
				"and format, as one of compressed, raw, snarkjs, calldata, json, snarkjs-calldata",
				s.post(http.StatusBadRequest, path+"?"+query, witnessOf(3)).Error.Message)
		}
	}
	id := s.post(http.StatusOK, provePath+"?hash%5Fto_field=sha256&", witnessOf(3)).ID

	const query = "?hash_to_field=gnark"
	s.remove(http.StatusBadRequest, id+query)
	s.get(http.StatusBadRequest, "/v1/jobs/"+id+query)
	for _, path := range []string{"/v1/circuits", "/openapi.yaml", "/healthz", "/livez", "/readyz", "/metrics"} {
		require.Contains(t, s.get(http.StatusBadRequest, path+query).Error.Message, `"hash_to_field" is unknown: this route takes no parameters`)
		s.get(http.StatusOK, path+"?")
	}
	w.get(http.StatusBadRequest, "/healthz"+query)
	w.get(http.StatusBadRequest, "/metrics"+query)
}

func TestUnknownPathsAndMethodsGetJSON(t *testing.T) {
	f, c := newFolder(t), newNATS(t, &server.Options{})
	s, w := f.serve(t, service.ServerConfig{Config: c}), f.work(t, c)
	for _, p := range []part{s, w} {
		for _, path := range []string{"/", "/v2/circuits", "/v1/jobs/", provePath + "/more"} {
			a := p.get(http.StatusNotFound, path)
			require.Equal(t, "not_found", a.Error.Code)
			require.Contains(t, a.Error.Message, "GET /healthz")
		}
		require.Equal(t, "method_not_allowed", p.post(http.StatusMethodNotAllowed, "/metrics", nil).Error.Code)
	}
	require.Equal(t, "POST", s.get(http.StatusMethodNotAllowed, provePath).header.Get("Allow"))
	require.Equal(t, "GET, HEAD, DELETE", s.post(http.StatusMethodNotAllowed, "/v1/jobs/A", nil).header.Get("Allow"))
}

func TestEveryMetricHasOneTypeAndOneHelpLine(t *testing.T) {
	f := newFolder(t)
	f.add(t, "wide", compileWide(t, 1))
	s := f.serve(t, service.ServerConfig{})
	s.post(http.StatusOK, provePath, witnessOf(3))
	s.post(http.StatusOK, "/v1/circuits/wide/prove", []byte(`{"X": [7]}`))
	s.get(http.StatusNotFound, "/")

	exposition, types, family := string(s.get(http.StatusOK, "/metrics").body), map[string]string{}, ""
	for line := range strings.Lines(exposition) {
		switch fields := strings.Fields(line); {
		case fields[0] != "#":
			require.Regexp(t, "^"+regexp.QuoteMeta(family)+"(_bucket|_sum|_count)?[{ ]", line)
		case fields[1] == "TYPE":
			family = fields[2]
			require.NotContains(t, types, family)
			require.Equal(t, 1, strings.Count(exposition, "# HELP "+family+" "), family)
			types[family] = fields[3]
		}
	}
	for name, kind := range map[string]string{
		"gnitro_jobs_accepted_total": "counter", "gnitro_refusals_total": "counter", "gnitro_attempts_total": "counter",
		"gnitro_queue_jobs": "gauge", "gnitro_workers": "gauge", "gnitro_proof_seconds": "histogram", "gnitro_stage_seconds": "histogram",
		"gnitro_circuits": "gauge", "gnitro_failing_circuits": "gauge", "gnitro_retired_keys": "gauge",
	} {
		require.Equal(t, kind, types[name], name)
	}
	require.NotRegexp(t, `# HELP gnitro_\w+ From the Go`, exposition)
}
