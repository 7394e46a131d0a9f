// Package service is the proving service of `prove serve` and `prove worker`: HTTP in front, NATS
// JetStream behind, and workers that keep their keys loaded. docs/service.md is its manual.
//
// Where gnark's own solver is used, it writes wire values to gnark's logger: call logger.Disable first.
package service

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/nats-io/nats.go"

	"github.com/gnitro/gnitro/service/internal/api"
	"github.com/gnitro/gnitro/service/internal/broker"
	"github.com/gnitro/gnitro/service/internal/jobs"
)

//go:embed openapi.yaml
var openAPI []byte

// Serve answers HTTP until ctx ends, then finishes what is in hand and returns nil. With no NATS.URL it
// runs its own JetStream and workers, and fails once the last of their cards has. With one it proves nothing.
func Serve(ctx context.Context, config ServerConfig) error {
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
		Circuits: p.circuits, Store: p.store, Secret: p.secret, Log: p.Log, Metrics: p.metrics, OpenAPI: openAPI,
		MaxBody: config.MaxBody, MaxQueue: config.MaxQueue, Attempts: config.Attempts, JobTTL: config.JobTTL,
	}
	return p.run(ctx, server.Handler(), config.Grace)
}

func (p *process) startServer(ctx context.Context, config ServerConfig) error {
	unlock, err := lockData(config.Data)
	if err != nil {
		return err
	}
	p.later(unlock)
	if p.SecretFile == "" {
		if p.secret, err = ownSecret(config.Data); err != nil {
			return err
		}
	}
	conn, err := p.connect(config.Data)
	if err != nil {
		return err
	}
	if p.store, err = jobs.Create(ctx, conn, config.Replicas); err != nil {
		return err
	}
	for _, c := range p.circuits {
		if err := errors.Join(p.store.CheckFit(c.ResultBytes()), p.store.CreateQueue(ctx, c.Queue, config.Lease)); err != nil {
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

// Work proves the jobs of the circuits that it holds until ctx ends, then finishes those in hand and
// returns nil. It fails once the last of its cards has.
func Work(ctx context.Context, config Config) error {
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
	return p.run(ctx, api.Monitor(p.store, p.metrics), 0)
}

func (p *process) connect(data string) (conn *nats.Conn, err error) {
	var stop func()
	if p.NATS.URL == "" {
		conn, stop, err = broker.Embed(filepath.Join(data, "nats"), p.Log, p.fail)
	} else if conn, err = broker.Connect(broker.Config(p.NATS), p.Log, p.fail); err == nil {
		stop = conn.Close
	}
	if err == nil {
		p.later(stop)
	}
	return conn, err
}
