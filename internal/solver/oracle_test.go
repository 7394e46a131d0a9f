package solver

import (
	"math/big"
	"slices"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	gnarksolver "github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs/r1cs"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarktypes"
)

type element = fr.Element

// gadget is a circuit over secret inputs.
type gadget func(api frontend.API, in []frontend.Variable) error

type gadgetCircuit struct {
	In     []frontend.Variable
	define *gadget
}

func (c *gadgetCircuit) Define(api frontend.API) error { return (*c.define)(api, c.In) }

func (g gadget) compile(t *testing.T, inputs int) constraint.ConstraintSystem {
	return g.compileOn(t, fr.Modulus(), inputs)
}

func (g gadget) compileOn(t *testing.T, modulus *big.Int, inputs int, opts ...frontend.CompileOption) constraint.ConstraintSystem {
	t.Helper()
	blank := &gadgetCircuit{make([]frontend.Variable, inputs), &g}
	ccs, err := frontend.Compile(modulus, r1cs.NewBuilder, blank, append(opts, frontend.IgnoreUnconstrainedInputs())...)
	require.NoError(t, err)
	return ccs
}

func assign(t *testing.T, values ...frontend.Variable) witness.Witness {
	return assignOn(t, fr.Modulus(), values...)
}

func assignOn(t *testing.T, modulus *big.Int, values ...frontend.Variable) witness.Witness {
	t.Helper()
	w, err := frontend.NewWitness(&gadgetCircuit{In: values}, modulus)
	require.NoError(t, err)
	return w
}

func compiled(t *testing.T, ccs constraint.ConstraintSystem, config Config) *Solver[element] {
	return compiledOn[element](t, ccs, config)
}

func compiledOn[F comparable](t *testing.T, ccs constraint.ConstraintSystem, config Config) *Solver[F] {
	t.Helper()
	system, err := circuit.Open[F](ccs)
	require.NoError(t, err)
	s, err := New(system, config)
	require.NoError(t, err)
	return s
}

// digest stands for a commitment: it depends on every input and on their order.
func digest[F comparable](f *curve.Field[F], values []F) (sum F) {
	step := f.SetUint64(new(F), 0x9e3779b97f4a7c15)
	for i := range values {
		f.Add(&sum, f.Add(&sum, &sum, &values[i]), step)
		f.Mul(&sum, &sum, &sum)
	}
	return sum
}

// solve runs s to the end, checks included, with commitments and their masks made repeatable.
func solve[F comparable](t *testing.T, s *Solver[F], w witness.Witness, opts ...gnarksolver.Option) ([]F, error) {
	return solveWithTail(t, s, w, nil, opts...)
}

// solveWithTail leaves the circuit's tail to a function, unless that is nil.
func solveWithTail[F comparable](
	t *testing.T, s *Solver[F], w witness.Witness, solveTail func(*Tail[F], []F), opts ...gnarksolver.Option,
) ([]F, error) {
	wires := slices.Repeat([]F{*s.Field.SetUint64(new(F), 0xbad)}, s.Wires)
	commit := func(i int, hashed []F, committed func([]F)) (F, error) {
		values := make([]F, len(s.Commitments[i].PrivateCommitted))
		committed(values)
		return digest(s.Field, slices.Concat([]F{*s.Field.SetUint64(new(F), uint64(i))}, hashed, values)), nil
	}
	callbacks := Callbacks[F]{Commit: commit, TakeTail: func(*Tail[F]) bool { return solveTail != nil }}
	if err := s.Solve(t.Context(), wires, w, callbacks, append(fixedMask(s), opts...)...); err != nil {
		return nil, err
	}
	if solveTail != nil {
		solveTail(s.tail, wires)
	}
	return wires, s.Check(wires)
}

func fixedMask[F comparable](s *Solver[F]) []gnarksolver.Option {
	id, _ := s.HintID(MaskHint)
	return []gnarksolver.Option{gnarksolver.OverrideHint(id, func(_ *big.Int, _, outputs []*big.Int) error {
		outputs[0].SetInt64(77)
		return nil
	})}
}

// oracle is gnark's solver with nothing of ours around it. On one core its first failure is definite.
func oracle[F comparable](s *Solver[F], w witness.Witness, opts ...gnarksolver.Option) ([]F, error) {
	commit := gnarksolver.OverrideHint(circuit.CommitmentHint, func(_ *big.Int, inputs, outputs []*big.Int) error {
		values := make([]F, len(inputs))
		for i := range inputs {
			s.Field.SetBigInt(&values[i], inputs[i])
		}
		challenge := digest(s.Field, values)
		s.Field.BigInt(&challenge, outputs[0])
		return nil
	})
	solution, err := must(s.Original()).Solve(w, slices.Concat(fixedMask(s), opts, []gnarksolver.Option{commit, gnarksolver.WithNbTasks(1)})...)
	if err != nil {
		return nil, err
	}
	return gnarktypes.Wires[F](solution), nil
}

// agree requires gnark's wires or gnark's kind of failure, whoever solves the tail, and reports whether the witness was good.
func agree[F comparable](t *testing.T, s *Solver[F], w witness.Witness, opts ...gnarksolver.Option) bool {
	t.Helper()
	require.NoError(t, s.WhyGnark)
	want, wantErr := oracle(s, w, opts...)
	refutations := s.trust.refutations()
	got, err := solve(t, s, w, opts...)
	require.Equal(t, refutations, s.trust.refutations(), "a native hint differs from gnark's")
	if s.tail != nil {
		for _, solveTail := range []func(*Tail[F], []F){tailOnHost[F](t), tailOnBackEnd(t, s)} {
			again, errAgain := solveWithTail(t, s, w, solveTail, opts...)
			require.Equal(t, err, errAgain)
			require.True(t, slices.Equal(got, again), "the wires differ where the tail is solved apart")
		}
	}
	if wantErr == nil {
		require.NoError(t, err)
		for wire := range want {
			if want[wire] != got[wire] {
				require.Equal(t, s.Field.Marshal(&want[wire]), s.Field.Marshal(&got[wire]), "wire %d", wire)
			}
		}
		return true
	}
	require.Error(t, err, "gnark says: %v", wantErr)
	theirs, theirsIsRow := gnarktypes.AsUnsatisfied(s.Curve, wantErr)
	ours, oursIsRow := gnarktypes.AsUnsatisfied(s.Curve, err)
	require.Equal(t, theirsIsRow, oursIsRow, "gnark says %q, and we %q", wantErr, err)
	require.Equal(t, theirs.CID, ours.CID)
	return false
}
