package service

import (
	"cmp"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/support/arguments"
)

// Config is what a server and a worker share. Only Circuits, and a worker's NATS.URL, are required.
type Config struct {
	// Circuits is a folder of NAME.gnitro and NAME.zkey files. A NAME.wasm beside a circom key lets it take an input.json.
	// Changes to it take effect while the process runs.
	Circuits string
	NATS     NATS
	// SecretFile holds what witnesses are encrypted with, on the server and on every worker. Without it,
	// the server keeps a secret of its own and hands it to any client of its NATS account that asks.
	SecretFile string

	// Listen is an address such as "127.0.0.1:8080", which is a server's default. A worker has none by
	// default, and only the probes and /metrics. Any but a loopback address needs a Token.
	Listen, Token string
	// TLSCert and TLSKey are PEM files.
	TLSCert, TLSKey string

	// Backends get a worker each. The default is auto.ChooseAll's.
	Backends []backend.Backend
	// Jobs is how many a worker takes at once: by default 1 on the CPU, and on a card each circuit's
	// prover.Prover.Concurrency, which is 4 for a large circuit and enough to fill batches for a small one.
	Jobs int
	// SkipKeyCheck trusts the points of each .zkey.
	SkipKeyCheck bool

	// Log is slog.Default if nil.
	Log *slog.Logger
	// Ready, if not nil, is called before the first job is taken, with the URL of Listen if there is one.
	Ready func(url string)
}

// NATS says how to reach an external NATS.
type NATS struct {
	// URL may list several, with commas.
	URL string
	// Credentials is a .creds file. CA, Cert and Key are PEM files.
	Credentials, CA, Cert, Key string
}

// ServerConfig is a server's settings. A field that is zero gets its value from Defaults.
type ServerConfig struct {
	Config
	// Data is the folder for the embedded JetStream and the server's secret.
	Data string
	// MaxBody is the largest witness, in bytes. A small circuit has a lower limit of its own.
	MaxBody int64
	// MaxQueue is the most unfinished jobs of one circuit.
	MaxQueue int
	// Attempts is how often a job may be started.
	Attempts int
	// Replicas is the number of copies in a NATS cluster: by default 3, or as many as existing streams have.
	Replicas int
	// JobTTL is how long a job may take, and how long its result is kept afterwards.
	JobTTL time.Duration
	// Lease is how long a worker may be silent before its jobs go to others.
	Lease time.Duration
	// Grace is how long a server that is stopping waits for the requests under way.
	Grace time.Duration
}

// Defaults returns the values that zeros stand for.
func Defaults() ServerConfig {
	return ServerConfig{
		Config:  Config{Listen: "127.0.0.1:8080"},
		MaxBody: 512 << 20, MaxQueue: 256, Attempts: 3, JobTTL: time.Hour, Lease: 10 * time.Second, Grace: 30 * time.Second,
	}
}

func (c Config) check() error {
	switch n := c.NATS; {
	case c.Circuits == "":
		return errors.New("no folder of circuits is given")
	case slices.ContainsFunc(c.Backends, arguments.IsNil):
		return errors.New("a back end is nil")
	case c.Log != nil && c.Log.Handler() == nil:
		return errors.New("the logger has no handler: make it with slog.New")
	case c.Jobs < 0:
		return errors.New("the number of jobs at once is negative")
	case n.URL == "" && n != NATS{}:
		return errors.New("credentials or certificates for NATS are given, and no URL")
	case (n.Cert == "") != (n.Key == "") || (c.TLSCert == "") != (c.TLSKey == ""):
		return errors.New("a certificate and its key must be given together")
	}
	return nil
}

func (c ServerConfig) complete() (ServerConfig, error) {
	d := Defaults()
	c.Listen, c.MaxBody, c.MaxQueue = cmp.Or(c.Listen, d.Listen), cmp.Or(c.MaxBody, d.MaxBody), cmp.Or(c.MaxQueue, d.MaxQueue)
	c.Attempts, c.JobTTL = cmp.Or(c.Attempts, d.Attempts), cmp.Or(c.JobTTL, d.JobTTL)
	c.Lease, c.Grace = cmp.Or(c.Lease, d.Lease), cmp.Or(c.Grace, d.Grace)
	switch {
	case c.Data == "":
		return c, errors.New("no data folder is given")
	case c.MaxBody < 0 || min(c.MaxQueue, c.Attempts, c.Replicas) < 0 || c.Grace < 0:
		return c, errors.New("a limit is negative")
	case min(c.JobTTL, c.Lease) < time.Second: // NATS expires messages in whole seconds.
		return c, errors.New("a job's time to live and its lease must be a second or more")
	case c.Replicas > 1 && c.NATS.URL == "":
		return c, errors.New("replicas need a NATS cluster")
	}
	return c, nil
}
