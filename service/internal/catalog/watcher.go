package catalog

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	// scanPause separates two looks at the folder. Polling sees what notifications miss: the targets of links, and
	// other machines' writes to a network file system.
	scanPause = 250 * time.Millisecond
	// settleTime is how long a circuit's files must stay unchanged before they are read. It passes over a copy that is
	// under way and the gap between removing a file and writing it again, and is a tick of the coarsest usual timestamps.
	settleTime = time.Second
	// The pause before unchanged files are tried again doubles from firstRetryPause to maxRetryPause.
	firstRetryPause, maxRetryPause = 2 * time.Second, time.Minute
	// minLogPause separates a circuit's log lines while it fails with ever new causes, as a slow download does.
	minLogPause = 10 * time.Second
)

// Watcher follows a folder of circuits. The calls of Add and Remove for one name never overlap.
type Watcher struct {
	Folder string
	// ForProving has each circuit hold a copy of its files, so that it can be loaded.
	ForProving bool
	Log        *slog.Logger
	// Add puts a circuit to use, in place of any earlier one of its name, and closes it some time later. If it fails, the
	// watcher closes the circuit, and the earlier one must be as it was. ctx ends if the files change again.
	Add func(ctx context.Context, c *Circuit) error
	// Remove tells that a name has no key any more. It also comes for one whose files could never be loaded.
	Remove func(name string)

	mutex    sync.Mutex
	circuits map[string]*watched
	loads    sync.WaitGroup
}

// watched is the state of one name.
type watched struct {
	// found is the latest entry, and due is when to load it.
	found entry
	due   time.Time
	// applied is the entry that is in use, and circuit what was read from it. Both are zero before the first success.
	applied entry
	circuit *Circuit
	// cancel is nil unless a load is under way.
	cancel context.CancelFunc

	retryPause  time.Duration
	loggedCause string
	loggedAt    time.Time
}

// Start adds the circuits that the folder has now. It fails if none can be added, or if one needs another build of the
// program. It logs any other failure, and leaves that circuit to Run.
func (w *Watcher) Start(ctx context.Context) error {
	entries, err := scan(w.Folder)
	if err != nil {
		return err
	}
	if len(entries) == 0 {
		return fmt.Errorf("%s has no NAME.gnitro and no NAME.zkey: 'prove prepare' makes the first from gnark's files", w.Folder)
	}
	loaded, failures := map[string]*Circuit{}, map[string]error{}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		loaded[name], err = w.load(ctx, entries[name], nil)
		if errors.Is(err, ErrMissingHints) || err != nil && ctx.Err() != nil {
			return err
		} else if err != nil {
			failures[name] = err
		}
	}
	if len(failures) == len(entries) {
		return errors.Join(slices.Collect(maps.Values(failures))...)
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.circuits = map[string]*watched{}
	for name, e := range entries {
		w.circuits[name] = &watched{found: e}
		w.record(name, e, loaded[name], failures[name])
	}
	return nil
}

func (w *Watcher) load(ctx context.Context, e entry, earlier *Circuit) (*Circuit, error) {
	c, err := read(e, w.ForProving)
	if err != nil {
		return nil, err
	}
	if err = c.checkWhole(earlier); err == nil {
		err = w.Add(ctx, c)
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// Run applies the folder's changes until ctx ends. While the folder cannot be read, nothing changes.
func (w *Watcher) Run(ctx context.Context) {
	defer w.loads.Wait()
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(scanPause):
		}
		entries, err := scan(w.Folder)
		if err == nil {
			w.compare(ctx, entries)
		} else if !failing {
			w.Log.Error("keeping the circuits as they are", "error", err)
		}
		failing = err != nil
	}
}

// compare starts the loads and removals that are due. Each has a goroutine, so that a large key holds up no other.
func (w *Watcher) compare(ctx context.Context, entries map[string]entry) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for name := range entries {
		if w.circuits[name] == nil {
			w.circuits[name] = &watched{}
		}
	}
	for name, s := range w.circuits {
		switch e := entries[name]; {
		case e != s.found:
			s.found, s.due, s.retryPause = e, time.Now().Add(settleTime), 0
			if e == s.applied { // A link has been pointed back, so the next failure is news.
				s.loggedCause = ""
			}
			if s.cancel != nil {
				s.cancel()
			}
		case s.cancel == nil && time.Now().After(s.due) && (e != s.applied || e == entry{}):
			loading, cancel := context.WithCancel(ctx)
			s.cancel = cancel
			earlier := s.circuit
			w.loads.Go(func() {
				defer cancel()
				w.apply(loading, name, e, earlier)
			})
		}
	}
}

func (w *Watcher) apply(ctx context.Context, name string, e entry, earlier *Circuit) {
	var c *Circuit
	var err error
	if e == (entry{}) {
		w.Remove(name)
	} else {
		c, err = w.load(ctx, e, earlier)
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.circuits[name].cancel = nil
	switch {
	case e == entry{}:
		delete(w.circuits, name)
	case err == nil || ctx.Err() == nil:
		w.record(name, e, c, err)
	}
}

// record notes the outcome of a load. It needs the mutex.
func (w *Watcher) record(name string, e entry, c *Circuit, err error) {
	s := w.circuits[name]
	if err == nil {
		s.applied, s.circuit, s.retryPause, s.loggedCause, s.loggedAt = e, c, 0, "", time.Time{}
		return
	}
	s.retryPause = min(max(2*s.retryPause, firstRetryPause), maxRetryPause)
	s.due = time.Now().Add(s.retryPause)
	if err.Error() != s.loggedCause && time.Since(s.loggedAt) >= minLogPause {
		s.loggedCause, s.loggedAt = err.Error(), time.Now()
		w.Log.Error("cannot load the circuit, and will try again", "circuit", name, "earlier_version_in_use", s.circuit != nil, "error", err)
	}
}

// IsLoading reports whether the folder has a key of this name, of which no version is in use yet.
func (w *Watcher) IsLoading(name string) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	s := w.circuits[name]
	return s != nil && s.circuit == nil
}

// Count returns the number of circuits of which a version is in use, and of those whose present files could not be loaded.
func (w *Watcher) Count() (inUse, failing int) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, s := range w.circuits {
		if s.circuit != nil {
			inUse++
		}
		if s.retryPause > 0 {
			failing++
		}
	}
	return inUse, failing
}
