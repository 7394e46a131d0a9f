package r1cs_test

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/frontend"
	builder "github.com/consensys/gnark/frontend/cs/r1cs"
	"github.com/consensys/gnark/std/math/emulated"
	"github.com/consensys/gnark/std/math/uints"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/r1cs"
)

type nested struct {
	Top     frontend.Variable
	Renamed frontend.Variable `gnark:"other_name,public"`
	Grid    [2][]frontend.Variable
	Points  [2]struct {
		X frontend.Variable
		Y frontend.Variable `gnark:"y"`
	} `gnark:",public"`
	Bytes    [2]uints.U8
	Emulated emulated.Element[emulated.Secp256k1Fp]
}

func (*nested) Define(frontend.API) error { return nil }

func TestJSONAsGnarkWritesIt(t *testing.T) {
	testcircuits.EachCurve(t, func(t *testing.T, id ecc.ID) {
		field := id.ScalarField()
		shape := func() *nested {
			return &nested{Grid: [2][]frontend.Variable{make([]frontend.Variable, 2), make([]frontend.Variable, 2)}}
		}
		ccs, err := frontend.Compile(field, builder.NewBuilder, shape(), frontend.IgnoreUnconstrainedInputs())
		require.NoError(t, err)
		assignment := &nested{
			Top: -1, Renamed: new(big.Int).Rsh(field, 1), Grid: [2][]frontend.Variable{{1, 2}, {3, uint64(1<<53 + 1)}},
			Bytes: [2]uints.U8{uints.NewU8(7), uints.NewU8(8)}, Emulated: emulated.ValueOf[emulated.Secp256k1Fp](-2),
		}
		assignment.Points[0].X, assignment.Points[0].Y, assignment.Points[1].X, assignment.Points[1].Y = 4, 5, 6, 0
		want, err := frontend.NewWitness(assignment, field)
		require.NoError(t, err)
		schema, err := frontend.NewSchema(field, assignment)
		require.NoError(t, err)
		text, err := want.ToJSON(schema)
		require.NoError(t, err)
		binary, err := want.MarshalBinary()
		require.NoError(t, err)
		for _, data := range [][]byte{text, binary} {
			got, err := r1cs.ParseWitness(ccs, data)
			require.NoError(t, err, "%s", text)
			require.Equal(t, want, got)
		}

		public, err := want.Public()
		require.NoError(t, err)
		text, err = public.ToJSON(schema)
		require.NoError(t, err)
		_, err = r1cs.ParseWitness(ccs, text)
		require.ErrorContains(t, err, "only public inputs")
	})
}

func TestJSONSpellings(t *testing.T) {
	ccs, modulus := testcircuits.Statement(testcircuits.Cubic).Compile(t), ecc.BN254.ScalarField()
	top := new(big.Int).Sub(modulus, big.NewInt(1))
	for text, x := range map[string]frontend.Variable{
		`{"X": 3, "Y": 35}`:                             3,
		`{"Y": "35", "X": "010"}`:                       10,
		"\ufeff{\r\n\"X\": \"0XfF\",\r\n\"Y\": 35}\r\n": 255,
		`{"X": -3, "Y": "0x23"}`:                        -3,
		`{"X": "-0x10", "Y": 35}`:                       -16,
		`{"X": -0, "Y": 35}`:                            0,
		fmt.Sprintf(`{"X": %s, "Y": 35}`, top):          top,
		fmt.Sprintf(`{"X": "-%s", "Y": 35}`, top):       1,
	} {
		want, _ := testcircuits.Assign(t, x, 35)
		got, err := r1cs.ParseWitness(ccs, []byte(text))
		require.NoError(t, err, text)
		require.Equal(t, want, got, text)
	}

	const secret = "98765"
	for x, message := range map[string]string{
		`null`:                      `input "X" is missing`,
		`98765.5`:                   `input "X" has a fraction`,
		`"98765.0"`:                 `input "X" has a fraction`,
		`98765e3`:                   `input "X" has a fraction or an exponent`,
		`"98765_0"`:                 `input "X" is not an integer`,
		`"--98765"`:                 `input "X" is not an integer`,
		`"0x-98765"`:                `input "X" is not an integer`,
		`" 98765"`:                  `input "X" is not an integer`,
		`""`:                        `input "X" is not an integer`,
		`true`:                      `input "X" is not an integer`,
		modulus.String():            `input "X" is not below the field's modulus`,
		"-" + modulus.String():      `input "X" is not below the field's modulus`,
		strings.Repeat(secret, 300): `input "X" has over 1024 digits`,
		`[98765]`:                   `no input named "X_0"`,
		`98765, "x": 98765`:         `no input named "x"`,
		`98765, "X": 98765`:         `input "X" is given twice`,
		`98765} {`:                  `more follows`,
		`98765z`:                    `malformed after byte`,
		`"98765`:                    `cut short`,
		strings.Repeat("[", 100):    `nested over 64 deep`,
		`{"` + strings.Repeat("k", 5000) + `": 1}`: `over 4096 bytes`,
	} {
		_, err := r1cs.ParseWitness(ccs, []byte(`{"Y": 35, "X": `+x+`}`))
		require.ErrorIs(t, err, witness.ErrInvalidWitness, x)
		require.ErrorContains(t, err, message, x)
		require.NotContains(t, err.Error(), secret)
	}
}

type flat struct {
	A     [2]frontend.Variable
	Other frontend.Variable `gnark:"B"`
}

func (*flat) Define(frontend.API) error { return nil }

type ambiguous struct {
	A     [2]frontend.Variable
	Other frontend.Variable `gnark:"A_1"`
}

func (*ambiguous) Define(frontend.API) error { return nil }

func TestFlatNames(t *testing.T) {
	parse := func(circuit frontend.Circuit, text string) (witness.Witness, error) {
		ccs, err := frontend.Compile(ecc.BN254.ScalarField(), builder.NewBuilder, circuit, frontend.IgnoreUnconstrainedInputs())
		require.NoError(t, err)
		return r1cs.ParseWitness(ccs, []byte(text))
	}
	got, err := parse(&flat{}, `{"B": 3, "A_1": 2, "A": [1]}`)
	require.NoError(t, err)
	require.Equal(t, "[1,2,3]", fmt.Sprint(got.Vector()))
	_, err = parse(&flat{}, `{"B": 3, "A_1": 2, "A": [1, 2]}`)
	require.ErrorContains(t, err, `input "A_1" is given twice`)
	_, err = parse(&flat{}, `{"A_1": 2}`)
	require.ErrorContains(t, err, `input "A_0" is missing, and 1 more`)
	_, err = parse(&ambiguous{}, `{"A": [1, 2]}`)
	require.ErrorContains(t, err, `two inputs named "A_1"`)
}
