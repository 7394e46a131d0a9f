package solver

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark-crypto/ecc/twistededwards"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/std/algebra/emulated/fields_bn254"
	"github.com/consensys/gnark/std/algebra/native/sw_bls12377"
	edwards "github.com/consensys/gnark/std/algebra/native/twistededwards"
	"github.com/consensys/gnark/std/conversion"
	"github.com/consensys/gnark/std/hash"
	"github.com/consensys/gnark/std/hash/mimc"
	"github.com/consensys/gnark/std/hash/ripemd160"
	"github.com/consensys/gnark/std/hash/sha2"
	"github.com/consensys/gnark/std/hash/sha3"
	"github.com/consensys/gnark/std/math/bits"
	"github.com/consensys/gnark/std/math/bitslice"
	"github.com/consensys/gnark/std/math/cmp"
	"github.com/consensys/gnark/std/math/emulated"
	"github.com/consensys/gnark/std/math/uints"
	"github.com/consensys/gnark/std/multicommit"
	"github.com/consensys/gnark/std/permutation/poseidon2"
	"github.com/consensys/gnark/std/rangecheck"
	"github.com/consensys/gnark/std/selector"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/tools/workloads"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err) // The frontend turns it into its error.
	}
	return value
}

type variables = []frontend.Variable

func asBytes(api frontend.API, in variables) (bytes []uints.U8) {
	for _, v := range in {
		bytes = append(bytes, must(uints.NewBytes(api)).ValueOf(v))
	}
	return bytes
}

func hashBytes(api frontend.API, h hash.BinaryHasher, in variables) {
	h.Write(asBytes(api, in))
	api.AssertIsDifferent(must(uints.NewBytes(api)).Value(h.Sum()[0]), 256)
}

func hashElements(h hash.FieldHasher, in variables) {
	h.Write(in...)
	h.Sum()
}

// gadgets take eight inputs, and hold where those rise from 1 to below 8 at first and stay below 256.
var gadgets = map[string]func(api frontend.API, in variables){
	"mimc": func(api frontend.API, in variables) { h := must(mimc.NewMiMC(api)); hashElements(&h, in) },
	"poseidon2": func(api frontend.API, in variables) {
		hashElements(hash.NewMerkleDamgardHasher(api, must(poseidon2.NewPoseidon2FromParameters(api, 2, 6, 50)), 0), in)
	},
	"sha256":    func(api frontend.API, in variables) { hashBytes(api, must(sha2.New(api)), in) },
	"keccak":    func(api frontend.API, in variables) { hashBytes(api, must(sha3.NewLegacyKeccak256(api)), in) },
	"ripemd160": func(api frontend.API, in variables) { hashBytes(api, must(ripemd160.New(api)), in) },
	"bits": func(api frontend.API, in variables) {
		state := api.ToBinary(api.Neg(in[0]))
		for i := range 3000 {
			state[i%253] = api.Xor(state[(i+7)%253], api.And(state[(i+11)%253], api.Or(state[(i+1)%253], state[i%253])))
		}
		bits.ToTernary(api, in[1], bits.WithNbDigits(6))
		api.Lookup2(state[0], state[1], in[0], in[1], in[2], in[3])
	},
	"comparisons": func(api frontend.API, in variables) {
		api.AssertIsLessOrEqual(in[0], in[7])
		api.Cmp(in[1], in[2])
		cmp.IsLess(api, in[3], in[4])
		cmp.NewBoundedComparator(api, big.NewInt(256), false).Min(in[5], in[6])
	},
	"selectors": func(api frontend.API, in variables) {
		selector.Mux(api, in[0], in[1:]...)
		selector.Map(api, in[2], in[:4], in[4:])
		selector.Slice(api, in[0], in[1], in)
	},
	"ranges": func(api frontend.API, in variables) {
		for i, v := range in {
			rangecheck.New(api).Check(v, 8+29*i)
			bitslice.Partition(api, api.Mul(v, new(big.Int).Lsh(big.NewInt(3), uint(25*i))), uint(1+27*i), bitslice.WithNbDigits(200))
		}
	},
	"words": func(api frontend.API, in variables) {
		u := must(uints.New[uints.U64](api))
		a, b := u.PackLSB(asBytes(api, in)...), u.ValueOf(in[7])
		u.ToValue(u.Add(u.Or(u.Lrot(a, 13), u.Not(b)), u.Xor(u.Rshift(a, 5), u.And(a, b))))
		must(conversion.BytesToNative(api, must(conversion.NativeToBytes(api, api.Neg(in[0])))))
	},
	"emulated field": func(api frontend.API, in variables) {
		f := must(emulated.NewField[emulated.Secp256k1Fp](api))
		a, b := f.NewElement(in[:4]), f.NewElement(in[4:])
		f.IsZero(f.Sub(f.Sqrt(f.Mul(a, a)), f.Exp(f.Div(a, b), f.Inverse(b))))
		f.ToBitsCanonical(f.Eval([][]*emulated.Element[emulated.Secp256k1Fp]{{a, b}, {b, b}}, []int{3, 5}))
	},
	"pairing tower": func(api frontend.API, in variables) {
		f, e := must(emulated.NewField[emulated.BN254Fp](api)), fields_bn254.NewExt12(api)
		x := e.One()
		x.A1, x.A7 = *f.NewElement(in[:4]), *f.NewElement(in[4:])
		e.AssertIsEqual(e.Mul(e.Inverse(e.Square(x)), e.Square(x)), e.One())
	},
	"edwards curve": func(api frontend.API, in variables) {
		c := must(edwards.NewEdCurve(api, twistededwards.BN254))
		base := edwards.Point{X: c.Params().Base[0], Y: c.Params().Base[1]}
		c.AssertIsOnCurve(c.DoubleBaseScalarMul(c.ScalarMul(base, in[5]), base, in[6], in[7]))
	},
	"native curve": func(api frontend.API, in variables) {
		var p sw_bls12377.G1Affine
		p.ScalarMulBase(api, in[7])
		p.Double(api, p)
	},
	"commitments": func(api frontend.API, in variables) {
		first := must(api.(frontend.Committer).Commit(in[:3]...))
		multicommit.WithCommitment(api, func(api frontend.API, challenge frontend.Variable) error {
			api.AssertIsDifferent(api.Mul(challenge, first), 0)
			return nil
		}, first, api.Mul(in[3], in[4]))
	},
}

func TestGadgets(t *testing.T) {
	testGadgets(t, curve.BN254.Fr, "native curve")
	// "native curve" needs BW6-761's scalars and "edwards curve" BN254's. The hashes are slow and call no other hints than "words".
	skip := []string{"native curve", "edwards curve", "sha256", "keccak", "ripemd160"}
	testGadgets(t, curve.BLS12381.Fr, skip...)
	testGadgets(t, curve.BLS12377.Fr, skip...)
	testGadgets(t, curve.BW6761.Fr, skip[1:]...)
}

func testGadgets[F comparable](t *testing.T, f *curve.Field[F], skip ...string) {
	rng := rand.New(rand.NewPCG(5, 5))
	refused := 0
	for name, define := range gadgets {
		if slices.Contains(skip, name) {
			continue
		}
		t.Run(f.Name+"/"+name, func(t *testing.T) {
			ccs := gadget(func(api frontend.API, in variables) error { define(api, in); return nil }).compileOn(t, f.Modulus, 8)
			s := compiledOn[F](t, ccs, anyTail)
			require.True(t, agree(t, s, assignOn(t, f.Modulus, 1, 3, 9, 27, 81, 100+rng.IntN(100), 200, 255)))
			for _, bad := range []variables{{300, 3, 9, 27, 81, 243, 200, 255}, {1, -2, 9, 27, -1, 0, 0, 0}} {
				if !agree(t, s, assignOn(t, f.Modulus, bad...)) {
					refused++
				}
			}
		})
	}
	require.Greater(t, refused, len(gadgets)-2*len(skip))
}

func TestWorkloads(t *testing.T) {
	testWorkloads(t, curve.BN254.ID, curve.BN254.Fr)
	testWorkloads(t, curve.BW6761.ID, curve.BW6761.Fr)
}

func testWorkloads[F comparable](t *testing.T, id ecc.ID, f *curve.Field[F]) {
	rng := rand.NewChaCha8([32]byte{})
	for name, workload := range map[string]workloads.Workload{
		"merkle": workloads.Merkle(id, 3, rng), "ecdsa": must(workloads.ECDSA(id, 1, rng)),
	} {
		t.Run(f.Name+"/"+name, func(t *testing.T) {
			job := must(workload.Compile())
			s := compiledOn[F](t, job.System, Config{})
			require.True(t, agree(t, s, job.Witness))
			inputs := must(circuit.Inputs(&s.Summary, s.Field, job.Witness))
			f.SetUint64(&inputs[len(inputs)-1], 12345)
			require.False(t, agree(t, s, job.Witness))
		})
	}
}
