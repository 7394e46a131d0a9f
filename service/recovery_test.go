package service_test

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/service"
)

var streamNames = []string{"GNITRO_V1_JOBS", "GNITRO_V1_WITNESSES", "GNITRO_V1_QUEUE"}

func (c client) awaitHealth(code int) (a answer) {
	c.t.Helper()
	until(c.t, "/healthz answers "+http.StatusText(code), func() bool {
		var err error
		a, err = c.send(c.request(http.MethodGet, "/healthz", nil))
		require.NoError(c.t, err)
		return a.code == code
	})
	return a
}

func onlyConsumer(t *testing.T, queue jetstream.Stream) jetstream.Consumer {
	consumer, err := queue.Consumer(t.Context(), <-queue.ConsumerNames(t.Context()).Name())
	require.NoError(t, err)
	return consumer
}

func editStream(t *testing.T, js jetstream.JetStream, name string, edit func(*jetstream.StreamConfig)) jetstream.Stream {
	stream, err := js.Stream(t.Context(), name)
	require.NoError(t, err)
	config := stream.CachedInfo().Config
	edit(&config)
	stream, err = js.UpdateStream(t.Context(), config)
	require.NoError(t, err)
	return stream
}

// paddedWitness has x = 3.
func paddedWitness(size int) []byte { return append(witnessOf(3), bytes.Repeat([]byte{' '}, size)...) }

func TestNATSComesBackEmpty(t *testing.T) {
	f, node := newFolder(t), startNode(t, &server.Options{})
	c, port := service.Config{NATS: service.NATS{URL: node.ClientURL()}}, node.Addr().(*net.TCPAddr).Port
	s, w := f.serve(t, service.ServerConfig{Config: c}), f.work(t, c)
	lost := s.post(http.StatusOK, provePath, witnessOf(3)).ID
	node.Shutdown()
	s.awaitHealth(http.StatusServiceUnavailable)
	w.awaitHealth(http.StatusServiceUnavailable)

	startNode(t, &server.Options{Port: port})
	s.awaitHealth(http.StatusOK)
	w.awaitHealth(http.StatusOK)
	s.log.await(t, "NATS has lost a stream")
	s.get(http.StatusNotFound, "/v1/jobs/"+lost)
	f.requireProofOf(t, 4, s.post(http.StatusOK, provePath, witnessOf(4)))

	js := connect(t, c.NATS.URL)
	for _, name := range streamNames {
		require.NoError(t, js.DeleteStream(t.Context(), name))
		s.awaitHealth(http.StatusOK)
		f.requireProofOf(t, 4, s.post(http.StatusOK, provePath, witnessOf(4)))
	}
	require.NoError(t, s.stop())
	require.NoError(t, js.DeleteStream(t.Context(), "GNITRO_V1_JOBS"))
	require.Contains(t, w.get(http.StatusServiceUnavailable, "/healthz").Error.Message, "GNITRO_V1_JOBS")
}

func TestJobsOutliveTheLossOfTheirQueue(t *testing.T) {
	f, c := newFolder(t), newNATS(t, &server.Options{})
	s := f.serve(t, service.ServerConfig{Config: c})
	id := s.submit(3)
	require.NoError(t, connect(t, c.NATS.URL).DeleteStream(t.Context(), "GNITRO_V1_QUEUE"))
	s.awaitQueue(1, 0)
	f.work(t, c)
	f.requireProofOf(t, 3, s.await(id, "done"))
}

// The other callers may be refused while the stream is being deleted. One that comes afterwards is not.
func TestARequestDoesNotShareARepairFromBeforeTheLoss(t *testing.T) {
	c := newNATS(t, &server.Options{})
	s, js := newFolder(t).serve(t, service.ServerConfig{Config: c}), connect(t, c.NATS.URL)
	for range 40 {
		var others sync.WaitGroup
		for range 4 {
			request := s.request(http.MethodGet, "/v1/circuits", nil)
			others.Go(func() { _, _ = s.send(request) })
		}
		require.NoError(t, js.DeleteStream(t.Context(), "GNITRO_V1_QUEUE"))
		s.get(http.StatusOK, "/v1/circuits")
		others.Wait()
	}
}

func TestAServerThatCannotWriteIsUnhealthy(t *testing.T) {
	c := newNATS(t, &server.Options{})
	s, js := newFolder(t).serve(t, service.ServerConfig{Config: c}), connect(t, c.NATS.URL)
	editStream(t, js, "GNITRO_V1_WITNESSES", func(c *jetstream.StreamConfig) { c.MaxBytes = 1 })
	s.post(http.StatusServiceUnavailable, jobsPath, witnessOf(3))
	require.Contains(t, s.get(http.StatusServiceUnavailable, "/healthz").Error.Message, "cannot write to the stream GNITRO_V1_WITNESSES")
	editStream(t, js, "GNITRO_V1_WITNESSES", func(c *jetstream.StreamConfig) { c.MaxBytes = -1 })
	s.get(http.StatusOK, "/healthz")
	awaitNoWitnesses(t, js)
}

func TestARestartKeepsAnOperatorsLimits(t *testing.T) {
	f, c := newFolder(t), newNATS(t, &server.Options{})
	require.NoError(t, f.serve(t, service.ServerConfig{Config: c}).stop())
	js, streams := connect(t, c.NATS.URL), map[string]jetstream.Stream{}
	for _, name := range streamNames {
		streams[name] = editStream(t, js, name, func(c *jetstream.StreamConfig) {
			c.MaxBytes, c.MaxAge, c.MaxMsgs, c.Description = 64<<20, 48*time.Hour, 5000, "set by hand"
		})
	}
	editStream(t, js, "GNITRO_V1_JOBS", func(c *jetstream.StreamConfig) { c.AllowDirect = true }) // This one cannot stay.
	queue := streams["GNITRO_V1_QUEUE"]
	limited := onlyConsumer(t, queue).CachedInfo().Config
	limited.MaxAckPending = 7
	_, err := queue.UpdateConsumer(t.Context(), limited)
	require.NoError(t, err)

	f.serve(t, service.ServerConfig{Config: c, Lease: time.Minute})
	for name, before := range streams {
		after, err := js.Stream(t.Context(), name)
		require.NoError(t, err)
		require.Equal(t, before.CachedInfo().Config, after.CachedInfo().Config)
	}
	limited.AckWait = time.Minute
	require.Equal(t, limited, onlyConsumer(t, queue).CachedInfo().Config)
}

func TestAnAccountThatDemandsMaxBytes(t *testing.T) {
	const room = 16 << 20
	f := newFolder(t)
	for name, limits := range map[string]struct{ account, stream, node int64 }{
		"on the account": {account: room}, "on each stream": {account: jwt.NoLimit, stream: room / 4}, "on the node": {account: jwt.NoLimit, node: 8 * room},
	} {
		t.Run(name, func(t *testing.T) {
			options := &server.Options{JetStreamMaxStore: limits.node}
			credentials := newOperator(t, options, jwt.JetStreamLimits{DiskStorage: limits.account, DiskMaxStreamBytes: limits.stream, MaxBytesRequired: true})
			c := newNATS(t, options)
			c.NATS.Credentials = credentials
			require.NoError(t, f.serve(t, service.ServerConfig{Config: c}).stop())
			s := f.serve(t, service.ServerConfig{Config: c})

			// A full stream refuses new witnesses, and keeps those that it has.
			js := connect(t, c.NATS.URL, nats.UserCredentials(credentials))
			editStream(t, js, "GNITRO_V1_WITNESSES", func(c *jetstream.StreamConfig) { c.MaxBytes = min(c.MaxBytes, 3<<20) })
			id := s.post(http.StatusAccepted, jobsPath, paddedWitness(2_000_000)).ID
			require.Contains(t, s.post(http.StatusServiceUnavailable, jobsPath, paddedWitness(2_000_000)).Error.Message, "maximum bytes")
			f.work(t, c)
			f.requireProofOf(t, 3, s.await(id, "done"))
		})
	}
}

// slowReader passes on 200 kB a second, so that one chunk takes longer than NATS gets to answer a request.
type slowReader struct {
	io.Reader
	total *atomic.Int64
}

func (r slowReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p[:min(len(p), 16<<10)])
	r.total.Add(int64(n))
	time.Sleep(time.Duration(n) * time.Second / 200_000)
	return n, err
}

// slowLink relays connections to a NATS, and counts their bytes in both directions.
func slowLink(t *testing.T, c service.Config) (through service.Config, total *atomic.Int64) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	total = new(atomic.Int64)
	relay := func(to, from net.Conn) {
		_, _ = io.Copy(to, slowReader{from, total})
		_ = to.Close()
	}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := net.Dial("tcp", strings.TrimPrefix(c.NATS.URL, "nats://")); err == nil {
				go relay(near, far)
				go relay(far, near)
			}
		}
	}()
	return service.Config{NATS: service.NATS{URL: "nats://" + listener.Addr().String()}}, total
}

func TestASlowLinkCarriesEachChunkOnce(t *testing.T) {
	const size, chunk = 600_000, 512 << 10
	f := newFolder(t)
	c, total := slowLink(t, newNATS(t, &server.Options{}))
	s := f.serve(t, service.ServerConfig{Config: c})
	f.work(t, c)
	a := s.post(http.StatusOK, provePath, paddedWitness(size))
	f.requireProofOf(t, 3, a)
	require.Equal(t, 1, a.Attempts)
	require.Less(t, total.Load(), int64(2*size+chunk))
}
