package service

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/gnitro/gnitro/backend/auto"
	"github.com/gnitro/gnitro/service/internal/api"
	"github.com/gnitro/gnitro/service/internal/catalog"
	"github.com/gnitro/gnitro/service/internal/jobs"
	"github.com/gnitro/gnitro/service/internal/worker"
)

// process is the parts of a running server or worker.
type process struct {
	Config
	metrics  *metrics.Set
	circuits catalog.Catalog
	listener *api.Listener // May be nil.
	secret   *jobs.Secret  // May be nil in a worker.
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
	p.later(func() { _ = p.circuits.Close() })
	if c.Listen != "" {
		if p.listener, err = api.Listen(api.Access{Address: c.Listen, Token: c.Token, Cert: c.TLSCert, Key: c.TLSKey}, p.Log); err != nil {
			p.close()
			return nil, err
		}
		p.later(func() { _ = p.listener.Close() })
	}
	return p, nil
}

func (p *process) later(closer func()) { p.closers = append(p.closers, closer) }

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
	if slices.Contains(backends, nil) {
		return errors.New("a back end is nil")
	}
	for _, c := range p.circuits {
		if !p.SkipKeyCheck {
			if err := c.CheckPoints(ctx, backends[0]); err != nil {
				return err
			}
		}
	}
	for i, b := range backends {
		width := 4
		if b.Name() == "cpu" {
			width = 1
		}
		w, err := worker.Load(ctx, p.circuits, b, cmp.Or(p.Jobs, width), p.Log.With("worker", i), p.metrics)
		if err != nil {
			return err
		}
		p.later(w.Close)
		p.workers = append(p.workers, w)
	}
	return nil
}

// run stops the workers last where there is a grace, since the requests under way wait for them.
func (p *process) run(ctx context.Context, handler http.Handler, grace time.Duration) error {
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
	secrets := p.store.NewKeyring(p.secret)
	for _, w := range p.workers {
		workers.Go(func() {
			if err := w.Run(working, p.store, secrets); err != nil && int(lost.Add(1)) == len(p.workers) {
				p.fail(err)
			}
		})
	}

	stopping, stop := context.WithCancel(p.failed)
	defer stop()
	patience, losePatience := context.WithCancel(p.failed)
	defer losePatience()
	defer context.AfterFunc(ctx, func() {
		p.Log.Info("stopping once the jobs in hand are done")
		if grace == 0 {
			stopWorking()
		}
		stop()
		time.AfterFunc(grace, losePatience)
	})()
	if p.listener == nil {
		<-stopping.Done()
	} else if err := p.listener.Serve(stopping, patience, handler); err != nil {
		p.fail(err)
	}
	stopWorking()
	workers.Wait()
	p.store.Flush()
	return context.Cause(p.failed)
}
