package service_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
