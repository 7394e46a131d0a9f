package circuit

import (
	"errors"
	"fmt"
	"slices"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/constraint/solver"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/support/arguments"
)

// Summary is what is known of a constraint system without its instructions.
type Summary struct {
	Curve curve.Info
	// Gnark is the version that compiled it, as that version names itself.
	Gnark string
	// Wire 0 is the constant 1, and counts as public. The public and secret inputs follow it.
	Rows, Wires, Public, Secret int
	Commitments                 constraint.Groth16Commitments
	Hints                       map[solver.HintID]string
	HasLogs                     bool
	// Names returns those of the inputs, public ones first.
	Names func() ([]string, error)
}

// CurveOf returns the curve that a system was compiled for, if it is supported.
func CurveOf(ccs constraint.ConstraintSystem) (curve.Info, error) {
	if arguments.IsNil(ccs) {
		return curve.Info{}, errors.New("the constraint system is nil")
	}
	typed, ok := ccs.(interface{ CurveID() ecc.ID })
	if !ok {
		return curve.Info{}, fmt.Errorf("a %T is not one of gnark's constraint systems", ccs)
	}
	return curve.ByID(typed.CurveID())
}

// ErrPLONK is the error for a system that is not an R1CS.
var ErrPLONK = errors.New("the circuit was compiled for PLONK: Groth16 needs r1cs.NewBuilder")

// Summarize checks the counts of a system, and leaves its instructions to Validate. With ErrPLONK, the
// summary has all but the commitments.
func Summarize(ccs constraint.ConstraintSystem) (s Summary, err error) {
	on, err := CurveOf(ccs)
	if err != nil {
		return s, err
	}
	core := gnarktypes.Core(on, ccs)
	if core == nil {
		return s, fmt.Errorf("a %T is not one of gnark's constraint systems on %s", ccs, on.ID)
	}
	public, secret := core.Public, core.Secret
	s = Summary{
		Curve: on, Gnark: core.GnarkVersion, Rows: core.NbConstraints, Public: len(public), Secret: len(secret),
		Wires: len(public) + len(secret) + core.NbInternalVariables,
		Hints: core.MHintsDependencies, HasLogs: len(core.Logs) > 0,
		Names: func() ([]string, error) { return slices.Concat(public[1:], secret), nil },
	}
	if core.Type == constraint.SystemSparseR1CS {
		return s, ErrPLONK
	}
	var ok bool
	if s.Commitments, ok = core.CommitmentInfo.(constraint.Groth16Commitments); !ok || core.Type != constraint.SystemR1CS || s.Public == 0 {
		return s, errors.New("the constraint system is empty: compile or read it first")
	}
	if s.Rows > len(core.Instructions) {
		return s, malformed(fmt.Errorf("it claims %d constraints, and has %d instructions", s.Rows, len(core.Instructions)))
	}
	return s, s.CheckDamage()
}

// maxCount bounds rows and wires, since the compiled solver has 30 bits for an index.
const maxCount = 1 << 30

// CheckDamage checks the counts and the commitments, which later steps index and allocate by.
func (s *Summary) CheckDamage() error {
	if min(s.Rows, s.Public-1, s.Secret) < 0 || max(s.Rows, s.Wires, s.Public, s.Secret) >= maxCount || s.Wires < s.Public+s.Secret {
		return malformed(fmt.Errorf("it claims %d constraints and %d wires", s.Rows, s.Wires))
	}
	return malformed(s.checkCommitments())
}
