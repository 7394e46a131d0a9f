package service

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/gnitro/gnitro/service/internal/catalog"
	"github.com/gnitro/gnitro/service/internal/jobs"
)

// workerPoll is how often a server asks whether a worker has a new key.
const workerPoll = 250 * time.Millisecond

// addCircuit loads a circuit on the process's workers, and then has its server offer it.
func (p *process) addCircuit(ctx context.Context, c *catalog.Circuit) (err error) {
	if p.server != nil {
		if err := p.store.CheckFit(c.ResultBytes()); err != nil {
			return fmt.Errorf("%s: %w", c.Path, err)
		}
	}
	var key *loadedKey
	if p.keys != nil {
		key, err = p.keys.load(ctx, c)
	} else {
		err = p.awaitWorkers(ctx, c)
	}
	if err != nil {
		return err
	}
	if p.server != nil {
		err = p.server.Offer(ctx, c)
	}
	if key != nil && err != nil {
		key.unload()
	} else if key != nil {
		p.keys.install(key)
	}
	if err == nil {
		p.logAdded(c)
	}
	return err
}

// awaitWorkers keeps a fleet's server to a circuit's earlier key while workers prove with that, and none has the new one.
// It waits for as long as one says that it is loading that or cannot, and otherwise gives them time to see the file.
func (p *process) awaitWorkers(ctx context.Context, c *catalog.Circuit) error {
	earlier, start := p.server.QueueOf(c.Name), time.Now()
	if earlier == "" || earlier == c.Queue {
		return nil
	}
	warn := sync.OnceFunc(func() {
		p.Log.Warn("serving the earlier key until a worker has loaded the new one: see the workers' logs", "circuit", c.Name, "key", c.Queue)
	})
	for !p.store.Somebody(ctx, c.Queue, jobs.Proves) && p.store.Somebody(ctx, earlier, jobs.Proves, jobs.Drains) {
		if time.Since(start) > jobs.SkewAllowance {
			if !p.store.Somebody(ctx, c.Queue, jobs.Loads) {
				break
			}
			warn()
		}
		jobs.Sleep(ctx, workerPoll)
	}
	return ctx.Err()
}

func (p *process) logAdded(c *catalog.Circuit) {
	log := p.Log.With("circuit", c.Name)
	if c.Unchecked {
		log.Warn("the file was prepared with --skip-key-check, so its points are unchecked", "file", c.Path)
	}
	if c.Generator == nil && c.WhyNoGenerator != nil {
		log.Warn("the circuit takes no input.json", "why", c.WhyNoGenerator)
	}
	if p.server != nil && !c.SelfChecked {
		log.Warn("the file has no verifying key, so its proofs go unchecked: prepare it with --vk")
	}
	log.Info("the circuit is in use", "key", c.Queue, "file", c.Path)
}

func (p *process) removeCircuit(name string) {
	if p.server != nil {
		p.server.Withdraw(name)
	}
	if p.keys != nil {
		p.keys.retire(name)
	}
	p.Log.Info("the circuit has left the folder", "circuit", name)
}
