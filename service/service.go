// Package service is the proving service of `prove serve` and `prove worker`: HTTP in front, NATS
// JetStream behind, and workers that keep their keys loaded. docs/service.md is its manual.
//
// Where gnark's own solver is used, it writes wire values to gnark's logger: call logger.Disable first.
// Serve and Work turn on the TYPE and HELP lines of github.com/VictoriaMetrics/metrics for the whole process.
package service

import (
	"context"
	_ "embed"
	"errors"
	"math"
	"os"
	"path/filepath"
	"sync"

	"github.com/nats-io/nats.go"

	"github.com/gnitro/gnitro/service/internal/api"
	"github.com/gnitro/gnitro/service/internal/broker"
	"github.com/gnitro/gnitro/service/internal/handoff"
	"github.com/gnitro/gnitro/service/internal/jobs"
)

//go:embed openapi.yaml
var openAPI []byte

var errNilContext = errors.New("the context is nil")

// Serve answers HTTP until ctx ends, then finishes the requests and jobs under way and returns nil. With no NATS.URL it
// runs its own JetStream and workers, and fails once the last of their cards has. With one it proves nothing.
func Serve(ctx context.Context, config ServerConfig) error {
	if ctx == nil {
		return errNilContext
	}
	config, err := config.complete()
	if err != nil {
		return err
	}
	p, err := newProcess(config.Config)
	if err != nil {
		return err
	}
	defer p.close()
	p.server = &api.Server{
		Log: p.Log, Monitor: p.monitor(), OpenAPI: openAPI,
		MaxBody: config.MaxBody, MaxQueue: config.MaxQueue, Attempts: config.Attempts, JobTTL: config.JobTTL,
	}
	return p.run(ctx, p.server.Handler(), config.Grace, func() error { return p.startServer(ctx, config) })
}

// inMemoryBodies is how many bodies of the largest size the waiting requests may keep in memory together.
const inMemoryBodies = 2

func (p *process) startServer(ctx context.Context, config ServerConfig) error {
	unlock, err := lockData(config.Data)
	if err != nil {
		return err
	}
	p.onClose(unlock)
	p.sweeper = &jobs.Sweeper{Alone: p.NATS.URL == "", IsLoading: p.watcher.IsLoading}
	if p.SecretFile == "" {
		_, errKept := os.Stat(filepath.Join(config.Data, "secret"))
		p.sweeper.SecretIsKept = errKept == nil
		if p.secret, err = ownSecret(config.Data); err != nil {
			return err
		}
	}
	if err := p.connect(config.Data); err != nil {
		return err
	}
	if err := p.store.Create(ctx, jobs.Layout{Replicas: config.Replicas, Lease: config.Lease, Log: p.Log}); err != nil {
		return err
	}
	p.sweeper.Store, p.server.Store, p.server.Secret = p.store, p.store, p.secret
	switch {
	case p.NATS.URL == "":
		p.inMemory = handoff.NewTable(inMemoryBodies * min(config.MaxBody, math.MaxInt64/inMemoryBodies))
		p.addWorkers()
		p.server.InMemory, p.server.HeadStart = p.inMemory, p.keys.headStart
	case p.SecretFile == "":
		if err := p.store.Share(p.secret); err != nil {
			return err
		}
	}
	return p.watcher.Start(ctx)
}

// Work proves the jobs of the circuits that it holds until ctx ends, then finishes those that are running and
// returns nil. It fails once the last of its cards has.
func Work(ctx context.Context, config Config) error {
	if ctx == nil {
		return errNilContext
	}
	if config.NATS.URL == "" {
		return errors.New("a worker needs the URL of NATS")
	}
	p, err := newProcess(config)
	if err != nil {
		return err
	}
	defer p.close()
	return p.run(ctx, p.monitor().Handler(), 0, func() error { return p.startWorker(ctx) })
}

func (p *process) startWorker(ctx context.Context) error {
	if err := p.connect(""); err != nil {
		return err
	}
	p.addWorkers()
	if err := p.watcher.Start(ctx); err != nil {
		return err
	}
	return p.store.Join(ctx, sync.OnceFunc(func() { p.Log.Warn("waiting for a server to use this NATS") }))
}

// connect makes the store, on the external NATS or else on one that it starts in the data folder.
func (p *process) connect(data string) (err error) {
	var conn *nats.Conn
	if p.NATS.URL != "" {
		if conn, err = broker.Connect(broker.Config(p.NATS), p.Log, p.fail); err != nil {
			return err
		}
		p.onClose(conn.Close)
	} else {
		if p.embedded, err = broker.Embed(filepath.Join(data, "nats"), jobs.StreamNames, p.Log, p.fail); err != nil {
			return err
		}
		p.onClose(p.embedded.Close)
		conn = p.embedded.Conn
	}
	p.store, err = jobs.NewStore(conn)
	return err
}
