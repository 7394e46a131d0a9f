// Package broker connects to NATS, or to a server of its own within the process.
package broker

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// reconnectWait is short, since requests fail or wait until the connection is back.
	reconnectWait = 250 * time.Millisecond
	// pingInterval lets the client give up a silent node within 15 s, after two unanswered pings, which
	// leaves a request time to be repeated on another.
	pingInterval = 5 * time.Second
)

// Config names NATS servers, and the files to reach them with.
type Config struct{ URL, Credentials, CA, Cert, Key string }

// Connect fails if no server answers now, and from then on reconnects for ever. It calls lost only if
// the client gives up all the same.
func Connect(c Config, log *slog.Logger, lost func(error)) (*nats.Conn, error) {
	conn, err := nats.Connect(c.URL, append(options(log, lost), c.fileOptions()...)...)
	if malformed := new(*url.Error); errors.As(err, malformed) {
		err = errors.New("its URL is malformed: expected one like nats://host:4222") // The URL may hold a password.
	}
	if err != nil {
		return nil, fmt.Errorf("connect to NATS: %w", err)
	}
	log.Info("connected to NATS", "server", conn.ConnectedAddr())
	return conn, nil
}

func options(log *slog.Logger, lost func(error)) []nats.Option {
	return []nats.Option{
		nats.Name("gnitro"), nats.MaxReconnects(-1), nats.ReconnectWait(reconnectWait), nats.IgnoreAuthErrorAbort(),
		nats.PingInterval(pingInterval), nats.NoCallbacksAfterClientClose(),
		nats.ReconnectBufSize(-1), // No buffer: a write held back until the reconnection could land after its job is deleted.
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { log.Warn("disconnected from NATS", "error", err) }),
		nats.ReconnectHandler(func(conn *nats.Conn) { log.Info("connected to NATS", "server", conn.ConnectedAddr()) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS reports an error", "error", err) }),
		nats.ClosedHandler(func(conn *nats.Conn) {
			lost(fmt.Errorf("NATS closed the connection: %w", cmp.Or(conn.LastError(), nats.ErrConnectionClosed)))
		}),
	}
}
