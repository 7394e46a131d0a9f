package service

import (
	"cmp"
	"context"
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
	"github.com/gnitro/gnitro/service/internal/handoff"
	"github.com/gnitro/gnitro/service/internal/jobs"
	"github.com/gnitro/gnitro/service/internal/worker"
)

// process is the parts of a running server or worker.
type process struct {
	Config
	metrics  *metrics.Set
	watcher  *catalog.Watcher
	store    *jobs.Store
	listener *api.Listener    // Nil in a worker with no address.
	secret   *jobs.Secret     // Nil in a worker with no secret file.
	embedded *broker.Embedded // Nil with an external NATS.
	inMemory *handoff.Table   // Nil with an external NATS.
	server   *api.Server      // Nil in a worker.
	sweeper  *jobs.Sweeper    // Nil in a worker.
	keys     *keySet          // Nil in a server with an external NATS.

	// started is closed once the folder's circuits are loaded.
	started chan struct{}
	// failed ends when the process cannot go on.
	failed  context.Context
	fail    func(error)
	closers []func()
}

func newProcess(c Config) (p *process, err error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	p = &process{Config: c, metrics: metrics.NewSet(), started: make(chan struct{})}
	p.Log = cmp.Or(c.Log, slog.Default())
	p.failed, p.fail = context.WithCancelCause(context.Background())
	if c.SecretFile != "" {
		if p.secret, err = jobs.ReadSecret(c.SecretFile); err != nil {
			return nil, err
		}
	}
	p.watcher = &catalog.Watcher{Folder: c.Circuits, Log: p.Log, Add: p.addCircuit, Remove: p.removeCircuit}
	if c.NATS.URL != "" && c.SecretFile == "" {
		p.Log.Warn("without --secret-file, any client of the NATS account can get the secret that encrypts witnesses: " +
			"give the same file to every server and worker")
	}
	if c.Listen != "" {
		if p.listener, err = api.Listen(api.Access{Address: c.Listen, Token: c.Token, Cert: c.TLSCert, Key: c.TLSKey}, p.Log); err != nil {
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

// addWorkers makes one for each back end. It comes after connect, and before the circuits are loaded.
func (p *process) addWorkers() {
	backends := p.Backends
	if len(backends) == 0 {
		var whyCPU error
		if backends, whyCPU = auto.ChooseAll(); whyCPU != nil {
			p.Log.Warn("no GPU", "why", whyCPU)
		}
	}
	p.watcher.ForProving = true
	p.keys = &keySet{
		store: p.store, inMemory: p.inMemory, log: p.Log, skipKeyCheck: p.SkipKeyCheck,
		byQueue: map[string]*loadedKey{}, loading: map[string]func(){},
	}
	if p.embedded == nil {
		p.keys.minRetention = jobs.SkewAllowance
	}
	for i, b := range backends {
		p.keys.workers = append(p.keys.workers, worker.New(i, b, worker.Config{MaxJobs: p.Jobs, Log: p.Log, Metrics: p.metrics, InMemory: p.inMemory}))
	}
	p.onClose(func() {
		p.keys.close()
		p.store.Flush()
	})
}

// run serves HTTP, calls start, and then runs the workers until ctx ends. During a grace period the workers go on taking
// jobs, since the requests under way wait for them.
func (p *process) run(ctx context.Context, handler http.Handler, grace time.Duration, start func() error) error {
	stopping, stop := context.WithCancel(p.failed)
	defer stop()
	inGrace, endGrace := context.WithCancel(p.failed)
	defer endGrace()
	var serving sync.WaitGroup
	serving.Go(func() {
		if p.listener == nil {
			<-stopping.Done()
		} else if err := p.listener.Serve(stopping, inGrace, handler); err != nil {
			p.fail(err)
		}
	})
	if err := start(); err != nil {
		p.fail(err)
		serving.Wait()
		return err
	}

	working, stopWorking := context.WithCancel(p.failed)
	var background sync.WaitGroup
	p.becomeReady(working, &background)
	defer context.AfterFunc(ctx, func() {
		p.Log.Info("stopping once the running jobs are done")
		if grace == 0 {
			stopWorking()
		}
		stop()
		time.AfterFunc(grace, endGrace)
	})()
	serving.Wait()
	stopWorking()
	background.Wait()
	return context.Cause(p.failed)
}

// becomeReady lets requests in, and starts all that runs until ctx ends.
func (p *process) becomeReady(ctx context.Context, background *sync.WaitGroup) {
	secrets := p.store.NewKeyring(p.secret)
	p.addGauges()
	close(p.started)
	var url string
	if p.listener != nil {
		url = p.listener.URL
	}
	if p.Ready != nil {
		p.Ready(url)
	}
	var workers []*worker.Worker
	if p.keys != nil {
		workers = p.keys.workers
		background.Go(func() { p.keys.dropRetired(ctx) })
	}
	circuits, _ := p.watcher.Count()
	p.Log.Info("ready", "url", url, "circuits", circuits, "workers", len(workers))

	background.Go(func() { p.watcher.Run(ctx) })
	if p.sweeper != nil {
		background.Go(func() { p.maintain(ctx) })
	}
	var lost atomic.Int64
	for _, w := range workers {
		background.Go(func() {
			if err := w.Run(ctx, p.store, secrets); err != nil && int(lost.Add(1)) == len(workers) {
				p.fail(err)
			}
		})
	}
}
