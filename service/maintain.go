package service

import (
	"context"
	"time"

	"github.com/gnitro/gnitro/service/internal/jobs"
)

// maintenanceInterval is how often a server looks for lost streams and for orphaned jobs. A pass costs
// about a dozen small requests, and one for each job that has been queued since the last.
const maintenanceInterval = time.Second

// maintain repairs the store and sweeps its queues until ctx ends. It logs when that starts to fail, and when it works again.
func (p *process) maintain(ctx context.Context) {
	for failing := false; ctx.Err() == nil; jobs.Sleep(ctx, maintenanceInterval) {
		err := p.maintainOnce(ctx)
		switch {
		case ctx.Err() != nil:
		case err != nil && !failing:
			p.Log.Error("cannot maintain the queues, and will keep trying", "error", err)
		case err == nil && failing:
			p.Log.Info("the queues are in order again")
		}
		failing = err != nil
	}
}

func (p *process) maintainOnce(ctx context.Context) error {
	if err := p.store.Repair(ctx); err != nil {
		return err
	}
	if err := p.sweeper.Sweep(ctx); err != nil {
		return err
	}
	return p.store.Requeue(ctx)
}

// health returns why the process cannot do its work now, or nil.
func (p *process) health() error {
	if p.embedded != nil {
		if err := p.embedded.Check(); err != nil {
			return err
		}
	}
	return p.store.Check()
}
