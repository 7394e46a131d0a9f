package service

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/gnitro/gnitro/backend/auto"
	"github.com/gnitro/gnitro/service/internal/api"
	"github.com/gnitro/gnitro/service/internal/broker"
	"github.com/gnitro/gnitro/service/internal/catalog"
	"github.com/gnitro/gnitro/service/internal/jobs"
	"github.com/gnitro/gnitro/service/internal/worker"
)

// process is the parts of a running server or worker.
type process struct {
	Config
	metrics  *metrics.Set
	circuits catalog.Catalog
	listener *api.Listener    // Nil in a worker with no address.
	secret   *jobs.Secret     // Nil in a worker with no secret file.
	embedded *broker.Embedded // Nil with an external NATS.
	sweeper  *jobs.Sweeper    // Nil in a worker.
	store    *jobs.Store
	workers  []*worker.Worker

	// failed ends when the process cannot go on.
	failed  context.Context
	fail    func(error)
	closers []func()
}

func newProcess(c Config) (p *process, err error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	p = &process{Config: c, metrics: metrics.NewSet()}
	p.Log = cmp.Or(c.Log, slog.Default())
	p.failed, p.fail = context.WithCancelCause(context.Background())
	if c.SecretFile != "" {
		if p.secret, err = jobs.ReadSecret(c.SecretFile); err != nil {
			return nil, err
		}
	}
	if p.circuits, err = catalog.Read(c.Circuits); err != nil {
		return nil, err
	}
	p.onClose(func() { _ = p.circuits.Close() })
	for _, circuit := range p.circuits {
		if circuit.Unchecked {
			p.Log.Warn("the file was prepared with --skip-key-check, so its points are unchecked", "circuit", circuit.Name, "file", circuit.Path)
		}
		if circuit.Generator == nil && circuit.WhyNoGenerator != nil {
			p.Log.Warn("the circuit takes no input.json", "circuit", circuit.Name, "why", circuit.WhyNoGenerator)
		}
	}
	if c.NATS.URL != "" && c.SecretFile == "" {
		p.Log.Warn("without --secret-file, any client of the NATS account can get the secret that encrypts witnesses: " +
			"give the same file to every server and worker")
	}
	if c.Listen != "" {
		if p.listener, err = api.Listen(api.Access{Address: c.Listen, Token: c.Token, Cert: c.TLSCert, Key: c.TLSKey}, p.Log); err != nil {
			p.close()
			return nil, err
		}
		p.onClose(func() { _ = p.listener.Close() })
	}
	return p, nil
}

func (p *process) onClose(closer func()) { p.closers = append(p.closers, closer) }

func (p *process) close() {
	for _, closer := range slices.Backward(p.closers) {
		closer()
	}
}

func (p *process) loadWorkers(ctx context.Context) error {
	backends := p.Backends
	if len(backends) == 0 {
		var whyCPU error
		if backends, whyCPU = auto.ChooseAll(); whyCPU != nil {
			p.Log.Warn("no GPU", "why", whyCPU)
		}
	}
	for _, c := range p.circuits {
		if !p.SkipKeyCheck {
			if err := c.CheckPoints(ctx, backends[0]); err != nil {
				return err
			}
		}
		if err := p.compileGenerator(ctx, c); err != nil {
			return err
		}
	}
	for i, b := range backends {
		w, err := worker.Load(ctx, p.circuits, b, p.Jobs, p.Log.With("worker", i), p.metrics)
		if err != nil {
			return err
		}
		p.onClose(w.Close)
		p.workers = append(p.workers, w)
	}
	return nil
}

// compileGenerator takes no time for that of a prepared file, unless another release has made it.
func (p *process) compileGenerator(ctx context.Context, c *catalog.Circuit) error {
	g, start := c.Generator, time.Now()
	if g == nil {
		return nil
	}
	if g.Stale {
		p.Log.Warn("another release has compiled the witness generator: prepare the file again to start faster", "circuit", c.Name, "file", c.Path)
	}
	if err := g.Compile(ctx); err != nil {
		return fmt.Errorf("%s: %w", c.Path, err)
	}
	p.Log.Info("loaded the witness generator", "circuit", c.Name, "generator", g.Describe(g.Method()), "ms", time.Since(start).Milliseconds())
	return nil
}

// announce tells the servers which keys and secrets this process holds, and returns the secrets.
func (p *process) announce() (*jobs.Keyring, error) {
	for _, c := range p.circuits {
		if err := p.store.Announce(c.Queue); err != nil {
			return nil, err
		}
	}
	return p.store.NewKeyring(p.secret)
}

// run serves HTTP and runs the workers until ctx ends. During a grace period the workers go on taking
// jobs, since the requests under way wait for them.
func (p *process) run(ctx context.Context, handler http.Handler, grace time.Duration) error {
	secrets, err := p.announce()
	if err != nil {
		return err
	}
	var url string
	if p.listener != nil {
		url = p.listener.URL
	}
	if p.Ready != nil {
		p.Ready(url)
	}
	p.Log.Info("ready", "url", url, "circuits", len(p.circuits), "workers", len(p.workers))

	working, stopWorking := context.WithCancel(p.failed)
	var workers sync.WaitGroup
	var lost atomic.Int64
	if p.sweeper != nil {
		workers.Go(func() { p.maintain(working) })
	}
	for _, w := range p.workers {
		workers.Go(func() {
			if err := w.Run(working, p.store, secrets); err != nil && int(lost.Add(1)) == len(p.workers) {
				p.fail(err)
			}
		})
	}

	stopping, stop := context.WithCancel(p.failed)
	defer stop()
	inGrace, endGrace := context.WithCancel(p.failed)
	defer endGrace()
	defer context.AfterFunc(ctx, func() {
		p.Log.Info("stopping once the running jobs are done")
		if grace == 0 {
			stopWorking()
		}
		stop()
		time.AfterFunc(grace, endGrace)
	})()
	if p.listener == nil {
		<-stopping.Done()
	} else if err := p.listener.Serve(stopping, inGrace, handler); err != nil {
		p.fail(err)
	}
	stopWorking()
	workers.Wait()
	p.store.Flush()
	return context.Cause(p.failed)
}
