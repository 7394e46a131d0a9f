package prover

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/support/guard"
)

// foldTag separates the challenge that folds the proofs of knowledge, as in gnark's verifier.
const foldTag = "G16-BSB22"

// hashing guards callers' hashers: an option that is reused, even by two provers, shares one.
var hashing sync.Mutex

// commitments are those of one proof.
type commitments[F, G1, G2 comparable] struct {
	*protocol[F, G1, G2]
	ctx    context.Context
	config gnarkbackend.ProverConfig
	points []G1
	// failure is kept since the solver may put a constraint's error in its place.
	failure atomic.Pointer[commitError]
}

// commitError is the failure of a back end or of the hash to field in the middle of solving.
type commitError struct{ error }

func (e commitError) Unwrap() error { return e.error }

// newGnarkConfig applies the caller's options, and ignores those that are nil.
func newGnarkConfig(opts []gnarkbackend.ProverOption) (config gnarkbackend.ProverConfig, err error) {
	opts = slices.DeleteFunc(slices.Clone(opts), func(option gnarkbackend.ProverOption) bool { return option == nil })
	if err := guard.Isolate(func() (err error) {
		config, err = gnarkbackend.NewProverConfig(opts...)
		return err
	}); err != nil {
		return config, fmt.Errorf("prover options: %w", err)
	}
	return config, nil
}

func (p *protocol[F, G1, G2]) newCommitments(ctx context.Context, opts []gnarkbackend.ProverOption) (*commitments[F, G1, G2], error) {
	config, err := newGnarkConfig(opts)
	if err != nil {
		return nil, err
	}
	if config.HashToFieldFn == nil {
		config.HashToFieldFn = p.NewHashToField([]byte(constraint.CommitmentDst))
	}
	return &commitments[F, G1, G2]{protocol: p, ctx: ctx, config: config, points: make([]G1, len(p.solver.Commitments))}, nil
}

// commit is the solver's Commit: it makes a commitment, and hashes it to its challenge.
func (c *commitments[F, G1, G2]) commit(i int, hashed []F, committed func([]F)) (challenge F, err error) {
	if c.points[i], err = c.commitOnDevice(i, committed); err == nil {
		challenge, err = c.hash(c.points[i], hashed)
	}
	if err != nil {
		failure := commitError{fmt.Errorf("commitment %d: %w", i, err)}
		c.failure.CompareAndSwap(nil, &failure)
		return challenge, failure
	}
	return challenge, nil
}

func (c *commitments[F, G1, G2]) hash(commitment G1, hashed []F) (challenge F, err error) {
	message := c.G1.Marshal(commitment)
	for j := range hashed {
		message = append(message, c.Fr.Marshal(&hashed[j])...)
	}
	hasher := c.config.HashToFieldFn
	hashing.Lock()
	defer hashing.Unlock()
	if err := guard.Isolate(func() error {
		defer hasher.Reset()
		hasher.Write(message)
		c.Fr.SetBytes(&challenge, hasher.Sum(nil)[:min(hasher.Size(), c.Fr.Bytes())])
		return nil
	}); err != nil {
		return challenge, fmt.Errorf("the hash to field: %w", err)
	}
	return challenge, nil
}

func (c *commitments[F, G1, G2]) commitOnDevice(i int, committed func([]F)) (none G1, err error) {
	values, err := c.committed[i].borrow(c.ctx)
	if err != nil {
		return none, err
	}
	committed(values)
	return abandonable(c.ctx, &c.background, func() (commitment G1, err error) {
		defer c.background.Go(func() { c.committed[i].giveBack(values) }) // The solver need not wait for the wiping.
		err = c.fleet.next().use(c.ctx, func(d *device[F, G1, G2]) (err error) {
			commitment, err = d.committers[i].commit(c.ctx, values)
			return err
		})
		return commitment, err
	})
}

// foldChallenge hashes the commitments' challenges. Its powers combine their proofs of knowledge.
func (p *protocol[F, G1, G2]) foldChallenge(challenges []F) (fold F, err error) {
	var message []byte
	for i := range challenges {
		message = append(message, p.Fr.Marshal(&challenges[i])...)
	}
	x, err := p.Fr.Hash(message, []byte(foldTag), 1)
	if err != nil {
		return fold, err
	}
	return x[0], nil
}
