package prover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/groth16/provingkey"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/tenancy"
)

// fleet is a circuit and key on each of a back end's processors.
type fleet[F, G1, G2 comparable] struct {
	curve  *curve.Curve[F, G1, G2]
	config config
	key    *provingkey.Key[G1, G2]
	shape  provingkey.Shape
	// newMatrices serves a load after an eviction. Only streamed matrices stay on the host meanwhile.
	newMatrices func() (circuit.Matrices[F], error)

	members []*member[F, G1, G2]
	idle    chan *member[F, G1, G2] // Those on which no proof has its turn.
	rota    atomic.Uint32

	expected expectedSums[G1, G2]
}

type member[F, G1, G2 comparable] struct {
	*tenancy.Tenant[*device[F, G1, G2]]
	// host has the pinned buffers, which outlast an eviction.
	host *ops.FieldSession[F]
	lost atomic.Bool
	// isHost holds for the CPU, which reads the key where it lies.
	isHost bool
	// vectors is held by whoever writes the device's: a proof in its turn, or a check of the key.
	vectors sync.Mutex
	// refusals counts the circom proofs that were blamed on their witnesses since the last such check.
	refusals atomic.Uint32
}

// open loads the key everywhere. The fleet must be closed even if that fails.
func (f *fleet[F, G1, G2]) open(first circuit.Matrices[F]) error {
	provider, err := ops.ProviderOf(f.config.backend)
	if err != nil {
		return err
	}
	f.shape = provingkey.ShapeOf(f.curve.Info, f.key, first)
	f.idle = make(chan *member[F, G1, G2], len(provider.Processors()))
	for _, processor := range provider.Processors() {
		m, err := f.newMember(processor)
		if err != nil {
			return err
		}
		f.members = append(f.members, m)
		f.idle <- m
	}

	later := f.newMatrices
	f.newMatrices = func() (circuit.Matrices[F], error) { return first, nil }
	defer func() { f.newMatrices = later }()
	var loads errgroup.Group
	for _, m := range f.members {
		loads.Go(func() error { return m.Use(context.Background(), func(*device[F, G1, G2]) error { return nil }) })
	}
	return loads.Wait()
}

func (f *fleet[F, G1, G2]) newMember(on ops.Processor) (m *member[F, G1, G2], err error) {
	room, needs := on.DeviceMemory(), tenancy.Needs{Least: f.shape.LeastDeviceBytes(), Most: f.shape.DeviceBytes()}
	if room == nil {
		room = tenancy.NewRoom(func() (int, error) { return math.MaxInt / 2, nil })
	} else if needs.Most = min(needs.Most, f.config.deviceMemory); needs.Most < needs.Least {
		return nil, &MemoryError{Needed: needs.Least, Available: needs.Most}
	}
	m = &member[F, G1, G2]{isHost: on.DeviceMemory() == nil}
	due := proofsBeforeTables
	m.Tenant = tenancy.NewTenant(room, needs, func(ctx context.Context, bytes int) (*device[F, G1, G2], error) {
		d, err := f.load(ctx, on, bytes)
		if err == nil {
			d.tables.due, due = due, proofsAfterLosing
		}
		return d, err
	})
	m.host, err = ops.OpenField(on, f.curve.Fr)
	return m, err
}

func (f *fleet[F, G1, G2]) load(ctx context.Context, on ops.Processor, bytes int) (*device[F, G1, G2], error) {
	matrices, err := f.newMatrices()
	if err != nil {
		return nil, err
	}
	d := &device[F, G1, G2]{layout: f.shape.Within(bytes)}
	if d.session, err = ops.Open(on, f.curve); err != nil {
		return nil, err
	}
	d.tables.budget = func(held int) (int, error) {
		free, err := d.session.FreeMemory()
		free += held
		budget := min(f.config.tableMemory, free)
		if budget < 0 {
			budget = free / 2
		}
		return max(min(budget, f.config.deviceMemory-d.layout.Bytes)-held, 0), err
	}
	if err := d.load(ctx, f.curve.Fr, matrices, f.key); err != nil {
		if failure := d.Close(); failure != nil && !errors.Is(err, backend.ErrDeviceLost) {
			return nil, fmt.Errorf("%w, after: %v", failure, err) //nolint:errorlint // The first is no reason to try again.
		}
		return nil, err
	}
	return d, nil
}

func (m *member[F, G1, G2]) use(ctx context.Context, work func(*device[F, G1, G2]) error) error {
	return m.note(m.Use(ctx, work))
}

func (m *member[F, G1, G2]) note(err error) error {
	if errors.Is(err, backend.ErrDeviceLost) {
		m.lost.Store(true)
	}
	return err
}

// isShunned holds for a lost card, unless there is no other.
func (f *fleet[F, G1, G2]) isShunned(m *member[F, G1, G2]) bool {
	return m.lost.Load() && slices.ContainsFunc(f.members, func(other *member[F, G1, G2]) bool { return !other.lost.Load() })
}

// inTurn gives work the vectors of the device that has been idle longest, or of the first to be. It
// returns that device's member.
func (f *fleet[F, G1, G2]) inTurn(ctx context.Context, work func(*device[F, G1, G2]) error) (*member[F, G1, G2], error) {
	for {
		select {
		case m := <-f.idle:
			if !f.isShunned(m) {
				defer func() { f.idle <- m }()
				m.vectors.Lock()
				defer m.vectors.Unlock()
				return m, m.use(ctx, work)
			}
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// next is for work that needs no turn.
func (f *fleet[F, G1, G2]) next() *member[F, G1, G2] {
	for {
		if m := f.members[f.rota.Add(1)%uint32(len(f.members))]; !f.isShunned(m) {
			return m
		}
	}
}

func (f *fleet[F, G1, G2]) newUploadBuffer(n int) ([]F, error) {
	m := f.next()
	buffer, err := m.host.Field.NewUploadBuffer(n)
	return buffer, m.note(err)
}

func (f *fleet[F, G1, G2]) precompute(ctx context.Context) error {
	var all errgroup.Group
	for _, m := range f.members {
		if f.isShunned(m) {
			continue
		}
		all.Go(func() error {
			var b *building
			if err := m.use(ctx, func(d *device[F, G1, G2]) error { b = d.tables.start(); return nil }); err != nil {
				return err
			}
			return b.wait(ctx)
		})
	}
	return all.Wait()
}

// unload leaves the next proof to load the key again from the host.
func (f *fleet[F, G1, G2]) unload() (err error) {
	for _, m := range f.members {
		err = cmp.Or(err, m.Unload())
	}
	return err
}

func (f *fleet[F, G1, G2]) close() error {
	err := f.unload()
	for _, m := range f.members {
		err = cmp.Or(err, m.host.Close())
	}
	return err
}
