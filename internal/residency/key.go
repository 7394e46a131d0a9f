// Package residency decides what is on which card: it keeps keys loaded within their budgets, evicts them for
// one another, builds their tables, and gives each proof a card of a pool and the memory for its wires.
package residency

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/groth16"
	"github.com/gnitro/gnitro/internal/groth16/provingkey"
	"github.com/gnitro/gnitro/internal/ops"
)

// Config says where a key is loaded, and how much it may take of each card.
type Config struct {
	Backend backend.Backend
	// DeviceMemory includes the tables.
	DeviceMemory int
	// TableMemory is negative for half of what is free.
	TableMemory int
}

// Source is a circuit and its key on the host.
type Source[F, G1, G2 comparable] struct {
	Curve *curve.Curve[F, G1, G2]
	Key   *provingkey.Key[G1, G2]
	// Matrices is called for each load. Only streamed matrices stay on the host in between.
	Matrices func() (circuit.Matrices[F], error)
	Quotient groth16.NewQuotient[F]
}

// Key is a circuit and its key on each of a back end's processors. It is safe for concurrent use.
type Key[F, G1, G2 comparable] struct {
	source Source[F, G1, G2]
	config Config
	shape  ops.KeyShape
	// step is the fewest wires that are summed while the rest are solved, or 0 if none are.
	step int
	// isShort is set where the last load could not keep all of the key resident.
	isShort atomic.Bool

	replicas []*replica[F, G1, G2]
	idle     chan *replica[F, G1, G2] // Those that no proof is using.
	turn     atomic.Uint32            // Of the replica for the next work that needs no idle one.

	waiting   waitingProofs[F, G1, G2]
	wires     buffers[F]
	committed []buffers[F]
	// background is the work that cancelled calls have left behind.
	background sync.WaitGroup
	expected   expectedSums[G1, G2]
}

// replica is the key on one processor.
type replica[F, G1, G2 comparable] struct {
	*evictable
	// host has the pinned buffers, which outlast an eviction.
	host *ops.FieldSession[F]
	lost atomic.Bool
	// vectors is held by whoever writes the device's: a proof, or a check of the key.
	vectors sync.Mutex
	// refusals counts the proofs that were refused since the last check of the key.
	refusals atomic.Uint32
}

// Load loads the key on every processor. matrices is a result of source.Matrices.
func Load[F, G1, G2 comparable](
	ctx context.Context, source Source[F, G1, G2], matrices circuit.Matrices[F], config Config,
) (*Key[F, G1, G2], error) {
	provider, err := ops.ProviderOf(config.Backend)
	if err != nil {
		return nil, err
	}
	k := &Key[F, G1, G2]{source: source, config: config, shape: provingkey.ShapeOf(source.Curve.Info, source.Key, matrices)}
	k.source.Matrices = func() (circuit.Matrices[F], error) { return matrices, nil }
	if err := k.loadReplicas(ctx, provider.Processors()); err != nil {
		return nil, errors.Join(err, k.Close())
	}
	k.source.Matrices, k.step = source.Matrices, k.leastStep()

	// Each core may be solving, and each device may have one proof, or one batch with another waiting. More buffers would only take memory.
	perDevice := 2*k.batchSize(provider.Processors()[0]) - 1
	k.wires = k.newBuffers(runtime.GOMAXPROCS(0)+perDevice*len(k.replicas), k.shape.Wires)
	for _, length := range k.shape.Committed {
		k.committed = append(k.committed, k.newBuffers(len(k.replicas), length))
	}
	return k, nil
}

func (k *Key[F, G1, G2]) loadReplicas(ctx context.Context, processors []ops.Processor) error {
	k.idle = make(chan *replica[F, G1, G2], len(processors))
	for _, processor := range processors {
		r, err := k.newReplica(processor)
		if err != nil {
			return err
		}
		k.replicas = append(k.replicas, r)
		k.idle <- r
	}
	var loads errgroup.Group
	for _, r := range k.replicas {
		loads.Go(func() error { return r.use(ctx, func(*device[F, G1, G2]) error { return nil }) })
	}
	return loads.Wait()
}

func (k *Key[F, G1, G2]) newReplica(on ops.Processor) (r *replica[F, G1, G2], err error) {
	// The CPU reads the key where it lies, and so has no memory to share.
	memory, needs := newDeviceMemory(func() (int, error) { return math.MaxInt, nil }), on.Needs(k.shape)
	if needs.Most > 0 {
		if memory, needs.Most = memoryOf(on), min(needs.Most, k.config.DeviceMemory); needs.Most < needs.Least {
			return nil, &Shortage{Needed: needs.Least, Available: needs.Most}
		}
	}
	due := proofsBeforeTables
	r = &replica[F, G1, G2]{evictable: newEvictable(memory, needs, func(ctx context.Context, bytes int) (loadedKey, error) {
		d, err := k.loadDevice(ctx, on, bytes)
		if err != nil {
			return nil, err
		}
		k.isShort.Store(!d.isResident())
		d.tables.due, due = due, proofsAfterEviction
		return d, nil
	})}
	r.host, err = ops.OpenField(on, k.source.Curve.Fr)
	return r, err
}

func (k *Key[F, G1, G2]) newBuffers(limit, length int) buffers[F] {
	return newBuffers(limit, &k.background, func() ([]F, error) {
		r := k.next()
		buffer, err := r.host.Field.NewUploadBuffer(length)
		return buffer, r.noteLoss(err)
	})
}

func (r *replica[F, G1, G2]) use(ctx context.Context, work func(*device[F, G1, G2]) error) error {
	return r.noteLoss(r.evictable.use(ctx, func(key loadedKey) error { return work(key.(*device[F, G1, G2])) }))
}

// useHeld is use for a replica from tryHold.
func (r *replica[F, G1, G2]) useHeld(work func(*device[F, G1, G2]) error) error {
	return r.noteLoss(work(r.get().(*device[F, G1, G2])))
}

// useVectors is use for work that writes the device's vectors.
func (r *replica[F, G1, G2]) useVectors(ctx context.Context, work func(*device[F, G1, G2]) error) error {
	r.vectors.Lock()
	defer r.vectors.Unlock()
	return r.use(ctx, work)
}

func (r *replica[F, G1, G2]) isCPU() bool { return r.needs.Most == 0 }

func (r *replica[F, G1, G2]) noteLoss(err error) error {
	if errors.Is(err, backend.ErrDeviceLost) {
		r.lost.Store(true)
	}
	return err
}

// isSkipped holds for a lost card, unless all are lost: then one must give the error.
func (k *Key[F, G1, G2]) isSkipped(r *replica[F, G1, G2]) bool {
	return r.lost.Load() && slices.ContainsFunc(k.replicas, func(other *replica[F, G1, G2]) bool { return !other.lost.Load() })
}

// takeIdle returns the replica that has been idle longest, or the first to become so. The caller sends it back to k.idle.
// It returns nil if needless is closed first.
func (k *Key[F, G1, G2]) takeIdle(ctx context.Context, needless <-chan struct{}) (*replica[F, G1, G2], error) {
	for {
		select {
		case r := <-k.idle:
			if !k.isSkipped(r) {
				return r, nil
			}
		case <-needless:
			return nil, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// tryHold takes an idle replica with its key and its vectors until letGo, or returns nil. One that a proof is
// waiting for is never idle. It loads no key, since keys that evict each other would then be loaded for every step.
func (k *Key[F, G1, G2]) tryHold() *replica[F, G1, G2] {
	select {
	case r := <-k.idle:
		if !r.lost.Load() && r.vectors.TryLock() {
			if r.tryAcquire() {
				return r
			}
			r.vectors.Unlock()
		}
		k.idle <- r
	default:
	}
	return nil
}

func (k *Key[F, G1, G2]) letGo(r *replica[F, G1, G2]) {
	r.release()
	r.vectors.Unlock()
	k.idle <- r
}

// next takes the replicas in turn, for work that may run beside a proof.
func (k *Key[F, G1, G2]) next() *replica[F, G1, G2] {
	for {
		if r := k.replicas[k.turn.Add(1)%uint32(len(k.replicas))]; !k.isSkipped(r) {
			return r
		}
	}
}

// Precompute builds the tables on every card now, and waits for them.
func (k *Key[F, G1, G2]) Precompute(ctx context.Context) error {
	return abandonable(ctx, &k.background, func() error {
		var all errgroup.Group
		for _, r := range k.replicas {
			if k.isSkipped(r) {
				continue
			}
			all.Go(func() error {
				var b *building
				if err := r.use(ctx, func(d *device[F, G1, G2]) error {
					b = d.tables.start()
					_, err := d.session.FreeMemory() // A lost card says so, even if its tables are built.
					return err
				}); err != nil {
					return err
				}
				if err := b.wait(ctx); err != nil {
					return err
				}
				return r.transformIfAsked(ctx)
			})
		}
		return all.Wait()
	})
}

// Memory returns the bytes that the key holds now on all its cards, and what it needs on one.
func (k *Key[F, G1, G2]) Memory() (held int, needs ops.Needs) {
	for _, r := range k.replicas {
		if key := r.get(); key != nil {
			held += key.Bytes()
		}
	}
	return held, k.config.Backend.(ops.Provider).Processors()[0].Needs(k.shape)
}

// Unload leaves the next proof to load the key again from the host.
func (k *Key[F, G1, G2]) Unload() (err error) {
	for _, r := range k.replicas {
		err = errors.Join(err, r.unload())
	}
	return err
}

// Close waits for the work in the background, and frees everything. No call may be under way.
func (k *Key[F, G1, G2]) Close() error {
	k.background.Wait()
	err := k.Unload()
	for _, r := range k.replicas {
		err = errors.Join(err, r.host.Close())
	}
	return err
}
