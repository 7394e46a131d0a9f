// Package mpc runs the ceremony of gnark's mpcsetup on a back end. The protocol is that of Bowe, Gabizon and
// Miers (eprint 2017/1050). Phase 1 makes powers of τ for any circuit, and phase 2 a δ, and a σ for each
// commitment, for one circuit. A contribution multiplies those by secrets, and proves that it knows them.
package mpc

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/ceremony/vectors"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/gnarktypes"
)

//go:generate go run ../../curve/generate

// Ceremony is the state of one, on the host. It holds the result of phase 1, a circuit's evaluations and the
// latest parameters of phase 2, as far as its steps have made them. Every point in it has been checked.
// A step needs what the steps above it make, reports its progress, and changes no array that it was given.
type Ceremony interface {
	// AppendPhase1 verifies the next contribution to phase 1.
	AppendPhase1(context.Context, *format.File) error
	// SealPhase1 applies a beacon to the last of them, which gives the result of phase 1.
	SealPhase1(ctx context.Context, beacon []byte, size Size) error
	// ReadPhase1 takes that result from gnark's SrsCommons or a .ptau, and checks that it is powers of one τ.
	ReadPhase1(context.Context, *format.File, Size) error

	// Initialize computes a circuit's evaluations, and from those the initial parameters of phase 2.
	Initialize(context.Context, constraint.ConstraintSystem) error
	// ReadEvaluations is Initialize with the evaluations from a file, which it checks against the circuit.
	ReadEvaluations(context.Context, constraint.ConstraintSystem, *format.File) error
	// ReadInitial checks a file of initial parameters against the circuit. Unless Seal is to follow, it can
	// take the place of those two steps.
	ReadInitial(context.Context, constraint.ConstraintSystem, *format.File) error
	// ReadPhase2 takes a file as the latest parameters, without asking what they follow.
	ReadPhase2(context.Context, *format.File) error

	// Append verifies that a file is a contribution to the latest parameters, and takes it as the latest.
	Append(context.Context, *format.File) error
	// Contribute appends a contribution whose secrets come from crypto/rand and the entropy.
	Contribute(ctx context.Context, entropy []byte) error
	// Seal applies a beacon to the latest contribution, which gives the keys.
	Seal(ctx context.Context, beacon []byte) (Keys, error)

	// Domain is the size of the domain that was kept of phase 1.
	Domain() int
	// Hash is the SHA-256 of the latest parameters' file, and so the next contribution's challenge.
	Hash() []byte

	// Writing one of these files fails once its context is cancelled.
	Phase1File(context.Context) io.WriterTo
	EvaluationsFile(context.Context) io.WriterTo
	Phase2File(context.Context) io.WriterTo

	objects
}

// Size says how much of phase 1 to keep.
type Size struct {
	// Least is the number of constraints that it must suffice for.
	Least int
	// Cut keeps only the smallest domain that does.
	Cut bool
}

// Keys are the result of a ceremony.
type Keys struct {
	Proving   groth16.ProvingKey
	Verifying groth16.VerifyingKey
	// File returns the proving key in one of gnarkfile.KeyFormats, whose points it encodes on all cores.
	File func(format string) io.WriterTo
}

// New returns a ceremony that holds nothing yet.
func New(b backend.Backend, on curve.Info) Ceremony { return specialise(on.Scalar)(b) }

type perCurve func(backend.Backend) Ceremony

func forCurve[F, G1, G2 comparable](on *curve.Curve[F, G1, G2]) perCurve {
	return func(b backend.Backend) Ceremony { return &ceremony[F, G1, G2]{backend: b, curve: on} }
}

type ceremony[F, G1, G2 comparable] struct {
	backend backend.Backend
	curve   *curve.Curve[F, G1, G2]

	// phase1 is the last contribution to it, until that is sealed.
	phase1  *gnarktypes.Phase1[G1, G2]
	commons *gnarktypes.Commons[G1, G2]
	// columns are the evaluations by wire, as their file has them.
	columns     *gnarkfile.Columns[G1, G2]
	evaluations *gnarktypes.Evaluations[G1, G2]
	latest      *gnarktypes.Phase2[G1, G2]
	// hash returns the SHA-256 of latest's file.
	hash func() []byte
}

// session has the steps' arithmetic.
type session[F, G1, G2 comparable] struct{ *vectors.Session[F, G1, G2] }

// with runs work on the back end, and then wipes the memory that it used there.
func (c *ceremony[F, G1, G2]) with(work func(session[F, G1, G2]) error) error {
	return vectors.With(c.backend, c.curve, func(s *vectors.Session[F, G1, G2]) error { return work(session[F, G1, G2]{s}) })
}

// together runs independent work side by side. Of several failures it returns the first in the order given, so
// that a file always gets the same message.
func together(work ...func() error) error {
	var group sync.WaitGroup
	failures := make([]error, len(work))
	for i, one := range work {
		group.Go(func() { failures[i] = one() })
	}
	group.Wait()
	return cmp.Or(failures...)
}

// miscalculated blames the back end for a failed check of its own results.
func miscalculated(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	return fmt.Errorf("the result failed its check, so the hardware may be faulty: %w", err)
}
