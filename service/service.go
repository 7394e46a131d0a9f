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
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/nats-io/nats.go"

	"github.com/gnitro/gnitro/service/internal/api"
	"github.com/gnitro/gnitro/service/internal/broker"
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
	if err := p.startServer(ctx, config); err != nil {
		return err
	}
	server := &api.Server{
		Circuits: p.circuits, Store: p.store, Secret: p.secret, Log: p.Log, Monitor: p.monitor(), OpenAPI: openAPI,
		MaxBody: config.MaxBody, MaxQueue: config.MaxQueue, Attempts: config.Attempts, JobTTL: config.JobTTL,
	}
	handler, err := server.Handler()
	if err != nil {
		return err
	}
	return p.run(ctx, handler, config.Grace)
}

func (p *process) startServer(ctx context.Context, config ServerConfig) error {
	unlock, err := lockData(config.Data)
	if err != nil {
		return err
	}
	p.onClose(unlock)
	p.sweeper = &jobs.Sweeper{Alone: p.NATS.URL == ""}
	if p.SecretFile == "" {
		_, errKept := os.Stat(filepath.Join(config.Data, "secret"))
		p.sweeper.SecretIsKept = errKept == nil
		if p.secret, err = ownSecret(config.Data); err != nil {
			return err
		}
	}
	conn, err := p.connect(config.Data)
	if err != nil {
		return err
	}
	layout := jobs.Layout{Replicas: config.Replicas, Queues: map[string]string{}, Lease: config.Lease, Log: p.Log}
	for _, c := range p.circuits {
		layout.Queues[c.Name] = c.Queue
	}
	if p.store, err = jobs.Create(ctx, conn, layout); err != nil {
		return err
	}
	p.sweeper.Store = p.store
	for _, c := range p.circuits {
		if err := p.store.CheckFit(c.ResultBytes()); err != nil {
			return fmt.Errorf("%s: %w", c.Path, err)
		}
		if !c.SelfChecked {
			p.Log.Warn("the file has no verifying key, so its proofs go unchecked: prepare it with --vk", "circuit", c.Name)
		}
	}
	switch {
	case p.NATS.URL == "":
		return p.loadWorkers(ctx)
	case p.SecretFile == "":
		return p.store.Share(p.secret)
	}
	return nil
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
	conn, err := p.connect("")
	if err != nil {
		return err
	}
	if err := p.loadWorkers(ctx); err != nil {
		return err
	}
	if p.store, err = jobs.Join(ctx, conn, sync.OnceFunc(func() { p.Log.Warn("waiting for a server to use this NATS") })); err != nil {
		return err
	}
	return p.run(ctx, p.monitor().Handler(), 0)
}

func (p *process) monitor() api.Monitor { return api.Monitor{Check: p.health, Metrics: p.metrics} }

// connect reaches the external NATS, or starts one in the data folder if there is none.
func (p *process) connect(data string) (conn *nats.Conn, err error) {
	if p.NATS.URL != "" {
		if conn, err = broker.Connect(broker.Config(p.NATS), p.Log, p.fail); err == nil {
			p.onClose(conn.Close)
		}
		return conn, err
	}
	if p.embedded, err = broker.Embed(filepath.Join(data, "nats"), jobs.StreamNames, p.Log, p.fail); err != nil {
		return nil, err
	}
	p.onClose(p.embedded.Close)
	return p.embedded.Conn, nil
}
