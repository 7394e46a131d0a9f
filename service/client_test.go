package service_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"sync"
	"testing"
	"time"

	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
	"github.com/stretchr/testify/require"
)

const (
	provePath = "/v1/circuits/cubic/prove"
	jobsPath  = "/v1/circuits/cubic/jobs"
	octets    = "application/octet-stream"
)

var description = sync.OnceValues(func() (routers.Router, error) {
	document, err := openapi3.NewLoader().LoadFromFile("openapi.yaml")
	if err != nil {
		return nil, err
	}
	return legacy.NewRouter(document)
})

// client checks every answer against openapi.yaml.
type client struct {
	t      *testing.T
	url    string
	header http.Header
	http   *http.Client
}

func newClient(t *testing.T, url string) client {
	return client{t, url, http.Header{}, &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}}
}

func (c client) with(name, value string) client {
	c.header = c.header.Clone()
	c.header.Set(name, value)
	return c
}

type answer struct {
	code   int
	header http.Header
	body   []byte

	ID, Circuit, Status string
	KeyID               string `json:"key_id"`
	Format              string
	Formatted           json.RawMessage `json:"formatted_proof"`
	Attempts            int
	Proof               []byte
	PublicWitness       []byte             `json:"public_witness"`
	PublicInputs        []string           `json:"public_inputs"`
	SnarkjsProof        json.RawMessage    `json:"snarkjs_proof"`
	Timings             map[string]float64 `json:"timings_ms"`
	Error               struct{ Code, Message string }
	Circuits            []struct {
		Name, System, Curve       string
		KeyID                     string `json:"key_id"`
		Waiting, Taken, Uploading int
		Generator                 bool
		MaxBody                   int64 `json:"max_body_bytes"`
	}
}

func (c client) request(method, path string, body io.Reader) *http.Request {
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, body)
	require.NoError(c.t, err)
	request.Header, request.Host = c.header.Clone(), c.header.Get("Host")
	return request
}

// send may be called from any goroutine.
func (c client) send(request *http.Request) (a answer, err error) {
	response, err := c.http.Do(request)
	if err != nil {
		return a, err
	}
	defer func() { _ = response.Body.Close() }()
	a.code, a.header = response.StatusCode, response.Header
	if a.body, err = io.ReadAll(response.Body); err == nil && a.header.Get("Content-Type") == "application/json" {
		err = json.Unmarshal(a.body, &a)
	}
	if err != nil {
		return a, err
	}
	router, err := description()
	if err != nil {
		return a, err
	}
	route, _, err := router.FindRoute(request)
	if err != nil && (a.code == http.StatusNotFound || a.code == http.StatusMethodNotAllowed) {
		return a, nil
	} else if err != nil {
		return a, err
	}
	return a, openapi3filter.ValidateResponse(request.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, Route: route},
		Status:                 a.code, Header: a.header, Body: io.NopCloser(bytes.NewReader(a.body)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	})
}

func (c client) expect(code int, request *http.Request) answer {
	c.t.Helper()
	a, err := c.send(request)
	require.NoError(c.t, err)
	require.Equal(c.t, code, a.code, "%s %s: %s", request.Method, request.URL.Path, a.body)
	return a
}

func (c client) get(code int, path string) answer {
	c.t.Helper()
	return c.expect(code, c.request(http.MethodGet, path, nil))
}

func (c client) post(code int, path string, body []byte) answer {
	c.t.Helper()
	return c.expect(code, c.request(http.MethodPost, path, bytes.NewReader(body)))
}

func (c client) remove(code int, id string) {
	c.t.Helper()
	c.expect(code, c.request(http.MethodDelete, "/v1/jobs/"+id, nil))
}

func (c client) submit(x int) string {
	c.t.Helper()
	return c.post(http.StatusAccepted, jobsPath, witnessOf(x)).ID
}

func (c client) proveLater(x int) func(code int) answer {
	return c.sendLater(c.request(http.MethodPost, provePath, bytes.NewReader(witnessOf(x))))
}

// sendLater returns a function that waits for the answer.
func (c client) sendLater(request *http.Request) func(code int) answer {
	var a answer
	var err error
	var sending sync.WaitGroup
	sending.Go(func() { a, err = c.send(request) })
	return func(code int) answer {
		c.t.Helper()
		sending.Wait()
		require.NoError(c.t, err)
		require.Equal(c.t, code, a.code, "%s", a.body)
		return a
	}
}

// until is require.Eventually on the test's own goroutine. Its limit only ends a test that hangs.
func until(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		require.Less(t, time.Since(start), 2*time.Minute, "waiting until %s", what)
	}
}

// await fails at once if the job ends in another status.
func (c client) await(id, status string) (a answer) {
	c.t.Helper()
	until(c.t, "job "+id+" is "+status, func() bool {
		a = c.get(http.StatusOK, "/v1/jobs/"+id)
		return a.Status == status || a.Status == "done" || a.Status == "failed"
	})
	require.Equal(c.t, status, a.Status, "%s", a.body)
	return a
}

// awaitQueue is for the first circuit.
func (c client) awaitQueue(waiting, taken int) {
	c.t.Helper()
	until(c.t, "the queue has its depth", func() bool {
		first := c.get(http.StatusOK, "/v1/circuits").Circuits[0]
		return first.Waiting == waiting && first.Taken == taken
	})
}

func (f folder) verify(t *testing.T, a answer, opts ...gnarkbackend.VerifierOption) error {
	t.Helper()
	vk := f.keys[a.Circuit]
	proof := groth16.NewProof(vk.CurveID())
	_, err := proof.ReadFrom(bytes.NewReader(a.Proof))
	require.NoError(t, err)
	public, err := witness.New(vk.CurveID().ScalarField())
	require.NoError(t, err)
	require.NoError(t, public.UnmarshalBinary(a.PublicWitness))
	return groth16.Verify(proof, vk, public, opts...)
}

func (f folder) requireProofOf(t *testing.T, x int, a answer) {
	t.Helper()
	require.Equal(t, []string{strconv.Itoa(y(x))}, a.PublicInputs)
	require.NoError(t, f.verify(t, a))
}
