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
	t.Helper()
	blank := &gadgetCircuit{make([]frontend.Variable, inputs), &g}
	ccs, err := frontend.Compile(fr.Modulus(), r1cs.NewBuilder, blank, frontend.IgnoreUnconstrainedInputs())
	require.NoError(t, err)
	return ccs
}

func assign(t *testing.T, values ...frontend.Variable) witness.Witness {
	t.Helper()
	w, err := frontend.NewWitness(&gadgetCircuit{In: values}, fr.Modulus())
	require.NoError(t, err)
	return w
}

func compiled(t *testing.T, ccs constraint.ConstraintSystem, config Config) *Solver[element] {
	t.Helper()
	system, err := circuit.Open[element](ccs)
	require.NoError(t, err)
	s, err := New(system, config)
	require.NoError(t, err)
	return s
}

// digest stands for a commitment: it depends on every input and on their order.
func digest(values []element) (sum element) {
	step := fr.NewElement(0x9e3779b97f4a7c15)
	for i := range values {
		sum.Add(&sum, &values[i]).Add(&sum, &step).Square(&sum)
	}
	return sum
}

// solve runs s to the end, checks included, with commitments and their masks made repeatable.
func solve(t *testing.T, s *Solver[element], w witness.Witness, opts ...gnarksolver.Option) ([]element, error) {
	wires := slices.Repeat([]element{fr.NewElement(0xbad)}, s.Wires)
	if err := s.Solve(t.Context(), wires, w, func(i int, hashed []element, committed func([]element)) (element, error) {
		values := make([]element, len(s.Commitments[i].PrivateCommitted))
		committed(values)
		return digest(slices.Concat([]element{fr.NewElement(uint64(i))}, hashed, values)), nil
	}, append(fixedMask(s), opts...)...); err != nil {
		return nil, err
	}
	return wires, s.Check(wires)
}

func fixedMask(s *Solver[element]) []gnarksolver.Option {
	id, _ := s.HintID(MaskHint)
	return []gnarksolver.Option{gnarksolver.OverrideHint(id, func(_ *big.Int, _, outputs []*big.Int) error {
		outputs[0].SetInt64(77)
		return nil
	})}
}

// oracle is gnark's solver with nothing of ours around it. On one core its first failure is definite.
func oracle(s *Solver[element], w witness.Witness, opts ...gnarksolver.Option) ([]element, error) {
	commit := gnarksolver.OverrideHint(commitmentHint, func(_ *big.Int, inputs, outputs []*big.Int) error {
		values := make([]element, len(inputs))
		for i := range inputs {
			values[i].SetBigInt(inputs[i])
		}
		challenge := digest(values)
		challenge.BigInt(outputs[0])
		return nil
	})
	solution, err := s.Gnark.Solve(w, slices.Concat(fixedMask(s), opts, []gnarksolver.Option{commit, gnarksolver.WithNbTasks(1)})...)
	if err != nil {
		return nil, err
	}
	return s.Types.Wires(solution), nil
}

// agree requires gnark's wires or gnark's kind of failure, and reports whether the witness was good.
func agree(t *testing.T, s *Solver[element], w witness.Witness, opts ...gnarksolver.Option) bool {
	t.Helper()
	require.NoError(t, s.WhyGnark)
	want, wantErr := oracle(s, w, opts...)
	got, err := solve(t, s, w, opts...)
	if wantErr == nil {
		require.NoError(t, err)
		for wire := range want {
			if want[wire] != got[wire] {
				require.Equal(t, want[wire].String(), got[wire].String(), "wire %d", wire)
			}
		}
		return true
	}
	require.Error(t, err, "gnark says: %v", wantErr)
	theirs, theirsIsRow := s.Types.Unsatisfied(wantErr)
	ours, oursIsRow := s.Types.Unsatisfied(err)
	require.Equal(t, theirsIsRow, oursIsRow, "gnark says %q, and we %q", wantErr, err)
	require.Equal(t, theirs.CID, ours.CID)
	return false
}
