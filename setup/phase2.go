package setup

import (
	"context"
	"errors"

	"github.com/consensys/gnark/backend/groth16"
	bls12377 "github.com/consensys/gnark/backend/groth16/bls12-377/mpcsetup"
	bls12381 "github.com/consensys/gnark/backend/groth16/bls12-381/mpcsetup"
	bn254 "github.com/consensys/gnark/backend/groth16/bn254/mpcsetup"
	bw6761 "github.com/consensys/gnark/backend/groth16/bw6-761/mpcsetup"
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/ceremony/mpc"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/support/arguments"
)

// Evaluations is the part of the keys that no contribution changes: gnark's mpcsetup.Phase2Evaluations, on any supported curve.
type Evaluations interface {
	bn254.Phase2Evaluations | bls12381.Phase2Evaluations | bls12377.Phase2Evaluations | bw6761.Phase2Evaluations
}

// Phase2 is a pointer to gnark's mpcsetup.Phase2, on any supported curve. Its method lets the compiler infer that
// curve's C and E, and refuse arguments of another.
type Phase2[C Commons, E Evaluations] interface {
	*bn254.Phase2 | *bls12381.Phase2 | *bls12377.Phase2 | *bw6761.Phase2
	Seal(*C, *E, []byte) (groth16.ProvingKey, groth16.VerifyingKey)
}

// WithEntropy has ContributePhase2 mix these bytes into the randomness from crypto/rand. They are not copied, and are
// the caller's to wipe. The other functions ignore it.
func WithEntropy(entropy []byte) Option { return func(c *config) { c.entropy = entropy } }

// InitializePhase2 replaces p.Initialize, with equal results. It checks commons first, and the back end's work afterwards.
func InitializePhase2[P Phase2[C, E], C Commons, E Evaluations](
	ctx context.Context, p P, ccs constraint.ConstraintSystem, commons *C, opts ...Option,
) (*E, error) {
	if err := checkPointer(p); err != nil {
		return nil, err
	}
	c, err := fromPhase1(ctx, commons, opts)
	if err != nil {
		return nil, err
	}
	if err := c.Initialize(ctx, ccs); err != nil {
		return nil, err
	}
	evaluations := new(E)
	c.StorePhase2(gnarktypes.Open(p))
	c.StoreEvaluations(gnarktypes.Open(evaluations))
	return evaluations, nil
}

// ContributePhase2 replaces p.Contribute. Its secrets come from crypto/rand and WithEntropy, and are wiped from the heap and
// the device before it returns. It changes p only once it has verified the contribution, and gives it new arrays, so
// a copy of the struct from before the call stays the previous contribution.
func ContributePhase2[P Phase2[C, E], C Commons, E Evaluations](ctx context.Context, p P, opts ...Option) error {
	c, err := fromPhase2(ctx, p, opts)
	if err != nil {
		return err
	}
	var given config
	arguments.Apply(&given, opts)
	if err := c.Contribute(ctx, given.entropy); err != nil {
		return err
	}
	c.StorePhase2(gnarktypes.Open(p))
	return nil
}

// VerifyContribution replaces previous.Verify(next). It says nothing of how previous came about. Unlike gnark's it also
// checks the points' subgroups, and refuses a contribution with no challenge or with 1 for a secret.
func VerifyContribution[P Phase2[C, E], C Commons, E Evaluations](ctx context.Context, previous, next P, opts ...Option) error {
	if err := checkPointer(next); err != nil {
		return err
	}
	c, err := fromPhase2(ctx, previous, opts)
	if err != nil {
		return within("the previous parameters", err)
	}
	return c.AppendObject(ctx, gnarktypes.Open(next))
}

// SealPhase2 replaces last.Seal, with equal keys, and changes none of its arguments. It is for whoever has made the
// evaluations and verified every contribution since. Anyone else calls VerifyPhase2.
//
// The beacon is a public random value that nobody could know before the last contribution.
func SealPhase2[P Phase2[C, E], C Commons, E Evaluations](
	ctx context.Context, last P, commons *C, evaluations *E, beacon []byte, opts ...Option,
) (groth16.ProvingKey, groth16.VerifyingKey, error) {
	if err := errors.Join(checkPointer(last), checkPointer(evaluations)); err != nil {
		return nil, nil, err
	}
	c, err := newCeremony(ctx, commons, opts)
	if err != nil {
		return nil, nil, err
	}
	if err := c.SetPhase1ForSeal(ctx, gnarktypes.Open(commons)); err != nil {
		return nil, nil, within("phase 1", err)
	}
	if err := c.SetPhase2(ctx, gnarktypes.Open(last)); err != nil {
		return nil, nil, within("the last contribution", err)
	}
	if err := c.SetEvaluations(ctx, gnarktypes.Open(evaluations)); err != nil {
		return nil, nil, within("the evaluations", err)
	}
	return seal(ctx, c, beacon)
}

// VerifyPhase2 replaces gnark's, with equal keys. It initialises phase 2, verifies the files of all contributions, in order
// and one at a time, and seals the last with the beacon. Unlike gnark's it refuses a ceremony with no contribution.
func VerifyPhase2[C Commons](
	ctx context.Context, ccs constraint.ConstraintSystem, commons *C, paths []string, beacon []byte, opts ...Option,
) (groth16.ProvingKey, groth16.VerifyingKey, error) {
	c, err := fromPhase1(ctx, commons, opts)
	if err != nil {
		return nil, nil, err
	}
	if err := c.Initialize(ctx, ccs); err != nil {
		return nil, nil, err
	}
	if err := appendAll(ctx, paths, c.Append); err != nil {
		return nil, nil, err
	}
	return seal(ctx, c, beacon)
}

// ReadPhase2 replaces p.ReadFrom. The back end decompresses the points, and checks their subgroups.
func ReadPhase2[P Phase2[C, E], C Commons, E Evaluations](ctx context.Context, p P, path string, opts ...Option) error {
	c, err := newCeremony(ctx, p, opts)
	if err != nil {
		return err
	}
	if err := withFile(path, "file of phase 2", func(f *format.File) error { return c.ReadPhase2(ctx, f) }); err != nil {
		return err
	}
	c.StorePhase2(gnarktypes.Open(p))
	return nil
}

// WritePhase2 checks p's points, and writes what its WriteTo would. The file appears atomically, and replaces any at path.
func WritePhase2[P Phase2[C, E], C Commons, E Evaluations](ctx context.Context, path string, p P, opts ...Option) error {
	c, err := fromPhase2(ctx, p, opts)
	if err != nil {
		return err
	}
	return write(ctx, path, c.Phase2File(ctx))
}

func fromPhase2[P comparable](ctx context.Context, p P, opts []Option) (mpc.Ceremony, error) {
	c, err := newCeremony(ctx, p, opts)
	if err != nil {
		return nil, err
	}
	return c, c.SetPhase2(ctx, gnarktypes.Open(p))
}

func seal(ctx context.Context, c mpc.Ceremony, beacon []byte) (groth16.ProvingKey, groth16.VerifyingKey, error) {
	keys, err := c.Seal(ctx, beacon)
	if err != nil {
		return nil, nil, err
	}
	return keys.Proving, keys.Verifying, nil
}
