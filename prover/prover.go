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
	"github.com/gnitro/gnitro/internal/groth16/provingkey"
	"github.com/gnitro/gnitro/internal/support/arguments"
	"github.com/gnitro/gnitro/internal/tenancy"
)

// ErrClosed is returned by a Prover that has been closed.
var ErrClosed = errors.New("the prover is closed")

// ErrKeyMismatch is wrapped by the error for a proving key that cannot belong to the circuit.
var ErrKeyMismatch = provingkey.ErrMismatch

// MemoryError says how many bytes of device memory a proof needs at least, and how many are
// available. It wraps backend.ErrNoMemory.
type MemoryError = tenancy.Shortage

// Prover keeps a circuit and its key loaded on a back end. It is safe for concurrent use: witnesses
// are solved side by side, and take turns on the device. Where other keys need the card's memory,
// it is unloaded until its next proof.
type Prover struct {
	backend  backend.Backend
	whyGnark error
	vk       groth16.VerifyingKey
	state    *state
}

// state is apart from its Prover so that it can be closed once that is unreachable.
type state struct {
	mutex   sync.Mutex
	engine  engine // Nil once closed.
	running sync.WaitGroup
	close   func() error
}

// New checks that pk fits ccs and loads both. Sizes and infinity masks catch most foreign keys, but
// only WithVerifyingKey can expose the key of another circuit of the same shape.
func New(ccs constraint.ConstraintSystem, pk groth16.ProvingKey, opts ...Option) (*Prover, error) {
	in, err := newInputs(ccs, pk)
	if err != nil {
		return nil, err
	}
	return newProver(newConfig(opts), in.load, nil)
}

// newProver calls release, unless it is nil, after closing the engine.
func newProver(c config, load func(config) (engine, error), release func() error) (*Prover, error) {
	e, err := load(c)
	if err != nil {
		return nil, err
	}
	s := &state{engine: e}
	s.close = sync.OnceValue(func() error {
		s.mutex.Lock()
		loaded := s.engine
		s.engine = nil
		s.mutex.Unlock()
		s.running.Wait()
		err := loaded.close()
		if release != nil {
			err = errors.Join(err, release())
		}
		return err
	})
	p := &Prover{backend: c.backend, whyGnark: e.whyGnarkSolver(), vk: c.vk, state: s}
	runtime.AddCleanup(p, func(s *state) { go func() { _ = s.close() }() }, s)
	return p, nil
}

// Backend returns the back end that the prover runs on.
func (p *Prover) Backend() backend.Backend { return p.orZero().backend }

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
	return e.prove(ctx, w, opts, nil)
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
	return e.precompute(ctx)
}

// orZero lets a nil Prover act as a zero one, whose methods fail with an error.
func (p *Prover) orZero() *Prover { return cmp.Or(p, &Prover{}) }

// enter returns an engine that stays open until leave.
func (p *Prover) enter(ctx context.Context) (engine, error) {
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
