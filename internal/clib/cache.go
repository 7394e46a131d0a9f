package clib

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/gnitro/gnitro/internal/support/guard"
	"github.com/gnitro/gnitro/internal/support/snapshot"
)

// Limit bounds the keys that stay loaded between one-shot calls.
type Limit struct {
	Keys uint64
	// Bytes counts the sizes of the keys' files. The key that was used last stays even if it alone is over that.
	Bytes uint64
}

// limitFromEnvironment returns the defaults, with what GNITRO_CACHE_KEYS and GNITRO_CACHE_SIZE replace of them.
func limitFromEnvironment() (limit Limit, err error) {
	limit = Limit{Keys: 4, Bytes: 8 << 30}
	if text := os.Getenv("GNITRO_CACHE_KEYS"); text != "" {
		if limit.Keys, err = strconv.ParseUint(text, 10, 64); err != nil {
			return limit, fmt.Errorf("GNITRO_CACHE_KEYS is %.100q: expected a number of keys", text)
		}
	}
	if text := os.Getenv("GNITRO_CACHE_SIZE"); text != "" {
		if limit.Bytes, err = humanize.ParseBytes(text); err != nil {
			return limit, fmt.Errorf("GNITRO_CACHE_SIZE is %.100q: expected a size such as 16GiB", text)
		}
	}
	return limit, nil
}

const (
	// trustedAge is how long a file must have gone unchanged before its version stands for its content. Two writes
	// within one tick of a file system's clock leave the same times, and the coarsest clock, FAT's, ticks every 2 s.
	trustedAge = 2500 * time.Millisecond
	// maxVersions bounds the files remembered for one key, since a program may write a temporary one for each call.
	maxVersions = 8
)

// cache holds the keys of recent one-shot calls. A key is found by its content, or by the version of a file that
// is known to have that content.
type cache struct {
	trustedAge time.Duration
	load       func(name string, content snapshot.Copy) (*key, error)

	mutex sync.Mutex
	limit Limit
	// limitErr is from the environment, and fails every call until setLimit.
	limitErr error
	entries  []*entry // The most recently used is first.
}

// entry is a key that is loaded, or that the call which added the entry is loading.
type entry struct {
	size int
	// content is set by the time that copied is closed. It stays nil where copying failed.
	content snapshot.Copy
	copied  chan struct{}
	// key or err is set by the time that loaded is closed.
	key    *key
	err    error
	loaded chan struct{}

	// The cache's mutex guards the rest.
	users    int
	versions []fileVersion
}

func newCache() *cache {
	c := &cache{trustedAge: trustedAge, load: loadBundle}
	c.limit, c.limitErr = limitFromEnvironment()
	return c
}

// use calls work with the source's key, which stays loaded until work returns.
func (c *cache) use(from Source, work func(*key) error) error {
	r, err := from.open()
	if err != nil {
		return fmt.Errorf("read the key: %w", err)
	}
	defer r.close()
	e, err := c.acquire(r)
	if err != nil {
		return err
	}
	defer c.release(e)
	if <-e.loaded; e.err != nil {
		return e.err
	}
	c.markUsed(e, r)
	if err = work(e.key); err != nil {
		// One long write may have been under way during the copy, with its times set already. So look at the file again.
		c.mutex.Lock()
		defer c.mutex.Unlock()
		e.versions = nil
	}
	return err
}

// acquire returns the entry with the reader's content, and adds and loads it if there is none. Release it after use.
func (c *cache) acquire(r *reader) (*entry, error) {
	if e, err := c.byVersion(r); e != nil || err != nil {
		return e, err
	}
	if err := r.checkBundle(); err != nil {
		return nil, err
	}
	var different []*entry
	for {
		e, added := c.nextCandidate(r.size, different)
		if added {
			c.fill(e, r)
			return e, nil
		}
		if <-e.copied; r.equals(e.content) {
			return e, nil
		}
		different = append(different, e)
		c.release(e)
	}
}

// byVersion returns nil for a buffer, and for a file that is not known.
func (c *cache) byVersion(r *reader) (*entry, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.limitErr != nil || r.file == nil {
		return nil, c.limitErr
	}
	for _, e := range c.entries {
		if slices.Contains(e.versions, r.version) {
			e.users++
			return e, nil
		}
	}
	return nil, nil
}

// nextCandidate returns an entry of that size that has not been ruled out, or else adds one. Both happen under one
// lock, so of concurrent first calls one loads the key and the others wait for it.
func (c *cache) nextCandidate(size int, ruledOut []*entry) (e *entry, added bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, e := range c.entries {
		if e.size == size && !slices.Contains(ruledOut, e) {
			e.users++
			return e, false
		}
	}
	e = &entry{size: size, users: 1, copied: make(chan struct{}), loaded: make(chan struct{})}
	c.entries = append(c.entries, e)
	return e, true
}

// fill copies and loads a new entry's key. An entry that fails leaves the cache, so the next call tries again.
func (c *cache) fill(e *entry, r *reader) {
	defer close(e.loaded)
	e.err = guard.Recover(func() (err error) {
		defer close(e.copied)
		e.content, err = r.copy()
		return err
	})
	if e.err == nil {
		e.err = guard.Recover(func() (err error) {
			e.key, err = c.load(r.path, e.content)
			return err
		})
	}
	if e.err != nil {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.remove(e)
	}
}

// remove needs the mutex.
func (c *cache) remove(e *entry) {
	c.entries = slices.DeleteFunc(c.entries, func(other *entry) bool { return other == e })
}

// markUsed moves an entry to the front, and remembers the file that has its content.
func (c *cache) markUsed(e *entry, r *reader) {
	trusted := r.file != nil && r.age >= c.trustedAge && !r.changed()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.remove(e)
	c.entries = slices.Insert(c.entries, 0, e)
	if trusted && !slices.Contains(e.versions, r.version) {
		e.versions = slices.Insert(e.versions[:min(len(e.versions), maxVersions-1)], 0, r.version)
	}
}

// release unloads what is over the limit and no longer in use. The proof is made, so a failure of that is not reported.
func (c *cache) release(e *entry) {
	c.mutex.Lock()
	e.users--
	evicted := c.evict()
	if e.users == 0 && e.err != nil {
		evicted = append(evicted, e)
	}
	c.mutex.Unlock()
	_ = unload(evicted)
}

func (c *cache) setLimit(limit Limit) error {
	c.mutex.Lock()
	c.limit, c.limitErr = limit, nil
	evicted := c.evict()
	c.mutex.Unlock()
	return unload(evicted)
}

// evict removes the entries beyond the limit, but for those in use. It needs the mutex.
func (c *cache) evict() (evicted []*entry) {
	var kept Limit
	c.entries = slices.DeleteFunc(c.entries, func(e *entry) bool {
		with := Limit{Keys: kept.Keys + 1, Bytes: kept.Bytes + uint64(e.size)}
		if e.users > 0 || with.Keys <= c.limit.Keys && (with.Bytes <= c.limit.Bytes || with.Keys == 1) {
			kept = with
			return false
		}
		evicted = append(evicted, e)
		return true
	})
	return evicted
}

func unload(entries []*entry) (err error) {
	for _, e := range entries {
		if e.key != nil {
			err = errors.Join(err, e.key.close())
		}
		err = errors.Join(err, e.content.Free())
	}
	return err
}
