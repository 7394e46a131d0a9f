// Package testcircuits holds small circuits for tests, one for each feature that a prover must handle.
package testcircuits

import (
	"math/big"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs/r1cs"
	_ "github.com/consensys/gnark/std/hash/all" // GKR looks its hash up by name.
	"github.com/consensys/gnark/std/lookup/logderivlookup"
	"github.com/consensys/gnark/std/rangecheck"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/curve"
)

// Statement constrains a secret x and a public y. Those of All hold where y = x³ + x + 5, x < 200.
type Statement func(api frontend.API, x, y frontend.Variable) error

// All names the statements that need no option to prove.
var All = map[string]Statement{
	"cubic":            Cubic,
	"one commitment":   OneCommitment,
	"many commitments": manyCommitments,
	"lookups":          Lookups,
	"long rows":        longRows,
	"gkr":              GKR,
}

// Circuit is a statement in the form that gnark compiles.
type Circuit struct {
	X frontend.Variable
	Y frontend.Variable `gnark:",public"`

	statement *Statement // gnark copies and compares circuits, which a function would not survive.
}

// Define implements frontend.Circuit.
func (c *Circuit) Define(api frontend.API) error { return (*c.statement)(api, c.X, c.Y) }

// Circuit returns the blank circuit.
func (s Statement) Circuit() *Circuit { return &Circuit{statement: &s} }

// Compile compiles on BN254.
func (s Statement) Compile(t testing.TB) constraint.ConstraintSystem {
	return s.CompileOn(t, ecc.BN254)
}

// CompileOn compiles on any curve.
func (s Statement) CompileOn(t testing.TB, id ecc.ID) constraint.ConstraintSystem {
	t.Helper()
	ccs, err := frontend.Compile(id.ScalarField(), r1cs.NewBuilder, s.Circuit(), frontend.IgnoreUnconstrainedInputs())
	require.NoError(t, err)
	return ccs
}

// Assign returns the full and the public witness of any x and y, on BN254.
func Assign(t testing.TB, x, y frontend.Variable) (full, public witness.Witness) {
	return AssignOn(t, ecc.BN254, x, y)
}

// AssignOn is Assign on any curve.
func AssignOn(t testing.TB, id ecc.ID, x, y frontend.Variable) (full, public witness.Witness) {
	t.Helper()
	full, err := frontend.NewWitness(&Circuit{X: x, Y: y}, id.ScalarField())
	require.NoError(t, err)
	public, err = full.Public()
	require.NoError(t, err)
	return full, public
}

// Satisfy is Assign with the y that goes with x.
func Satisfy(t testing.TB, x int) (full, public witness.Witness) { return Assign(t, x, x*x*x+x+5) }

// EachCurve runs a subtest for each supported curve.
func EachCurve(t *testing.T, test func(*testing.T, ecc.ID)) {
	t.Helper()
	for _, on := range curve.All {
		t.Run(on.ID.String(), func(t *testing.T) { test(t, on.ID) })
	}
}

// Cubic is y = x³ + x + 5 and nothing else.
func Cubic(api frontend.API, x, y frontend.Variable) error {
	api.AssertIsEqual(y, api.Add(api.Mul(x, x, x), x, 5))
	return nil
}

func commit(api frontend.API, values ...frontend.Variable) frontend.Variable {
	challenge, err := api.(frontend.Committer).Commit(values...)
	if err != nil {
		panic(err) // Compile turns it into its error.
	}
	api.AssertIsDifferent(challenge, 0)
	return challenge
}

// OneCommitment commits to a secret and a public value.
func OneCommitment(api frontend.API, x, y frontend.Variable) error {
	commit(api, x, y)
	return Cubic(api, x, y)
}

// manyCommitments has independent ones, one of public values only, and one over others' challenges.
func manyCommitments(api frontend.API, x, y frontend.Variable) error {
	first, second := commit(api, x), commit(api, api.Mul(x, x), api.Mul(x, y))
	commit(api, y)
	commit(api, first, second, api.Mul(first, x), y)
	return Cubic(api, x, y)
}

// Lookups reads a table whose entries depend on the witness, and checks ranges.
func Lookups(api frontend.API, x, y frontend.Variable) error {
	table := logderivlookup.New(api)
	for i := range 300 {
		table.Insert(api.Add(api.Mul(x, i*i), i, 5))
	}
	for offset := range 100 {
		index := api.Add(x, offset)
		api.AssertIsEqual(table.Lookup(index)[0], api.Add(api.Mul(x, index, index), index, 5))
	}
	api.AssertIsEqual(table.Lookup(x)[0], y)
	rangecheck.New(api).Check(y, 24)
	return nil
}

// longRows has a row and a column of over a thousand terms, and a domain of two NTT passes.
func longRows(api frontend.API, x, y frontend.Variable) error {
	powers := []frontend.Variable{x, x}
	for len(powers) < 1100 {
		powers = append(powers, api.Mul(powers[len(powers)-1], x))
	}
	api.AssertIsDifferent(api.Add(1, 0, powers...), 0)
	return Cubic(api, x, y)
}

// Cube is a user's hint, which nothing registers.
func Cube(modulus *big.Int, inputs, outputs []*big.Int) error {
	outputs[0].Exp(inputs[0], big.NewInt(3), modulus)
	return nil
}

// Hinted calls Cube often enough for gnark to do so from several goroutines.
func Hinted(api frontend.API, x, y frontend.Variable) error {
	for range 200 {
		cube, err := api.NewHint(Cube, 1, x)
		if err != nil {
			return err
		}
		api.AssertIsEqual(y, api.Add(cube[0], x, 5))
	}
	return Cubic(api, x, y)
}
