package prover

import (
	"context"
	"reflect"
	"runtime"
	"sync"
	"weak"

	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/engine"
	"github.com/gnitro/gnitro/internal/support/arguments"
)

// Prove is gnark's groth16.Prove on the default back end. The first call with a circuit and key
// loads them, and they stay loaded until Release, or until either is unreachable. A key that
// ReadFrom has refilled is loaded again.
func Prove(
	ccs constraint.ConstraintSystem, pk groth16.ProvingKey, w witness.Witness, opts ...gnarkbackend.ProverOption,
) (groth16.Proof, error) {
	in, err := engine.View(ccs, pk)
	if err != nil {
		return nil, err
	}
	defer runtime.KeepAlive(ccs)
	defer runtime.KeepAlive(pk)
	for {
		id, e := cached(address(ccs), address(pk), in)
		p, err := e.load()
		if err != nil {
			evict(id, e)
			return nil, err
		}
		if loaded, closed := p.enter(context.Background()); closed == nil {
			defer p.leave()
			return loaded.Prove(context.Background(), w, opts, nil)
		}
		// A Release came between the two steps.
	}
}

// Release frees what Prove keeps for pk, after waiting for the proofs that use it. The garbage
// collector cannot see device memory, so it may be slow to do that itself. pk can be used again.
func Release(pk groth16.ProvingKey) {
	if arguments.IsNil(pk) || reflect.TypeOf(pk).Kind() != reflect.Pointer {
		return
	}
	key := weak.Make(address(pk))
	found := map[cacheID]*cacheEntry{}
	cache.Lock()
	for id, e := range cache.entries {
		if id.key == key {
			found[id] = e
		}
	}
	cache.Unlock()
	for id, e := range found {
		evict(id, e)
	}
}

type cacheID struct{ circuit, key weak.Pointer[byte] }

type cacheEntry struct {
	inputs   engine.Objects
	load     func() (*Prover, error)
	cleanups []runtime.Cleanup
}

var cache = struct {
	sync.Mutex
	entries map[cacheID]*cacheEntry
}{entries: map[cacheID]*cacheEntry{}}

// address identifies the object behind an interface, which gnark's types implement by pointer.
func address[T any](object T) *byte { return (*byte)(reflect.ValueOf(object).UnsafePointer()) }

// cached returns the entry for a circuit and key, once any that is out of date has been freed.
func cached(circuit, key *byte, in engine.Objects) (cacheID, *cacheEntry) {
	id := cacheID{weak.Make(circuit), weak.Make(key)}
	for {
		cache.Lock()
		e := cache.entries[id]
		if e == nil {
			e = &cacheEntry{inputs: in, load: sync.OnceValues(func() (*Prover, error) { return load(context.Background(), in, nil) })}
			for _, owner := range []*byte{circuit, key} {
				e.cleanups = append(e.cleanups, runtime.AddCleanup(owner, func(e *cacheEntry) { go evict(id, e) }, e))
			}
			cache.entries[id] = e
		}
		cache.Unlock()
		if e.inputs.Same(in) {
			return id, e
		}
		evict(id, e)
	}
}

func evict(id cacheID, e *cacheEntry) {
	cache.Lock()
	if cache.entries[id] == e {
		delete(cache.entries, id)
	}
	cache.Unlock()
	for _, cleanup := range e.cleanups {
		cleanup.Stop()
	}
	if p, err := e.load(); err == nil {
		_ = p.Close() // Nobody is left to tell, and a dead context has nothing to free.
	}
}
