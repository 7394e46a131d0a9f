package clib

import (
	"errors"
	"sync"
)

// Library is the state behind the C functions. It is safe for concurrent use.
type Library struct {
	cache *cache

	mutex sync.Mutex
	keys  map[Handle]*key
	last  Handle
}

// Handle stands for an open key. C sees a pointer, but it is a number that is never given out twice, so a stale or a
// made-up one is an error and not a crash.
type Handle uintptr

// firstHandle is no address of a process, and no small number.
const firstHandle Handle = 0x6e74 << 48

var errHandle = errors.New("the prover is not one that this library has opened, or it has been closed")

// New returns a library with no keys.
func New() *Library { return &Library{cache: newCache(), keys: map[Handle]*key{}, last: firstHandle} }

func (l *Library) add(k *key) Handle {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.last += 16 // Some bindings expect a pointer to be aligned.
	l.keys[l.last] = k
	return l.last
}

func (l *Library) find(h Handle) (*key, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if k := l.keys[h]; k != nil {
		return k, nil
	}
	return nil, errHandle
}

// Close waits for the handle's proofs under way, and frees its key.
func (l *Library) Close(h Handle) error {
	l.mutex.Lock()
	k := l.keys[h]
	delete(l.keys, h)
	l.mutex.Unlock()
	if k == nil {
		return errHandle
	}
	return k.close()
}

// SetCacheLimit unloads the keys of one-shot calls that are beyond it: at once, or when their calls end.
func (l *Library) SetCacheLimit(limit Limit) error { return l.cache.setLimit(limit) }
