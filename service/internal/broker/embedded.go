package broker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

const (
	// maxPayload is the most that NATS recommends. A record of this size holds 190,000 public inputs.
	maxPayload = 8 << 20
	// syncInterval bounds what a power cut can lose. A sync for each message would slow every job.
	syncInterval = 10 * time.Second
	// watchInterval is how often the server's health is read, which costs two listings of a folder.
	watchInterval = 500 * time.Millisecond
	// probeBytes is about one chunk of a witness: a disk with less room would fail again at once.
	probeBytes = 512 << 10
)

// Embedded is a JetStream that keeps its files in a folder and listens on no socket. After a failed
// write NATS refuses all further ones until it is restarted, so Embedded restarts it.
type Embedded struct {
	// Conn reconnects by itself after a restart.
	Conn *nats.Conn

	folder  string
	streams []string
	log     *slog.Logger
	server  atomic.Pointer[server.Server]

	stopWatching context.CancelFunc
	watching     sync.WaitGroup
}

// Embed starts a JetStream, connects to it, and watches the named streams for failed writes.
func Embed(folder string, streams []string, log *slog.Logger, lost func(error)) (e *Embedded, err error) {
	e = &Embedded{folder: folder, streams: streams, log: log}
	if err := e.start(); err != nil {
		return nil, err
	}
	if e.Conn, err = nats.Connect("", append(options(log, lost), nats.InProcessServer(e))...); err != nil {
		shutDown(e.server.Load())
		return nil, fmt.Errorf("connect to the embedded JetStream: %w", err)
	}
	ctx, stop := context.WithCancel(context.Background())
	e.stopWatching = stop
	e.watching.Go(func() { e.watch(ctx) })
	return e, nil
}

// InProcessConn connects to the server that runs now.
func (e *Embedded) InProcessConn() (net.Conn, error) { return e.server.Load().InProcessConn() }

// Close closes the connection and stops the server.
func (e *Embedded) Close() {
	e.stopWatching()
	e.watching.Wait()
	e.Conn.Close()
	shutDown(e.server.Load())
}

func shutDown(s *server.Server) {
	s.Shutdown()
	s.WaitForShutdown()
}

func (e *Embedded) start() (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("start JetStream in %s: %w", e.folder, err)
		}
	}()
	limit, err := storageLimit(e.folder)
	if err != nil {
		return err
	}
	s, err := server.NewServer(&server.Options{
		ServerName: "gnitro", DontListen: true, NoSigs: true, MaxPayload: maxPayload,
		JetStream: true, StoreDir: e.folder, JetStreamMaxStore: limit, SyncInterval: syncInterval,
	})
	if err != nil {
		return err
	}
	fatal := make(chan error, 1)
	s.SetLogger(logger{e.log.With("from", "nats"), fatal}, false, false)
	s.Start()
	select {
	case err := <-fatal:
		shutDown(s)
		return err
	default:
		e.server.Store(s)
		return nil
	}
}

// Check returns why the server has stopped storing messages, or nil.
func (e *Embedded) Check() error {
	s := e.server.Load()
	if !s.Running() {
		return errors.New("the embedded JetStream has stopped")
	}
	for _, fault := range s.Healthz(&server.HealthzOptions{Details: true, Account: server.DEFAULT_GLOBAL_ACCOUNT}).Errors {
		// NATS also reports any stray file in its folder, which no restart would cure.
		if fault.Type == server.HealthzErrorJetStream || slices.Contains(e.streams, fault.Stream) {
			return errors.New(fault.Error)
		}
	}
	return nil
}

// watch restarts the server once two checks in a row have failed. One is not enough, since a stream
// that is being made looks like one that could not be read.
func (e *Embedded) watch(ctx context.Context) {
	failures := 0
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(watchInterval):
		}
		fault := e.Check()
		if fault == nil {
			failures = 0
			continue
		}
		if failures++; failures == 2 {
			e.log.Error("the queue's storage has failed, and restarts once its folder can be written", "error", fault)
		}
		if failures >= 2 && e.probeDisk() == nil {
			shutDown(e.server.Load())
			if err := e.start(); err != nil {
				e.log.Error("cannot restart the queue", "error", err)
			}
			failures = 0
		}
	}
}

// probeDisk writes a file and removes it. A restart rewrites the streams' indexes, so it waits for this to succeed.
func (e *Embedded) probeDisk() error {
	if err := os.MkdirAll(e.folder, 0o700); err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(e.folder, "probe"))
	if err != nil {
		return err
	}
	_, err = file.Write(make([]byte, probeBytes))
	return errors.Join(err, file.Sync(), file.Close(), os.Remove(file.Name()))
}

// logger passes NATS's log to slog, and its first fatal error to a channel.
type logger struct {
	log   *slog.Logger
	fatal chan<- error
}

func (logger) Tracef(string, ...any)                {}
func (logger) Debugf(string, ...any)                {}
func (l logger) Noticef(format string, args ...any) { l.log.Debug(fmt.Sprintf(format, args...)) }
func (l logger) Warnf(format string, args ...any)   { l.log.Warn(fmt.Sprintf(format, args...)) }
func (l logger) Errorf(format string, args ...any)  { l.log.Error(fmt.Sprintf(format, args...)) }

func (l logger) Fatalf(format string, args ...any) {
	l.Errorf(format, args...)
	select {
	case l.fatal <- fmt.Errorf(format, args...):
	default:
	}
}
