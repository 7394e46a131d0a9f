package service_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/consensys/gnark/logger"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/cli"
	"github.com/gnitro/gnitro/service"
)

const roleVariable = "GNITRO_TEST_ROLE"

// TestMain lets the test binary be the prove command, with the tests' hint, or a NATS node.
func TestMain(m *testing.M) {
	logger.Disable()
	switch os.Getenv(roleVariable) {
	case "prove":
		cli.Main()
	case "nats":
		options, errConfig := server.ProcessConfigFile(os.Args[1])
		node, err := server.NewServer(cmp.Or(options, &server.Options{}))
		if err := cmp.Or(errConfig, err); err != nil {
			panic(err)
		}
		node.ConfigureLogger()
		node.Start()
		node.WaitForShutdown()
	default:
		m.Run()
	}
}

// logBuffer is a log that can be read while it is written.
type logBuffer struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func newLogBuffer(t *testing.T, name string) *logBuffer {
	b := &logBuffer{}
	t.Cleanup(func() {
		if text := b.String(); t.Failed() {
			t.Logf("%s:\n%s", name, text[max(len(text)-4000, 0):])
		}
	})
	return b
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.text.String()
}

func (b *logBuffer) await(t *testing.T, text string) {
	t.Helper()
	until(t, "the log says "+text, func() bool { return strings.Contains(b.String(), text) })
}

// part is a server or a worker within this process.
type part struct {
	client
	log    *logBuffer
	cancel func()
	wait   func() error
}

func (p part) stop() error {
	p.cancel()
	return p.wait()
}

func startPart(t *testing.T, c *service.Config, run func(context.Context) error) part {
	t.Helper()
	p, ready, ended := part{log: newLogBuffer(t, "log")}, make(chan string, 1), make(chan error, 1)
	if c.Backends == nil {
		c.Backends = []backend.Backend{cpu.New()}
	}
	c.Listen, c.Ready = "127.0.0.1:0", func(url string) { ready <- url }
	c.Log = slog.New(slog.NewTextHandler(p.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	ctx, cancel := context.WithCancel(t.Context())
	go func() { ended <- run(ctx) }()
	p.cancel, p.wait = cancel, sync.OnceValue(func() error { return <-ended })
	select {
	case url := <-ready:
		p.client = newClient(t, url)
	case err := <-ended:
		require.FailNow(t, "it ended before it was ready", "%v", err)
	}
	t.Cleanup(func() { _ = p.stop() })
	return p
}

func (f folder) serve(t *testing.T, c service.ServerConfig) part {
	t.Helper()
	if c.Circuits = f.path; c.Data == "" {
		c.Data = t.TempDir()
	}
	return startPart(t, &c.Config, func(ctx context.Context) error { return service.Serve(ctx, c) })
}

func (f folder) work(t *testing.T, c service.Config) part {
	t.Helper()
	c.Circuits = f.path
	return startPart(t, &c, func(ctx context.Context) error { return service.Work(ctx, c) })
}

// newNATS starts one node within this process, and returns how to reach it.
func newNATS(t *testing.T, options *server.Options) service.Config {
	return service.Config{NATS: service.NATS{URL: startNode(t, options).ClientURL()}}
}

// startNode starts with no data, on a free port unless options has one.
func startNode(t *testing.T, options *server.Options) *server.Server {
	options.Host, options.Port, options.JetStream, options.StoreDir, options.NoSigs = "127.0.0.1", cmp.Or(options.Port, -1), true, t.TempDir(), true
	node, err := server.NewServer(options)
	require.NoError(t, err)
	node.Start()
	t.Cleanup(node.Shutdown)
	until(t, "NATS listens", func() bool { return node.Addr() != nil })
	return node
}

func connect(t *testing.T, url string, opts ...nats.Option) jetstream.JetStream {
	conn, err := nats.Connect(url, opts...)
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	return js
}

func awaitMessages(t *testing.T, js jetstream.JetStream, stream string, count uint64) {
	t.Helper()
	until(t, fmt.Sprintf("%s has %d messages", stream, count), func() bool {
		s, err := js.Stream(t.Context(), stream)
		return err == nil && s.CachedInfo().State.Msgs == count
	})
}

func awaitNoWitnesses(t *testing.T, js jetstream.JetStream) {
	t.Helper()
	awaitMessages(t, js, "GNITRO_V1_WITNESSES", 0)
	awaitMessages(t, js, "GNITRO_V1_QUEUE", 0)
}

// child is a real process.
type child struct {
	client
	log     *logBuffer
	process *os.Process
	ended   chan struct{}
	state   *os.ProcessState
}

func spawn(t *testing.T, role string, args ...string) *child {
	self, err := os.Executable()
	require.NoError(t, err)
	c, command := &child{log: newLogBuffer(t, role+" "+args[0]), ended: make(chan struct{})}, exec.Command(self, args...)
	command.Env, command.Stdout, command.Stderr = append(os.Environ(), roleVariable+"="+role), c.log, c.log
	require.NoError(t, command.Start())
	c.process = command.Process
	go func() {
		defer close(c.ended)
		_ = command.Wait()
		c.state = command.ProcessState
	}()
	t.Cleanup(c.kill)
	return c
}

func (c *child) signal(s syscall.Signal) { _ = c.process.Signal(s) }

func (c *child) kill() {
	c.signal(syscall.SIGKILL)
	<-c.ended
}

// exitCode is -1 for death by a signal.
func (c *child) exitCode() int {
	<-c.ended
	return c.state.ExitCode()
}

var readyLine = regexp.MustCompile(`msg=ready url=(\S+)`)

// prove runs a command line with no quoting, and waits until it is ready.
func (f folder) prove(t *testing.T, line string) *child {
	t.Helper()
	c := spawn(t, "prove", append(strings.Fields(line), "--circuits", f.path, "--listen", "127.0.0.1:0")...)
	until(t, "prove "+line+" is ready", func() bool {
		select {
		case <-c.ended:
			return true
		default:
			return readyLine.MatchString(c.log.String())
		}
	})
	match := readyLine.FindStringSubmatch(c.log.String())
	require.NotNil(t, match, "it has ended")
	c.client = newClient(t, match[1])
	return c
}

// freeAddresses are all different.
func freeAddresses(t *testing.T, n int) (addresses []string) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer func() { require.NoError(t, listener.Close()) }()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses
}
