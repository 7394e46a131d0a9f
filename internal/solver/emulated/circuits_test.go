package emulated

import (
	"maps"
	"math/big"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/consensys/gnark"
	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs"
	"github.com/consensys/gnark/std/algebra/emulated/fields_bn254"
	"github.com/consensys/gnark/std/algebra/emulated/sw_emulated"
	gnarks "github.com/consensys/gnark/std/math/emulated"
	"github.com/consensys/gnark/std/math/emulated/emparams"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/tools/workloads"
)

// record solves a circuit with gnark, and returns its calls of the hints that we have.
func record(t testing.TB, w workloads.Workload) (calls []call) {
	t.Helper()
	compiled, err := w.Compile()
	require.NoError(t, err)
	challenge := func(_ *big.Int, _, outputs []*big.Int) error {
		outputs[0].Lsh(big.NewInt(12345), 200)
		return nil
	}
	options := []solver.Option{solver.WithNbTasks(1), solver.OverrideHint(solver.GetHintID(cs.Bsb22CommitmentComputePlaceholder), challenge)}
	for _, name := range names {
		hint := gnarksHint(name)
		options = append(options, solver.OverrideHint(solver.GetHintID(hint), func(q *big.Int, inputs, outputs []*big.Int) error {
			calls = append(calls, call{name, cloned(inputs), len(outputs)})
			return hint(q, inputs, outputs)
		}))
	}
	require.NoError(t, compiled.System.IsSolved(compiled.Witness, options...))
	return calls
}

// gadget is a circuit on four random elements.
type gadget[T gnarks.FieldParams] struct {
	Elements [4]gnarks.Element[T]

	define *definition[T] // gnark compares a circuit with its copy, and two functions are never equal.
}

type definition[T gnarks.FieldParams] func(api frontend.API, f *gnarks.Field[T], a, b, c, d *gnarks.Element[T]) error

func (g *gadget[T]) Define(api frontend.API) error {
	f, err := gnarks.NewField[T](api)
	if err != nil {
		return err
	}
	return (*g.define)(api, f, &g.Elements[0], &g.Elements[1], &g.Elements[2], &g.Elements[3])
}

func recordGadget[T gnarks.FieldParams](t testing.TB, on ecc.ID, define definition[T]) []call {
	var params T
	g := generator{rand.New(rand.NewPCG(1, uint64(on)))}
	assignment := new(gadget[T])
	for i := range assignment.Elements {
		value := g.uniform(params.Modulus().BitLen())
		assignment.Elements[i] = gnarks.ValueOf[T](value.Mod(value, params.Modulus()))
	}
	return record(t, workloads.Workload{Curve: on, Circuit: &gadget[T]{define: &define}, Assignment: assignment})
}

func fieldOperations[T gnarks.FieldParams](_ frontend.API, f *gnarks.Field[T], a, b, c, d *gnarks.Element[T]) error {
	type elements = []*gnarks.Element[T]
	overflowing := f.Sub(f.MulConst(a, big.NewInt(1000)), b)
	product := f.Mul(overflowing, f.Add(c, d))
	f.AssertIsEqual(f.Div(product, overflowing), f.Add(d, c))
	f.AssertIsEqual(f.Mul(f.Inverse(a), f.MulNoReduce(a, b)), b)
	sign := 1
	if gnark.Version.Minor >= 15 {
		sign = -1
	}
	f.Eval([]elements{{a, a}, {overflowing, c}, {d}}, []int{3, sign * 82, 1})
	if since16, ok := any(f).(interface{ AssertEvalIsZero([]elements, []int) }); ok {
		since16.AssertEvalIsZero([]elements{{overflowing, c}, {d, overflowing}, {product}}, []int{-1, -1, 1})
	}
	f.IsZero(f.Neg(c))
	return nil
}

func variableModulus[T gnarks.FieldParams](_ frontend.API, f *gnarks.Field[T], a, b, _, modulus *gnarks.Element[T]) error {
	square := f.ModMul(a, a, modulus)
	f.ModAssertIsEqual(f.ModMul(square, b, modulus), f.ModMul(f.ModMul(a, b, modulus), a, modulus), modulus)
	return nil
}

// addition does not need its points to be on the curve.
func addition[B, S gnarks.FieldParams](api frontend.API, _ *gnarks.Field[B], a, b, c, d *gnarks.Element[B]) error {
	curve, err := sw_emulated.New[B, S](api, sw_emulated.GetCurveParams[B]())
	if err == nil {
		curve.AddUnified(&sw_emulated.AffinePoint[B]{X: *a, Y: *b}, &sw_emulated.AffinePoint[B]{X: *c, Y: *d})
	}
	return err
}

func tower(api frontend.API, _ *gnarks.Field[emparams.BN254Fp], a, b, c, d *gnarks.Element[emparams.BN254Fp]) error {
	quadratic := fields_bn254.NewExt2(api)
	quadratic.DivUnchecked(quadratic.Inverse(&fields_bn254.E2{A0: *a, A1: *b}), &fields_bn254.E2{A0: *c, A1: *d})
	x := &fields_bn254.E12{A0: *a, A1: *b, A2: *c, A3: *d, A4: *b, A5: *a, A6: *d, A7: *c, A8: *c, A9: *a, A10: *d, A11: *b}
	fields_bn254.NewExt12(api).Mul(x, x)
	return nil
}

// wideLimbs is secp256k1's base field in limbs of more than a word.
type wideLimbs struct{}

func (wideLimbs) NbLimbs() uint     { return 3 }
func (wideLimbs) BitsPerLimb() uint { return 86 }
func (wideLimbs) IsPrime() bool     { return true }
func (wideLimbs) Modulus() *big.Int { return emparams.Secp256k1Fp{}.Modulus() }

func recordGadgets(t testing.TB, on ecc.ID) map[string][]call {
	return map[string][]call{
		"secp256k1":  recordGadget(t, on, fieldOperations[emparams.Secp256k1Fp]),
		"bls12-381":  recordGadget(t, on, fieldOperations[emparams.BLS12381Fp]),
		"bw6-761":    recordGadget(t, on, fieldOperations[emparams.BW6761Fp]),
		"goldilocks": recordGadget(t, on, fieldOperations[emparams.Goldilocks]),
		"babybear":   recordGadget(t, on, fieldOperations[emparams.BabyBear]),
		"wide-limbs": recordGadget(t, on, fieldOperations[wideLimbs]),
		"512-bits":   recordGadget(t, on, variableModulus[emparams.Mod1e512]),
		"p256":       recordGadget(t, on, addition[emparams.P256Fp, emparams.P256Fr]),
		"tower":      recordGadget(t, on, tower),
	}
}

// recordLarger has the circuits that take too long to compile on every field.
func recordLarger(t testing.TB) map[string][]call {
	signature, err := workloads.ECDSA(ecc.BN254, 1, rand.NewChaCha8([32]byte{}))
	require.NoError(t, err)
	return map[string][]call{
		"ecdsa":     record(t, signature),
		"4096-bits": recordGadget(t, ecc.BN254, variableModulus[emparams.Mod1e4096]),
	}
}

func byHint(calls []call) map[string][]call {
	groups := map[string][]call{}
	for _, c := range calls {
		groups[c.name] = append(groups[c.name], c)
	}
	return groups
}

// replay returns a function that makes the calls again.
func (o *oracle) replay(calls []call) func() {
	hint := Named(calls[0].name)
	var arguments [][2]Integers
	for _, c := range calls {
		arguments = append(arguments, [2]Integers{o.integers(c.inputs), o.integers(zeros(c.outputs))})
	}
	return func() {
		for _, a := range arguments {
			clear(a[1].Limbs)
			hint(o.scratch, a[0], a[1])
		}
	}
}

func isLattice(name string) bool { return strings.Contains(name, "rationalReconstruct") }

func TestCircuitsCallsAreTakenWithoutAllocating(t *testing.T) {
	for _, on := range nativeFields {
		o, circuits := newOracle(on), recordGadgets(t, on)
		if on == ecc.BN254 {
			maps.Copy(circuits, recordLarger(t))
		}
		for circuit, all := range circuits {
			require.NotEmpty(t, all, circuit)
			for name, calls := range byHint(all) {
				// Before v0.16, gnark lets the products of such limbs grow past maxLimbBits.
				mayDecline := circuit == "wide-limbs" && gnark.Version.Minor < 16
				for _, c := range calls {
					require.True(t, o.agrees(t, c) || mayDecline, "%s on %s: %v", circuit, on, c)
				}
				if !isLattice(name) {
					require.Zero(t, testing.AllocsPerRun(2, o.replay(calls)), "%s in %s on %s", name, circuit, on)
				}
			}
		}
	}
}

func BenchmarkHints(b *testing.B) {
	o, circuits := newOracle(ecc.BN254), recordGadgets(b, ecc.BN254)
	maps.Copy(circuits, recordLarger(b))
	for _, circuit := range slices.Sorted(maps.Keys(circuits)) {
		groups := byHint(circuits[circuit])
		for _, name := range slices.Sorted(maps.Keys(groups)) {
			calls := groups[name]
			measure := func(side string, run func()) {
				b.Run(path.Join(circuit, path.Ext(name)[1:], side), func(b *testing.B) {
					for b.Loop() {
						run()
					}
					b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(calls)), "ns/op")
				})
			}
			measure("gnitro", o.replay(calls))
			outputs := zeros(slices.MaxFunc(calls, func(x, y call) int { return x.outputs - y.outputs }).outputs)
			measure("gnark", func() {
				for _, c := range calls {
					if err := o.gnarks[name](o.native, c.inputs, outputs[:c.outputs]); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
