package service_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs/r1cs"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/testing/testcircom"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/service"
)

// withheld is a request whose body never comes, so only an answer made before reading it can arrive.
func (c client) withheld(path string, length int64) *http.Request {
	body, writer := io.Pipe()
	c.t.Cleanup(func() { _ = writer.Close() })
	request := c.request(http.MethodPost, path, body)
	request.ContentLength = length
	return request
}

func TestOversizedBodies(t *testing.T) {
	const limit = 600 << 10
	f, c := newFolder(t), newNATS(t, &server.Options{})
	s := f.serve(t, service.ServerConfig{Config: c, MaxBody: limit})
	for _, path := range []string{provePath, jobsPath} {
		require.Contains(t, s.expect(http.StatusRequestEntityTooLarge, s.withheld(path, limit+1)).Error.Message, "614400 bytes")
		s.expect(http.StatusRequestEntityTooLarge, s.request(http.MethodPost, path, io.LimitReader(spaces{}, limit+1)))
	}
	awaitNoWitnesses(t, connect(t, c.NATS.URL))
	s.expect(http.StatusAccepted, s.request(http.MethodPost, jobsPath, io.LimitReader(spaces{}, limit)))
}

// tree has its secret inputs deep within arrays of one element, which JSON indents the most.
type tree struct {
	Leaves [6000][1][1]struct{ AValueWithALongName frontend.Variable }
	Root   frontend.Variable `gnark:",public"`
}

func (c *tree) Define(api frontend.API) error {
	for _, leaf := range c.Leaves {
		api.AssertIsEqual(leaf[0][0].AValueWithALongName, c.Root)
	}
	return nil
}

func TestABodyIsBoundedByItsCircuit(t *testing.T) {
	f := newFolder(t)
	ccs, err := frontend.Compile(ecc.BN254.ScalarField(), r1cs.NewBuilder, &tree{})
	require.NoError(t, err)
	f.add(t, "tree", ccs)
	testcircom.New(t, ecc.BN254, testcircuits.Cubic).Save(t, f.path)
	s := f.serve(t, service.ServerConfig{Config: newNATS(t, &server.Options{})})
	circuits := s.get(http.StatusOK, "/v1/circuits").Circuits
	for _, c := range circuits[:2] {
		require.Less(t, c.MaxBody, int64(3<<20))
		for _, path := range []string{"/v1/circuits/" + c.Name + "/prove", "/v1/circuits/" + c.Name + "/jobs"} {
			require.Contains(t, s.expect(http.StatusRequestEntityTooLarge, s.withheld(path, c.MaxBody+1)).Error.Message, fmt.Sprint(c.MaxBody))
			s.expect(http.StatusRequestEntityTooLarge, s.request(http.MethodPost, path, io.LimitReader(spaces{}, c.MaxBody+1)))
		}
	}

	largest := &tree{Root: "-" + new(big.Int).Sub(ecc.BN254.ScalarField(), big.NewInt(1)).String()}
	for i := range largest.Leaves {
		largest.Leaves[i][0][0].AValueWithALongName = largest.Root
	}
	indented, err := json.MarshalIndent(largest, "", strings.Repeat(" ", 8))
	require.NoError(t, err)
	body := encode(t, utf16LE, bytes.ReplaceAll(indented, []byte("\n"), []byte("\r\n")))
	require.Greater(t, int64(len(body)), circuits[0].MaxBody)
	s.post(http.StatusAccepted, "/v1/circuits/tree/jobs", body)
}

func TestClientsThatWaitForEachProofAreNeverRefused(t *testing.T) {
	f := newFolder(t)
	for _, limit := range []int{1, 3} {
		s := f.serve(t, service.ServerConfig{MaxQueue: limit})
		var clients sync.WaitGroup
		for range limit {
			clients.Go(func() {
				for range 120 / limit {
					a, err := s.send(s.request(http.MethodPost, provePath, bytes.NewReader(witnessOf(3))))
					assert.NoError(t, err)
					assert.Equal(t, http.StatusOK, a.code)
				}
			})
		}
		clients.Wait()
	}
}

func TestAJobThatHasEndedHoldsNoPlace(t *testing.T) {
	c := newNATS(t, &server.Options{})
	s, js := newFolder(t).serve(t, service.ServerConfig{Config: c, MaxQueue: 1}), connect(t, c.NATS.URL)
	id := s.submit(3)
	// The test is a worker that takes the job, ends it, and has yet to acknowledge it.
	queue, err := js.Stream(t.Context(), "GNITRO_V1_QUEUE")
	require.NoError(t, err)
	_, err = onlyConsumer(t, queue).Next()
	require.NoError(t, err)
	s.post(http.StatusTooManyRequests, jobsPath, witnessOf(3))
	editRecord(t, js, id, `"status":"queued"`, `"status":"failed"`)
	s.submit(3)
	s.post(http.StatusTooManyRequests, jobsPath, witnessOf(3))
}

func TestATricklingUploadIsListedAndExpires(t *testing.T) {
	s := newFolder(t).serve(t, service.ServerConfig{MaxQueue: 1, JobTTL: 2 * time.Second})
	for _, path := range []string{provePath, jobsPath} {
		connection, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
		require.NoError(t, err)
		fmt.Fprintf(connection, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100000\r\n\r\n", path)
		until(t, "the upload is listed", func() bool { return s.get(http.StatusOK, "/v1/circuits").Circuits[0].Uploading == 1 })
		go func() {
			for err := error(nil); err == nil; time.Sleep(700 * time.Millisecond) {
				_, err = connection.Write([]byte(" "))
			}
		}()
		status, err := bufio.NewReader(connection).ReadString('\n')
		require.NoError(t, err)
		require.Contains(t, status, "408")
		require.NoError(t, connection.Close())
		require.Zero(t, s.get(http.StatusOK, "/v1/circuits").Circuits[0].Uploading)
	}
	s.submit(3)
}

func TestOverload(t *testing.T) {
	const limit = 5
	f, c := newFolder(t), newNATS(t, &server.Options{})
	s := f.serve(t, service.ServerConfig{Config: c, MaxQueue: limit})
	answers := make([]answer, 8*limit)
	var clients sync.WaitGroup
	for i := range answers {
		request := s.request(http.MethodPost, jobsPath, bytes.NewReader(witnessOf(3)))
		clients.Go(func() {
			var err error
			answers[i], err = s.send(request)
			assert.NoError(t, err)
		})
	}
	clients.Wait()
	var accepted []string
	for _, a := range answers {
		if a.code == http.StatusAccepted {
			accepted = append(accepted, a.ID)
		} else {
			require.Equal(t, "queue_full", a.Error.Code)
		}
	}
	require.NotEmpty(t, accepted)
	for len(accepted) < limit {
		accepted = append(accepted, s.submit(3))
	}
	require.Len(t, accepted, limit)
	require.Equal(t, "1", s.expect(http.StatusTooManyRequests, s.withheld(provePath, 100)).header.Get("Retry-After"))

	f.work(t, c)
	for _, id := range accepted {
		f.requireProofOf(t, 3, s.await(id, "done"))
	}
	s.awaitQueue(0, 0)
	s.post(http.StatusOK, provePath, witnessOf(3))
}

func TestAClientThatHangsUpLeavesNothing(t *testing.T) {
	c := newNATS(t, &server.Options{})
	s, js := newFolder(t).serve(t, service.ServerConfig{Config: c, MaxQueue: 1}), connect(t, c.NATS.URL)

	// While it waits.
	ctx, hangUp := context.WithCancel(t.Context())
	request, failed := s.request(http.MethodPost, provePath, bytes.NewReader(witnessOf(3))).WithContext(ctx), make(chan error)
	go func() {
		_, err := s.send(request)
		failed <- err
	}()
	s.awaitQueue(1, 0)
	hangUp()
	require.ErrorIs(t, <-failed, context.Canceled)
	awaitNoWitnesses(t, js)
	awaitMessages(t, js, "GNITRO_V1_JOBS", 0)

	// In the middle of its upload, which holds the queue's one place.
	connection, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
	require.NoError(t, err)
	fmt.Fprintf(connection, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2000000\r\n\r\n%700000s", jobsPath, witnessOf(3))
	awaitMessages(t, js, "GNITRO_V1_WITNESSES", 1)
	s.post(http.StatusTooManyRequests, jobsPath, witnessOf(3))
	require.NoError(t, connection.Close())
	awaitNoWitnesses(t, js)
	until(t, "the upload is refused", func() bool {
		return strings.Contains(string(s.get(http.StatusOK, "/metrics").body), `code="bad_request"`)
	})
	s.submit(3)
	awaitMessages(t, js, "GNITRO_V1_JOBS", 1)
}
