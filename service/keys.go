package service

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/gnitro/gnitro/service/internal/catalog"
	"github.com/gnitro/gnitro/service/internal/handoff"
	"github.com/gnitro/gnitro/service/internal/jobs"
	"github.com/gnitro/gnitro/service/internal/worker"
)

// retirementPause separates the passes over the retired keys. A pass costs a few small requests for each.
const retirementPause = 250 * time.Millisecond

// keySet is the keys that a process's workers have loaded: those in the folder, and the retired ones that jobs may still need.
type keySet struct {
	workers      []*worker.Worker
	store        *jobs.Store
	inMemory     *handoff.Table
	log          *slog.Logger
	skipKeyCheck bool
	// minRetention is how long a retired key is kept for servers that have yet to see the change.
	minRetention time.Duration

	mutex   sync.Mutex
	byQueue map[string]*loadedKey
	// loading maps a circuit's name to the function that ends the announcement that its files are being loaded.
	loading map[string]func()
	closing sync.WaitGroup
}

// loadedKey is one version of a circuit on every worker. The set's mutex guards retract and retiredAt.
type loadedKey struct {
	circuit   *catalog.Circuit
	consumers []*worker.Consumer

	// retract ends what this process announces about the key to the others.
	retract func()
	// retiredAt is zero while the key is in the folder.
	retiredAt time.Time
}

// load returns a key that takes no jobs before install. After a failure, the claim that it is being loaded stays
// until the circuit's files change, so that servers keep to its earlier version.
func (s *keySet) load(ctx context.Context, c *catalog.Circuit) (*loadedKey, error) {
	s.setLoading(c.Name, s.store.Announce(c.Queue, jobs.Loads))
	workers := slices.DeleteFunc(slices.Clone(s.workers), func(w *worker.Worker) bool { return w.Loss() != nil })
	if len(workers) == 0 {
		return nil, s.workers[0].Loss()
	}
	if !s.skipKeyCheck {
		if err := c.CheckPoints(ctx, workers[0].Backend); err != nil {
			workers[0].NoteLoss(err)
			return nil, err
		}
	}
	if err := s.compileGenerator(ctx, c); err != nil {
		return nil, err
	}
	k := &loadedKey{circuit: c}
	for _, w := range workers {
		consumer, err := w.Load(ctx, c)
		if err != nil {
			k.unload()
			return nil, err
		}
		k.consumers = append(k.consumers, consumer)
	}
	return k, nil
}

// compileGenerator compiles the circuit's witness generator, if it has one. That of a prepared file is compiled already,
// unless another release has made the file.
func (s *keySet) compileGenerator(ctx context.Context, c *catalog.Circuit) error {
	g, start := c.Generator, time.Now()
	if g == nil {
		return nil
	}
	if g.Stale {
		s.log.Warn("another release has compiled the witness generator: prepare the file again to start faster", "circuit", c.Name, "file", c.Path)
	}
	if err := g.Compile(ctx); err != nil {
		return fmt.Errorf("%s: %w", c.Path, err)
	}
	s.log.Info("loaded the witness generator", "circuit", c.Name, "generator", g.Describe(g.Method()), "ms", time.Since(start).Milliseconds())
	return nil
}

// setLoading ends the earlier announcement that a circuit is being loaded, and keeps the function that ends the new one.
// retract is nil where there is no new one.
func (s *keySet) setLoading(name string, retract func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if earlier := s.loading[name]; earlier != nil {
		earlier()
	}
	if s.loading[name] = retract; retract == nil {
		delete(s.loading, name)
	}
}

// install has a key take jobs, and retires the earlier one of its name. Where the files have changed and the key has
// not, the new version takes over the queue.
func (s *keySet) install(k *loadedKey) {
	defer s.setLoading(k.circuit.Name, nil)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	k.retract = s.store.Announce(k.circuit.Queue, jobs.Holds, jobs.Proves)
	s.retireLocked(k.circuit.Name)
	if same := s.byQueue[k.circuit.Queue]; same != nil {
		s.dropLocked(same)
	}
	s.byQueue[k.circuit.Queue] = k
	for _, c := range k.consumers {
		c.Start()
	}
}

// retire is for a name that has left the folder.
func (s *keySet) retire(name string) {
	s.setLoading(name, nil)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.retireLocked(name)
}

func (s *keySet) retireLocked(name string) {
	k := s.currentLocked(name)
	if k == nil {
		return
	}
	retractCurrent := k.retract
	k.retract, k.retiredAt = s.store.Announce(k.circuit.Queue, jobs.Drains), time.Now()
	retractCurrent()
	for _, c := range k.consumers {
		c.Retire()
	}
}

func (s *keySet) currentLocked(name string) *loadedKey {
	for _, k := range s.byQueue {
		if k.circuit.Name == name && k.retiredAt.IsZero() {
			return k
		}
	}
	return nil
}

// dropLocked frees a retired key, once its running jobs are done.
func (s *keySet) dropLocked(k *loadedKey) {
	delete(s.byQueue, k.circuit.Queue)
	for _, c := range k.consumers {
		c.Stop()
	}
	s.closing.Go(func() {
		k.close()
		s.inMemory.DropIdle()
		debug.FreeOSMemory() // An idle process would keep the key's part of the heap for minutes.
		s.log.Info("unloaded a retired key", "circuit", k.circuit.Name, "key", k.circuit.Queue)
	})
}

func (k *loadedKey) unload() {
	for _, c := range k.consumers {
		c.Close()
	}
}

func (k *loadedKey) close() {
	k.unload()
	k.retract()
	_ = k.circuit.Close() // Unmapping fails only for an address that is not mapped.
}

// dropRetired frees each retired key once it is no longer needed, until ctx ends.
func (s *keySet) dropRetired(ctx context.Context) {
	for ; ctx.Err() == nil; jobs.Sleep(ctx, retirementPause) {
		for k, isReplaced := range s.retired(s.minRetention) {
			if s.isNeeded(ctx, k.circuit.Queue, isReplaced) {
				continue
			}
			s.mutex.Lock()
			if s.byQueue[k.circuit.Queue] == k {
				s.dropLocked(k)
			}
			s.mutex.Unlock()
		}
	}
}

// retired returns the keys that were retired at least so long ago, each with whether a new key has replaced it.
func (s *keySet) retired(atLeast time.Duration) map[*loadedKey]bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	keys := map[*loadedKey]bool{}
	for _, k := range s.byQueue {
		if !k.retiredAt.IsZero() && time.Since(k.retiredAt) >= atLeast {
			keys[k] = s.currentLocked(k.circuit.Name) != nil
		}
	}
	return keys
}

// isNeeded reports whether this process must keep a retired key loaded.
//
// It need not if another worker still has the key in its folder. Otherwise a replaced key stays until its queue is removed,
// which happens only once no server offers the key. A key that was removed and not replaced stays only until its jobs are
// done, even if a server still offers it, since the operator may want just this worker to drop the circuit.
func (s *keySet) isNeeded(ctx context.Context, queue string, isReplaced bool) bool {
	switch {
	case s.store.Somebody(ctx, queue, jobs.Proves):
		return false
	case isReplaced:
		return !s.store.IsRemoved(ctx, queue)
	}
	return !s.store.Nobody(ctx, queue, jobs.Receives) || !s.store.IsEmpty(ctx, queue)
}

// headStart offers a job's proof to the first idle worker.
func (s *keySet) headStart(job *jobs.Job, size int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if k := s.byQueue[job.Queue]; k != nil {
		for _, c := range k.consumers {
			if c.TryHeadStart(job, size) {
				return
			}
		}
	}
}

// close finishes the running jobs, and frees every key. No load may be under way.
func (s *keySet) close() {
	s.mutex.Lock()
	keys := slices.Collect(maps.Values(s.byQueue))
	clear(s.byQueue)
	s.mutex.Unlock()
	for _, k := range keys {
		s.closing.Go(k.close)
	}
	s.closing.Wait()
}
