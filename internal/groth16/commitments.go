package groth16

import (
	"context"
	"fmt"
	"hash"
	"slices"
	"sync"
	"sync/atomic"

	gnarkbackend "github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/support/guard"
)

// foldTag separates the challenge that folds the proofs of knowledge, as in gnark's verifier.
const foldTag = "G16-BSB22"

// commitments are those of one proof.
type commitments[F, G1, G2 comparable] struct {
	*Protocol[F, G1, G2]
	ctx    context.Context
	on     Committer[F, G1]
	config gnarkbackend.ProverConfig
	points []G1
	// failure is the first commitment's that failed, since the solver may return another error in its place.
	failure atomic.Pointer[error]
}

// NewConfig applies the caller's options, and ignores those that are nil.
func NewConfig(opts []gnarkbackend.ProverOption) (config gnarkbackend.ProverConfig, err error) {
	opts = slices.DeleteFunc(slices.Clone(opts), func(option gnarkbackend.ProverOption) bool { return option == nil })
	if len(opts) == 0 {
		return gnarkbackend.NewProverConfig()
	}
	if err := guard.Isolate(func() (err error) {
		config, err = gnarkbackend.NewProverConfig(opts...)
		return err
	}); err != nil {
		return config, fmt.Errorf("prover options: %w", err)
	}
	return config, nil
}

func (p *Protocol[F, G1, G2]) newCommitments(
	ctx context.Context, on Committer[F, G1], opts []gnarkbackend.ProverOption,
) (*commitments[F, G1, G2], error) {
	config, err := NewConfig(opts)
	if err != nil {
		return nil, err
	}
	if config.HashToFieldFn == nil && len(p.Circuit.Commitments) > 0 {
		config.HashToFieldFn = p.NewHashToField([]byte(constraint.CommitmentDst))
	}
	return &commitments[F, G1, G2]{Protocol: p, ctx: ctx, on: on, config: config, points: make([]G1, len(p.Circuit.Commitments))}, nil
}

// commit is the solver's Commit: it makes a commitment, and hashes it to its challenge.
func (c *commitments[F, G1, G2]) commit(i int, hashed []F, committed func([]F)) (challenge F, err error) {
	if c.points[i], err = c.on.Commit(c.ctx, i, committed); err == nil {
		challenge, err = c.challenge(c.config.HashToFieldFn, c.points[i], hashed)
	}
	if err != nil {
		failure := fmt.Errorf("commitment %d: %w", i, err)
		c.failure.CompareAndSwap(nil, &failure)
		return challenge, failure
	}
	return challenge, nil
}

func (p *Protocol[F, G1, G2]) challenge(hasher hash.Hash, commitment G1, hashed []F) (challenge F, err error) {
	message := p.appendScalars(p.G1.Marshal(commitment), hashed)
	if err := UseHasher(func() error {
		defer hasher.Reset()
		hasher.Write(message)
		p.Fr.SetBytes(&challenge, hasher.Sum(nil)[:min(hasher.Size(), p.Fr.Bytes())])
		return nil
	}); err != nil {
		return challenge, fmt.Errorf("the hash to field: %w", err)
	}
	return challenge, nil
}

var hashing sync.Mutex

// UseHasher runs work that uses a caller's hash to field. An option that is reused, even by two provers,
// shares one hasher, so only one such work runs at a time.
func UseHasher(work func() error) error {
	hashing.Lock()
	defer hashing.Unlock()
	return guard.Isolate(work)
}

func (p *Protocol[F, G1, G2]) foldChallenge(challenges []F) (fold F, err error) {
	x, err := p.Fr.Hash(p.appendScalars(nil, challenges), []byte(foldTag), 1)
	if err != nil {
		return fold, err
	}
	return x[0], nil
}

// fold returns the sum of xⁱ times point i.
func (p *Protocol[F, G1, G2]) fold(points []G1, x F) (sum G1) {
	for i, point := range slices.Backward(points) {
		if i < len(points)-1 {
			point = p.G1.Add(p.G1.Mul(sum, x), point)
		}
		sum = point
	}
	return sum
}

func (p *Protocol[F, G1, G2]) appendScalars(message []byte, scalars []F) []byte {
	for i := range scalars {
		message = append(message, p.Fr.Marshal(&scalars[i])...)
	}
	return message
}
