package api

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/gnitro/gnitro/service/internal/textfile"
)

// Access says where to listen, and for whom.
type Access struct{ Address, Token, Cert, Key string }

// Listener holds its port from the start, so that a mistake in it shows before the keys are loaded.
type Listener struct {
	net.Listener
	URL   string
	token string
	log   *slog.Logger
}

// Listen refuses an address that is not loopback, unless there is a token.
func Listen(a Access, log *slog.Logger) (*Listener, error) {
	address, err := net.ResolveTCPAddr("tcp", a.Address)
	if err != nil {
		return nil, fmt.Errorf("the address to listen on, which should be like 127.0.0.1:8080: %w", err)
	}
	if !address.IP.IsLoopback() && a.Token == "" {
		return nil, fmt.Errorf("%s is not a loopback address, so it needs a token: give --token-file or GNITRO_TOKEN", a.Address)
	}
	var secure *tls.Config
	if a.Cert != "" || a.Key != "" {
		pair, err := textfile.KeyPair(a.Cert, a.Key)
		if err != nil {
			return nil, fmt.Errorf("read the TLS certificate and its key: %w", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	} else if !address.IP.IsLoopback() {
		log.Warn("without TLS, the token and the witnesses cross the network in the clear")
	}
	socket, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, err
	}
	if secure != nil {
		return &Listener{tls.NewListener(socket, secure), "https://" + socket.Addr().String(), a.Token, log}, nil
	}
	return &Listener{socket, "http://" + socket.Addr().String(), a.Token, log}, nil
}

const (
	// headerTimeout is ample for a few hundred bytes, and keeps silent connections from piling up.
	headerTimeout = 10 * time.Second
	// idleTimeout is above the 90 s after which Go's client closes an idle connection, so that the client closes first.
	idleTimeout = 2 * time.Minute
	// finalAnswerTimeout lets a cancelled request delete its upload, or store a witness that is in memory, and then send its 503.
	finalAnswerTimeout = 10 * time.Second
)

var errStopping = errors.New("the server is stopping")

// Serve stops listening when ctx ends, and waits for the requests under way. Those that remain when
// grace ends are cancelled with errStopping.
func (l *Listener) Serve(ctx, grace context.Context, handler http.Handler) error {
	requests, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	server := &http.Server{
		Handler: l.authorize(handler), BaseContext: func(net.Listener) context.Context { return requests },
		ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout, ErrorLog: slog.NewLogLogger(l.log.Handler(), slog.LevelWarn),
	}
	defer func() { _ = server.Close() }()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(l.Listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	if server.Shutdown(grace) != nil {
		cancel(errStopping)
		finalAnswers, cancel := context.WithTimeout(context.Background(), finalAnswerTimeout)
		defer cancel()
		_ = server.Shutdown(finalAnswers)
	}
	return nil
}

// authorize demands the token. Where there is none, it refuses requests that a web page could have
// made through a browser on this machine.
func (l *Listener) authorize(next http.Handler) http.Handler {
	want, origins := sha256.Sum256([]byte(l.token)), http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		got, host := sha256.Sum256([]byte(strings.TrimSpace(token))), (&url.URL{Host: r.Host}).Hostname()
		switch {
		case r.URL.Path == healthPath || r.URL.Path == livePath || r.URL.Path == readyPath:
		case l.token != "" && (!strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(got[:], want[:]) == 0):
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, r, &problem{http.StatusUnauthorized, "unauthorized", "the header Authorization: Bearer TOKEN is missing or wrong"})
			return
		case l.token == "" && (!strings.EqualFold(host, "localhost") && !net.ParseIP(host).IsLoopback() || origins.Check(r) != nil):
			refuse(w, r, &problem{http.StatusForbidden, "forbidden", "a server with no token answers only to localhost, and to no web page"})
			return
		}
		next.ServeHTTP(w, r)
	})
}
