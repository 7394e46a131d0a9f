package ptx

import (
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/consensys/gnark"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/testing/conformance"
)

// interpret runs a program as the PTX manual defines its instructions. Reading a register that was
// never written, or a carry from another chain, fails the test.
func interpret(t *testing.T, f Field, p *Program, inputs []*big.Int) *big.Int {
	t.Helper()
	registers := map[Operand]uint64{}
	for i, input := range inputs {
		for j, limb := range f.Split(input) {
			registers[p.element(i + 1)[j]] = uint64(limb)
		}
	}
	read := func(o Operand) uint64 {
		value, written := registers[o]
		if !written {
			var err error
			if value, err = strconv.ParseUint(o, 10, 32); err != nil {
				t.Fatalf("%s reads %s before writing it", p.Name, o)
			}
		}
		return value
	}
	for _, chain := range p.Chains {
		delete(registers, "carry")
		for _, in := range chain {
			op, _, _ := strings.Cut(in.Op, ".")
			var s [3]uint64
			for i, o := range in.Operands[1:] {
				s[i] = read(o)
			}
			var carry uint64
			if op == "addc" || op == "subc" || op == "madc" {
				op, carry = op[:3], read("carry")
			}
			result := evaluate(t, op, strings.Contains(in.Op, ".hi"), s, carry)
			registers[in.Operands[0]] = uint64(uint32(result))
			if strings.Contains(in.Op, ".cc") {
				registers["carry"] = result >> 32 & 1
			} else if (op == "add" || op == "mad") && result>>32 != 0 {
				t.Fatalf("%s loses a carry in %v", p.Name, in)
			}
		}
	}
	result := new(big.Int)
	for i, z := range p.element(0) {
		result.Or(result, new(big.Int).Lsh(new(big.Int).SetUint64(read(z)), uint(32*i)))
	}
	return result
}

func evaluate(t *testing.T, op string, high bool, s [3]uint64, carry uint64) uint64 {
	switch op {
	case "add":
		return s[0] + s[1] + carry
	case "sub":
		return s[0] - s[1] - carry
	case "mul", "mad":
		if high {
			return s[0]*s[1]>>32 + s[2] + carry
		}
		return uint64(uint32(s[0]*s[1])) + s[2] + carry
	case "mov":
		return s[0]
	case "not":
		return ^s[0]
	case "and":
		return s[0] & s[1]
	case "shl":
		return s[0] << s[1]
	case "shf":
		return (s[1]<<32 | s[0]) << s[2] >> 32
	case "setp":
		return map[bool]uint64{true: 1}[s[0] == s[1]]
	case "selp":
		return s[1-s[2]]
	}
	t.Fatalf("unknown instruction %s", op)
	return 0
}

// Every field of every gnark curve, so that a new curve finds its chains already right. The Pasta moduli
// have zero limbs, and only just lack the room for a third product.
func TestChainsAgreeWithBigIntegers(t *testing.T) {
	moduli := []*big.Int{curve.PastaFp.Modulus, curve.PastaFq.Modulus}
	for _, id := range gnark.Curves() {
		moduli = append(moduli, id.ScalarField(), id.BaseField())
	}
	for _, modulus := range moduli {
		f, err := NewField(modulus)
		require.NoError(t, err)
		overR := new(big.Int).ModInverse(f.R(), modulus)
		product := func(a, b *big.Int) *big.Int { return new(big.Int).Mul(new(big.Int).Mul(a, b), overR) }
		rng := rand.New(rand.NewPCG(1, 2))
		values := conformance.EdgeValues(modulus, rng)
		for _, p := range f.Programs() {
			for trial := range len(values) + 40000/f.Limbs/f.Limbs {
				v := make([]*big.Int, 8)
				for i := range v {
					if v[i] = values[rng.IntN(len(values))]; trial < len(values) {
						v[i] = values[trial]
					}
				}
				// Inputs and outputs are below these multiples of the modulus.
				ranges, lazy := map[string][3]int64{
					"add_lazy": {2, 2, 4}, "sub_lazy": {2, 2, 4}, "mul_lazy": {1, 4, 2}, "mul": {1, min(int64(f.Products())/3*3+1, 4), 1},
					"below_p": {2, 1, 1}, "below_2p": {4, 1, 2},
				}[p.Name]
				if !lazy {
					ranges = [3]int64{1, 1, 1}
				}
				multiple := func(k int64) *big.Int { return new(big.Int).Mul(modulus, big.NewInt(k)) }
				for i, k := range ranges[:2] {
					v[i] = new(big.Int).Add(v[i], multiple(rng.Int64N(k)))
				}
				dot := func(v []*big.Int) *big.Int { return new(big.Int).Add(product(v[0], v[1]), product(v[2], v[3])) }
				want := map[string]*big.Int{
					"add":    new(big.Int).Add(v[0], v[1]),
					"sub":    new(big.Int).Sub(v[0], v[1]),
					"mul":    product(v[0], v[1]),
					"square": product(v[0], v[0]),
					"dot":    dot(v),
					"dot4":   new(big.Int).Add(dot(v), dot(v[4:])),
					"below":  new(big.Int).Set(v[0]),
				}[strings.Split(p.Name, "_")[0]]
				got := interpret(t, f, p, v[:p.Inputs])
				require.Negative(t, got.Cmp(multiple(ranges[2])), "%s of %x is out of range", p.Name, v[:p.Inputs])
				require.Zero(t, want.Mod(want.Sub(want, got), modulus).Sign(), "%s of %x modulo %x", p.Name, v[:p.Inputs], modulus)
			}
		}
	}
}

// Lazy values reach 4p, which a modulus just above 2^254 does not fit in 256 bits.
func TestProductsNeedRoomBelowTheRadix(t *testing.T) {
	for _, c := range []struct {
		field    curve.FieldInfo
		products int
	}{{curve.BLS12381.Scalar, 1}, {curve.PastaFp.FieldInfo, 2}, {curve.PastaFq.FieldInfo, 2}, {curve.BN254.Scalar, 4}} {
		f, err := NewField(c.field.Modulus)
		require.NoError(t, err)
		require.Equal(t, c.products, f.Products(), c.field.Name)
	}
}

func TestModulusWithNoSpareBitIsRefused(t *testing.T) {
	_, err := NewField(new(big.Int).SetUint64(0xffffffff00000001))
	require.ErrorContains(t, err, "no spare bit")
}
