package service

import (
	"context"
	"time"

	"github.com/gnitro/gnitro/service/internal/jobs"
)

const (
	// minMaintenancePause separates a server's passes over the queues. With short queues a pass costs
	// about a dozen small requests.
	minMaintenancePause = time.Second
	// pauseFactor keeps the passes over a large backlog, which list every job, to a twentieth of the time.
	pauseFactor = 20
	// maxMaintenancePause is the default lease, so that orphaned jobs are still found soon.
	maxMaintenancePause = 10 * time.Second
)

// maintain makes passes until ctx ends. It logs when they start to fail, and when they work again.
func (p *process) maintain(ctx context.Context) {
	for failing := false; ctx.Err() == nil; {
		listing, err := p.maintainOnce(ctx)
		switch {
		case ctx.Err() != nil:
		case err != nil && !failing:
			p.Log.Error("cannot maintain the queues, and will keep trying", "error", err)
		case err == nil && failing:
			p.Log.Info("the queues are in order again")
		}
		failing = err != nil
		jobs.Sleep(ctx, min(max(minMaintenancePause, pauseFactor*listing), maxMaintenancePause))
	}
}

// maintainOnce makes lost streams again, sweeps the queues, and puts back the jobs that their queue has
// lost. It returns how long the steps that list jobs took, or 0 with an error.
func (p *process) maintainOnce(ctx context.Context) (listing time.Duration, err error) {
	if err := p.store.Repair(ctx); err != nil {
		return 0, err
	}
	start := time.Now()
	if err := p.sweeper.Sweep(ctx); err != nil {
		return 0, err
	}
	if err := p.store.Requeue(ctx, p.inMemory.IDs()); err != nil {
		return 0, err
	}
	return time.Since(start), nil
}
