// Package prover makes Groth16 proofs from gnark's circuits, keys and witnesses, or from circom's.
// gnark verifies them.
//
// Prove replaces groth16.Prove. New gives control over the back end and over when its memory is freed.
// Neither modifies its inputs, and the circuit and key must stay unchanged while they are in use.
package prover

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"

	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/engine"
	protocol "github.com/gnitro/gnitro/internal/groth16"
	"github.com/gnitro/gnitro/internal/groth16/provingkey"
	"github.com/gnitro/gnitro/internal/residency"
	"github.com/gnitro/gnitro/internal/support/arguments"
)

var (
	// ErrClosed is returned by a Prover that has been closed.
	ErrClosed = errors.New("the prover is closed")
	// ErrKeyMismatch is wrapped by the error for a proving key that cannot belong to the circuit.
	ErrKeyMismatch = provingkey.ErrMismatch
	// ErrInvalidProof is wrapped by the error for a proof that failed the prover's own checks, and was
	// thrown away.
	ErrInvalidProof = protocol.ErrInvalidProof
)

// MemoryError is the error for a key that does not fit a card even when it is streamed. A pointer to it
// wraps backend.ErrNoMemory. It has two fields:
//
//	Needed    int // The fewest bytes of device memory with which a proof can be made.
//	Available int // The bytes that the card, its limit and the prover's budget allow.
type MemoryError = residency.Shortage

// Prover keeps a circuit and its key loaded on a back end. It is safe for concurrent use: witnesses
// are solved side by side, and take turns on the device. Where other keys need the card's memory,
// it is unloaded until its next proof.
type Prover struct {
	backend  backend.Backend
	whyGnark error
	vk       groth16.VerifyingKey
	info     Info
	state    *state
}

// state is apart from its Prover so that it can be closed once that is unreachable.
type state struct {
	mutex   sync.Mutex
	engine  engine.Engine // Nil once closed.
	running sync.WaitGroup
	close   func() error
}

// New checks that pk fits ccs and loads both. Sizes and infinity masks catch most foreign keys, but
// only WithVerifyingKey can expose the key of another circuit of the same shape.
func New(ccs constraint.ConstraintSystem, pk groth16.ProvingKey, opts ...Option) (*Prover, error) {
	return NewContext(context.Background(), ccs, pk, opts...)
}

// NewContext is New, and stops at the end of a step once ctx is cancelled. The prover outlives ctx.
func NewContext(ctx context.Context, ccs constraint.ConstraintSystem, pk groth16.ProvingKey, opts ...Option) (*Prover, error) {
	if err := arguments.CheckContext(ctx); err != nil {
		return nil, err
	}
	objects, err := engine.View(ccs, pk)
	if err != nil {
		return nil, err
	}
	return load(ctx, objects, opts)
}

func load(ctx context.Context, objects engine.Objects, opts []Option) (*Prover, error) {
	c := newConfig(opts)
	if c.r1cs != nil {
		return nil, engine.ErrNoCircomKey
	}
	e, err := objects.Load(ctx, c.Config)
	if err != nil {
		return nil, err
	}
	return newProver(e, c, func() error { return nil }), nil
}

// newProver calls release after closing the engine.
func newProver(e engine.Engine, c config, release func() error) *Prover {
	s := &state{engine: e}
	s.close = sync.OnceValue(func() error {
		s.mutex.Lock()
		loaded := s.engine
		s.engine = nil
		s.mutex.Unlock()
		s.running.Wait()
		return errors.Join(loaded.Close(), release())
	})
	p := &Prover{backend: c.Residency.Backend, whyGnark: e.WhyGnarkSolver(), vk: c.VerifyingKey, info: newInfo(e), state: s}
	runtime.AddCleanup(p, func(s *state) { go func() { _ = s.close() }() }, s)
	return p
}

// Backend returns the back end that the prover runs on.
func (p *Prover) Backend() backend.Backend { return p.orZero().backend }

// VerifyingKey returns the key that proofs are checked against, or nil.
func (p *Prover) VerifyingKey() groth16.VerifyingKey { return p.orZero().vk }

// WhyGnarkSolver says why gnark's solver is used, and is nil where the circuit was compiled.
func (p *Prover) WhyGnarkSolver() error { return p.orZero().whyGnark }

// Prove returns a proof of gnark's concrete type for the curve. It honours gnark's solver options
// and hash to field. Once ctx is cancelled it returns promptly, unless a hint is still running.
func (p *Prover) Prove(ctx context.Context, w witness.Witness, opts ...gnarkbackend.ProverOption) (groth16.Proof, error) {
	e, err := p.enter(ctx)
	if err != nil {
		return nil, err
	}
	defer p.leave()
	return e.Prove(ctx, w, opts, nil)
}

// ParseWitness is r1cs.ParseWitness for the prover's circuit. For a circom key it takes a .wtns file,
// or a JSON array of all wires. With a generator it also takes an input.json, whose calculation only
// ProveBytes can cancel.
func (p *Prover) ParseWitness(data []byte) (witness.Witness, error) {
	e, err := p.enter(context.Background())
	if err != nil {
		return nil, err
	}
	defer p.leave()
	return e.ParseWitness(data)
}

// ProveBytes is ParseWitness and Prove in one, for witnesses from others. It also returns the public
// witness. It is faster on a .wtns file or an input.json, whose wires go straight into the upload buffer.
//
// Every error that data is to blame for wraps witness.ErrInvalidWitness, and is safe to show: a hint's
// own message, which may quote its inputs, is kept only with WithValuesInErrors.
func (p *Prover) ProveBytes(
	ctx context.Context, data []byte, opts ...gnarkbackend.ProverOption,
) (proof groth16.Proof, public witness.Witness, err error) {
	e, err := p.enter(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer p.leave()
	return e.ProveBytes(ctx, data, opts)
}

// Precompute builds the tables now, and waits for them. Otherwise they are built in the background
// after the second proof. Proofs never wait for tables, and are right without them, so an error here
// leaves the prover usable.
func (p *Prover) Precompute(ctx context.Context) error {
	e, err := p.enter(ctx)
	if err != nil {
		return err
	}
	defer p.leave()
	return e.Precompute(ctx)
}

// orZero lets a nil Prover act as a zero one, whose methods fail with an error.
func (p *Prover) orZero() *Prover { return cmp.Or(p, &Prover{}) }

// enter returns an engine that stays open until leave.
func (p *Prover) enter(ctx context.Context) (engine.Engine, error) {
	if p.orZero().state == nil {
		return nil, errors.New("expected a Prover from New or Open")
	}
	p.state.mutex.Lock()
	defer p.state.mutex.Unlock()
	if p.state.engine == nil {
		return nil, ErrClosed
	}
	if err := arguments.CheckContext(ctx); err != nil {
		return nil, err
	}
	p.state.running.Add(1)
	return p.state.engine, nil
}

func (p *Prover) leave() { p.state.running.Done() }

// Close waits for the proofs under way, then wipes and frees the back end's memory. It may be
// called again. A Prover that becomes unreachable is closed too, but only after a garbage collection.
func (p *Prover) Close() error {
	if p.orZero().state == nil {
		return nil
	}
	return p.state.close()
}
