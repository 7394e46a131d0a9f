package broker

import (
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// Embed starts a JetStream that keeps its files in folder and listens on no socket. stop also closes
// the connection.
func Embed(folder string, log *slog.Logger, lost func(error)) (conn *nats.Conn, stop func(), err error) {
	s, err := server.NewServer(&server.Options{
		ServerName: "gnitro", DontListen: true, NoSigs: true, MaxPayload: 8 << 20,
		JetStream: true, StoreDir: folder, SyncInterval: 10 * time.Second,
	})
	if err != nil {
		return nil, nil, fmt.Errorf("start JetStream in %s: %w", folder, err)
	}
	fatal := make(chan error, 1)
	s.SetLogger(logger{log.With("from", "nats"), fatal}, false, false)
	shutDown := func() {
		s.Shutdown()
		s.WaitForShutdown()
	}
	s.Start()
	select {
	case err = <-fatal:
	default:
		conn, err = nats.Connect("", append(options(log, lost), nats.InProcessServer(s))...)
	}
	if err != nil {
		shutDown()
		return nil, nil, fmt.Errorf("start JetStream in %s: %w", folder, err)
	}
	return conn, func() {
		conn.Close()
		shutDown()
	}, nil
}

// logger is a server.Logger.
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
