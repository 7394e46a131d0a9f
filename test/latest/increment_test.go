package latest_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"os/exec"
	"slices"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs/r1cs"
	"github.com/consensys/gnark/std/algebra/emulated/sw_emulated"
	onemulated "github.com/consensys/gnark/std/algebra/emulated/sw_emulated/maptocurve_increment"
	onbls12377 "github.com/consensys/gnark/std/algebra/native/sw_bls12377/maptocurve_increment"
	ongrumpkin "github.com/consensys/gnark/std/algebra/native/sw_grumpkin/maptocurve_increment"
	"github.com/consensys/gnark/std/math/emulated"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/increment"
)

// mapping is a circuit that maps a message, in four limbs, to a curve.
type mapping struct {
	Limbs  [4]frontend.Variable
	define *func(api frontend.API, limbs []frontend.Variable) error
}

func (m *mapping) Define(api frontend.API) error { return (*m.define)(api, m.Limbs[:]) }

func mapEmulated[Base, Scalar emulated.FieldParams](api frontend.API, limbs []frontend.Variable) error {
	curve, err := sw_emulated.New[Base, Scalar](api, sw_emulated.GetCurveParams[Base]())
	if err != nil {
		return err
	}
	mapper, err := onemulated.NewMapper(api, curve)
	if err != nil {
		return err
	}
	field, err := emulated.NewField[Base](api)
	if err != nil {
		return err
	}
	if _, err := mapper.XIncrement(field.NewElement(limbs)); err != nil {
		return err
	}
	_, err = mapper.YIncrement(field.NewElement(limbs))
	return err
}

func mapNative(increment func(frontend.API, frontend.Variable) (x, y frontend.Variable, err error)) func(frontend.API, []frontend.Variable) error {
	return func(api frontend.API, limbs []frontend.Variable) error {
		_, _, err := increment(api, api.Mul(limbs[0], limbs[1], limbs[2], limbs[3]))
		return err
	}
}

func gnarksHints() []solver.Hint {
	return slices.Concat(onemulated.GetHints(), onbls12377.GetHints(), ongrumpkin.GetHints())
}

// comparing overrides each of gnark's hints with ours, and records both results of every call.
func comparing(t *testing.T, results chan<- [2][]*big.Int) (options []solver.Option) {
	for _, gnarks := range gnarksHints() {
		ours := increment.Hints[solver.GetHintName(gnarks)]
		require.NotNil(t, ours, solver.GetHintName(gnarks))
		options = append(options, solver.OverrideHint(solver.GetHintID(gnarks), func(field *big.Int, in, out []*big.Int) error {
			var want, got []*big.Int
			for range out {
				want, got = append(want, new(big.Int)), append(got, new(big.Int))
			}
			if err := gnarks(field, in, want); err != nil {
				return err
			}
			err := ours(field, in, out)
			for i := range out {
				got[i].Set(out[i])
			}
			results <- [2][]*big.Int{want, got}
			return err
		}))
	}
	return options
}

func TestIncrementHintsGiveWhatGnarksGive(t *testing.T) {
	for name, test := range map[string]struct {
		on     ecc.ID
		define func(frontend.API, []frontend.Variable) error
	}{
		"bn254":     {ecc.BN254, mapEmulated[emulated.BN254Fp, emulated.BN254Fr]},
		"secp256k1": {ecc.BLS12_381, mapEmulated[emulated.Secp256k1Fp, emulated.Secp256k1Fr]},
		"p256":      {ecc.BN254, mapEmulated[emulated.P256Fp, emulated.P256Fr]},
		"bls12377":  {ecc.BW6_761, mapNative(onbls12377.YIncrement)},
		"grumpkin":  {ecc.BN254, mapNative(ongrumpkin.YIncrement)},
	} {
		t.Run(name, func(t *testing.T) {
			ccs, err := frontend.Compile(test.on.ScalarField(), r1cs.NewBuilder, &mapping{define: &test.define})
			require.NoError(t, err)
			rng := rand.New(rand.NewPCG(1, 7))
			messages := [][4]frontend.Variable{{0, 0, 0, 0}, {1, 0, 0, 0}, {1, 1, 1, 1}}
			for range 60 {
				messages = append(messages, [4]frontend.Variable{rng.Uint64(), rng.Uint64(), rng.Uint64(), rng.Uint64() >> 3})
			}
			for _, message := range messages {
				witness, err := frontend.NewWitness(&mapping{Limbs: message}, test.on.ScalarField())
				require.NoError(t, err)
				results := make(chan [2][]*big.Int, 2)
				require.NoError(t, ccs.IsSolved(witness, comparing(t, results)...))
				close(results)
				require.NotEmpty(t, results)
				for result := range results {
					require.Equal(t, fmt.Sprint(result[0]), fmt.Sprint(result[1]), "for the limbs %v", message)
				}
			}
		})
	}
}

func TestIncrementHintsRefuseOtherShapes(t *testing.T) {
	for name, hint := range increment.Hints {
		require.Error(t, hint(ecc.BN254.ScalarField(), nil, []*big.Int{new(big.Int)}), name)
	}
}

// gnark panics when a name is registered after its function, and prints a line in the other order.
func TestStdhintsBesideGnarksPackages(t *testing.T) {
	output, err := exec.Command("go", "run", "./testdata/both").CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Equal(t, "4 of 4 hints are gnark's\n", string(output))
}
