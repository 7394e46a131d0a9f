package hints_test

import (
	"math"
	"math/big"
	"runtime"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254/fp"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/hints"
)

// register sets both forms of divide for the rest of a test.
func register(t *testing.T, onWords func(inputs, outputs []uint64) bool, onElements func(inputs, outputs []fr.Element) bool) {
	hints.RegisterWords(divide, onWords)
	require.NoError(t, hints.RegisterElements(divide, onElements))
	t.Cleanup(func() {
		hints.RegisterWords(divide, nil)
		require.NoError(t, hints.RegisterElements[fr.Element](divide, nil))
	})
}

func TestTheFirstFormThatTakesACallAnswersIt(t *testing.T) {
	var calls []string
	register(t, func(inputs, outputs []uint64) bool {
		calls = append(calls, "words")
		outputs[0], outputs[1] = inputs[0]/inputs[1], inputs[0]%inputs[1]
		return inputs[1] != 7
	}, func(inputs, outputs []fr.Element) bool {
		calls = append(calls, "elements")
		outputs[0] = inputs[0]
		return inputs[1].IsOne()
	})
	large := new(big.Int).Lsh(big.NewInt(1), 64)
	for _, c := range []struct {
		a     *big.Int
		b     int64
		calls []string
	}{
		{big.NewInt(47), 10, []string{"words"}},
		{new(big.Int).SetUint64(math.MaxUint64), 1, []string{"words"}},
		{big.NewInt(47), 7, []string{"words", "elements"}},
		{large, 1, []string{"elements"}},
		{large, 10, []string{"elements"}},
	} {
		calls = nil
		wires, err := solve(c.a, c.b)
		require.NoError(t, err)
		require.Equal(t, c.calls, calls)
		quotient, remainder := new(big.Int).QuoRem(c.a, big.NewInt(c.b), new(big.Int))
		require.Equal(t, quotient.String(), wires[3].Text(10))
		require.Equal(t, remainder.String(), wires[4].Text(10))
	}
}

func TestAFaultyFormFailsTheSolve(t *testing.T) {
	for want, form := range map[string]func(inputs, outputs []fr.Element) bool{
		"is not satisfied":             func(_, outputs []fr.Element) bool { outputs[0].SetOne(); return true },
		"not below the modulus":        func(_, outputs []fr.Element) bool { outputs[0][3] = math.MaxUint64; return true },
		"divide panicked":              func(inputs, _ []fr.Element) bool { return inputs[:3][2].IsZero() },
		"divide called runtime.Goexit": func(_, _ []fr.Element) bool { runtime.Goexit(); return true },
	} {
		register(t, nil, form)
		_, err := solve(47, 10)
		require.ErrorContains(t, err, want)
	}
}

func TestElementsMustBeScalars(t *testing.T) {
	require.ErrorContains(t, hints.RegisterElements(divide, func(_, _ []fp.Element) bool { return true }), "bn254/fp.Element is the scalar type of none")
}
