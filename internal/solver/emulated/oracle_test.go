package emulated

import (
	"fmt"
	"math/big"
	"slices"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/constraint/solver"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/solver/oldhints"
	_ "github.com/gnitro/gnitro/stdhints"
)

var nativeFields = []ecc.ID{ecc.BN254, ecc.BLS12_381, ecc.BLS12_377, ecc.BW6_761}

// call is one call of a hint.
type call struct {
	name    string
	inputs  []*big.Int
	outputs int
}

func (c call) String() string {
	return fmt.Sprintf("%d outputs of %s of %v", c.outputs, c.name, c.inputs)
}

// gnarksHint is nil for one that the linked version lacks.
func gnarksHint(name string) solver.Hint {
	for _, hint := range solver.GetRegisteredHints() {
		if solver.GetHintName(hint) == name {
			return hint
		}
	}
	return nil
}

func zeros(count int) []*big.Int {
	values := make([]*big.Int, count)
	for i := range values {
		values[i] = new(big.Int)
	}
	return values
}

func cloned(values []*big.Int) []*big.Int {
	copies := zeros(len(values))
	for i, value := range values {
		copies[i].Set(value)
	}
	return copies
}

// oracle compares our hints with gnark's on one native field. All its calls share a Scratch, as a core's do.
type oracle struct {
	native  *big.Int
	scratch *Scratch
	gnarks  map[string]solver.Hint
}

func newOracle(id ecc.ID) *oracle {
	o := &oracle{id.ScalarField(), NewScratch(id.ScalarField()), map[string]solver.Hint{}}
	for name := range hints {
		o.gnarks[name] = gnarksHint(name)
	}
	return o
}

// integers reduces the values, as a solver does.
func (o *oracle) integers(values []*big.Int) Integers {
	width := (o.native.BitLen() + 63) / 64
	words := make([]uint64, width*len(values))
	for i, value := range values {
		copy(words[i*width:], fromBig(new(big.Int).Mod(value, o.native)))
	}
	return Integers{words, width}
}

// want runs gnark's hint, whose panic counts as an error.
func (o *oracle) want(c call) (outputs Integers, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	results := zeros(c.outputs)
	err = o.gnarks[c.name](new(big.Int).Set(o.native), cloned(c.inputs), results)
	if old := oldhints.All[c.name]; err != nil && old != nil { // The call may have another version's layout.
		err = old(o.native, c.inputs, results)
	}
	return o.integers(results), err
}

// agrees reports whether our hint takes the call, and requires gnark's outputs where it does.
func (o *oracle) agrees(t testing.TB, c call) (taken bool) {
	t.Helper()
	in, out := o.integers(c.inputs), o.integers(zeros(c.outputs))
	before := slices.Clone(in.Limbs)
	taken = Named(c.name)(o.scratch, in, out)
	require.True(t, slices.Equal(before, in.Limbs), "the inputs changed in %v", c)
	if taken {
		want, err := o.want(c)
		require.NoError(t, err, "%v", c)
		require.Equal(t, want, out, "%v", c)
	}
	return taken
}
