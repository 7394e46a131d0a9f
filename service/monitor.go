package service

import (
	"errors"
	"io"

	"github.com/gnitro/gnitro/service/internal/api"
	"github.com/gnitro/gnitro/service/internal/worker"
)

func (p *process) monitor() api.Monitor {
	return api.Monitor{Started: p.started, Health: p.health, Readiness: p.readiness, Metrics: p.metrics}
}

// health returns why the process cannot use NATS now, or nil.
func (p *process) health() error {
	if p.embedded != nil {
		if err := p.embedded.Check(); err != nil {
			return err
		}
	}
	return p.store.Check()
}

func (p *process) readiness() error {
	if inUse, _ := p.watcher.Count(); inUse == 0 {
		return errors.New("no circuit is loaded")
	}
	return p.health()
}

// addGauges comes once the process has all its parts.
func (p *process) addGauges() {
	p.metrics.NewGauge("gnitro_circuits", func() float64 {
		inUse, _ := p.watcher.Count()
		return float64(inUse)
	})
	p.metrics.NewGauge("gnitro_failing_circuits", func() float64 {
		_, failing := p.watcher.Count()
		return float64(failing)
	})
	if p.keys != nil {
		p.metrics.NewGauge("gnitro_retired_keys", func() float64 { return float64(len(p.keys.retired(0))) })
		p.metrics.RegisterMetricsWriter(func(w io.Writer) { worker.WriteDeviceMemory(w, p.keys.workers) })
	}
}
