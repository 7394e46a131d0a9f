package setup

import (
	"context"
	"fmt"

	bls12377 "github.com/consensys/gnark/backend/groth16/bls12-377/mpcsetup"
	bls12381 "github.com/consensys/gnark/backend/groth16/bls12-381/mpcsetup"
	bn254 "github.com/consensys/gnark/backend/groth16/bn254/mpcsetup"
	bw6761 "github.com/consensys/gnark/backend/groth16/bw6-761/mpcsetup"

	"github.com/gnitro/gnitro/internal/ceremony/mpc"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/support/arguments"
)

// Commons is the result of a ceremony's phase 1: gnark's mpcsetup.SrsCommons, on any supported curve.
type Commons interface {
	bn254.SrsCommons | bls12381.SrsCommons | bls12377.SrsCommons | bw6761.SrsCommons
}

// ReadPhase1 fills commons from a .ptau file, prepared or not, or from a file that SrsCommons.WriteTo wrote. It checks
// the points, and that they are powers of one τ. It does not verify a .ptau file's contributions.
//
// With constraints above 0 it reads only the smallest domain that has room for so many, and with 0 the whole file.
// As in gnark, the keys get the domain of commons, so one that is larger than needed slows down every proof.
func ReadPhase1[C Commons](ctx context.Context, commons *C, path string, constraints int, opts ...Option) error {
	c, err := newCeremony(ctx, commons, opts)
	if err != nil {
		return err
	}
	if err := withFile(path, "phase 1", func(f *format.File) error { return c.ReadPhase1(ctx, f, sizeFor(constraints)) }); err != nil {
		return err
	}
	c.StorePhase1(gnarktypes.Open(commons))
	return nil
}

// VerifyPhase1 replaces gnark's. It verifies the files of all contributions to phase 1, in order and one at a time,
// and fills commons with what the beacon makes of the last. constraints is as for ReadPhase1.
func VerifyPhase1[C Commons](ctx context.Context, commons *C, paths []string, beacon []byte, constraints int, opts ...Option) error {
	c, err := newCeremony(ctx, commons, opts)
	if err != nil {
		return err
	}
	if err := appendAll(ctx, paths, c.AppendPhase1); err != nil {
		return err
	}
	if err := c.SealPhase1(ctx, beacon, sizeFor(constraints)); err != nil {
		return err
	}
	c.StorePhase1(gnarktypes.Open(commons))
	return nil
}

// WritePhase1 checks commons, and writes what its WriteTo would. The file appears atomically, and replaces any at path.
func WritePhase1[C Commons](ctx context.Context, path string, commons *C, opts ...Option) error {
	c, err := fromPhase1(ctx, commons, opts)
	if err != nil {
		return err
	}
	return write(ctx, path, c.Phase1File(ctx))
}

func sizeFor(constraints int) mpc.Size { return mpc.Size{Least: constraints, Cut: constraints > 0} }

// newCeremony takes its curve from a pointer to an SrsCommons or a Phase2.
func newCeremony[P comparable](ctx context.Context, pointer P, opts []Option) (mpc.Ceremony, error) {
	if err := arguments.CheckContext(ctx); err != nil {
		return nil, err
	}
	if err := checkPointer(pointer); err != nil {
		return nil, err
	}
	on, err := gnarktypes.Open(pointer).Curve()
	if err != nil {
		return nil, err
	}
	return mpc.New(newConfig(opts).Backend, on), nil
}

func checkPointer[P comparable](pointer P) error {
	if arguments.IsNil(pointer) {
		return fmt.Errorf("the %T is nil", pointer)
	}
	return nil
}

func fromPhase1[C Commons](ctx context.Context, commons *C, opts []Option) (mpc.Ceremony, error) {
	c, err := newCeremony(ctx, commons, opts)
	if err != nil {
		return nil, err
	}
	return c, within("phase 1", c.SetPhase1(ctx, gnarktypes.Open(commons)))
}

// within says which argument an error is about.
func within(argument string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", argument, err)
	}
	return nil
}

func withFile(path, noun string, work func(*format.File) error) error {
	_, err := format.Read(format.Path(path), noun, func(f *format.File) (struct{}, error) { return struct{}{}, work(f) })
	return err
}

func appendAll(ctx context.Context, paths []string, verify func(context.Context, *format.File) error) error {
	for i, path := range paths {
		if err := withFile(path, "file", func(f *format.File) error { return verify(ctx, f) }); err != nil {
			return fmt.Errorf("contribution %d: %w", i+1, err)
		}
	}
	return nil
}
