package emulated

import (
	"math/big"
	"math/rand/v2"
	"path"
	"slices"
	"strings"

	"github.com/consensys/gnark"
	"github.com/consensys/gnark-crypto/ecc"
)

// generator makes calls in each hint's layout, with any width of limb and with values that provoke carries.
type generator struct{ *rand.Rand }

func (g generator) uniform(bits int) *big.Int {
	x := new(big.Int)
	for i := range bits {
		x.SetBit(x, i, g.UintN(2))
	}
	return x
}

// value has up to that many bits.
func (g generator) value(bits int) *big.Int {
	switch g.IntN(8) {
	case 0:
		return g.uniform(min(bits, 2))
	case 1:
		power := new(big.Int).Lsh(big.NewInt(1), uint(bits))
		return power.Sub(power, big.NewInt(1))
	case 2, 3:
		runs, bit := new(big.Int), g.UintN(2)
		for i := range bits {
			if g.IntN(30) == 0 {
				bit ^= 1
			}
			runs.SetBit(runs, i, bit)
		}
		return runs
	}
	return g.uniform(bits)
}

func (g generator) values(count, bits int) []*big.Int {
	values := make([]*big.Int, count)
	for i := range values {
		values[i] = g.value(bits)
	}
	return values
}

func (g generator) width(most int) int {
	if g.IntN(2) == 0 {
		return 64
	}
	return 1 + g.IntN(most)
}

// element has limbs that may overflow by up to 10 bits.
func (g generator) element(limbs, width int) []*big.Int {
	return g.values(limbs, width+g.IntN(2)*g.IntN(11))
}

// modulus is odd and above 1.
func (g generator) modulus(limbs, width int) []*big.Int {
	x := g.value(limbs * width)
	return limbsOf(x.Or(x, big.NewInt(3)), width)
}

// prime is often so small that denominators vanish.
func (g generator) prime() *big.Int {
	primes := []*big.Int{big.NewInt(3), big.NewInt(7), big.NewInt(1<<61 - 1), ecc.SECP256K1.BaseField(), ecc.BW6_761.BaseField()}
	return primes[g.IntN(len(primes))]
}

func limbsOf(x *big.Int, width int) (limbs []*big.Int) {
	radix := new(big.Int).Lsh(big.NewInt(1), uint(width))
	for rest := new(big.Int).Set(x); rest.Sign() > 0; rest.Rsh(rest, uint(width)) {
		limbs = append(limbs, new(big.Int).Mod(rest, radix))
	}
	return limbs
}

func sizes(values ...int) (inputs []*big.Int) {
	for _, value := range values {
		inputs = append(inputs, big.NewInt(int64(value)))
	}
	return inputs
}

var slopeInputs = map[string]int{
	"ratioHint": 2, "tangentHint": 2, "tangentHintA": 3, "unifiedSlopeHint": 4, "bjSlopeHint": 5,
	"implicitTangentHint": 4, "implicitChordHint": 8, "combChainLambdaHint": 6,
}

// call is ordinary: we must take it unless gnark fails.
func (g generator) call(name string) call {
	inputs, outputs := g.arguments(name)
	return call{name, inputs, outputs}
}

func (g generator) arguments(name string) (inputs []*big.Int, outputs int) {
	function, width := path.Ext(name)[1:], g.width(110)
	modulus := g.modulus(1+g.IntN(10), width)
	limbs := len(modulus)
	base := ecc.BN254.BaseField()
	if strings.Contains(name, "bls12381") {
		base = ecc.BLS12_381.BaseField()
	}
	switch function {
	case "mulHint":
		a := g.element(g.IntN(12), width)
		b := a
		if g.IntN(3) > 0 {
			b = g.element(g.IntN(12), width)
		}
		quotient := max(len(a)+len(b)+g.IntN(4)-g.IntN(limbs+1), 1)
		carries := max(len(a)+len(b), quotient+limbs) - 2
		return slices.Concat(sizes(width, limbs, len(a), quotient), modulus, a, b), quotient + limbs + carries
	case "polyMvHint":
		return g.evaluation(gnark.Version.Minor)
	case "subPaddingHint":
		return slices.Concat(sizes(limbs, width, g.IntN(130), limbs), modulus), limbs
	case "smallMulHint":
		return slices.Concat(sizes(width), g.modulus(1, 2+width), g.values(2, width)), 2
	case "smallCheckZeroHint":
		return slices.Concat(sizes(width), g.modulus(1, 2+width), g.values(1, 2*width)), 1
	case "InverseHint":
		return slices.Concat(sizes(width, limbs), modulus, g.element(limbs+g.IntN(3), width)), limbs
	case "DivHint":
		x, y := g.element(g.IntN(12), width), g.element(g.IntN(12), width)
		return slices.Concat(sizes(width, limbs, len(y), len(x)), modulus, x, y), limbs
	case "inverseE2Hint":
		return g.elements(base, width, 2, 0, 2)
	case "divE2Hint":
		return g.elements(base, width, 4, 0, 2)
	case "rationalReconstructExt", "rationalReconstructExtG2":
		// The modulus is small since gnark takes 70 ms at 256 bits.
		return g.elements(big.NewInt(2+g.Int64N(1<<10)), width, 2, 4, 4)
	}
	return g.elements(g.prime(), width, slopeInputs[function], 0, 1)
}

// elements makes the layout that takeElements reads.
func (g generator) elements(modulus *big.Int, width, count, nativeOutputs, outputs int) ([]*big.Int, int) {
	limbs := limbsOf(modulus, width)
	inputs := slices.Concat(sizes(0, nativeOutputs, count, outputs, 0, 0, len(limbs), width), limbs)
	for range count {
		element := g.element(g.IntN(len(limbs)+3), width)
		inputs = slices.Concat(inputs, sizes(len(element)), element)
	}
	return inputs, nativeOutputs + outputs*len(limbs)
}

// evaluation has the layout of that minor version of gnark.
func (g generator) evaluation(minor uint64) ([]*big.Int, int) {
	const mostLimbs, mostDegree = 5, 3
	width, terms, count := g.width(64), g.IntN(6), 1+g.IntN(4)
	modulus := g.modulus(1+g.IntN(mostLimbs), width)
	quotient, remainder := mostDegree*mostLimbs+g.IntN(2+50/width), len(modulus)*min(g.IntN(5), 1)
	carries := quotient + len(modulus) - 2
	counts, signs, outputs, leastDegree := sizes(remainder, carries), g.values(terms, 1), quotient+remainder+carries+1, 0
	if minor < 16 {
		counts, outputs, leastDegree = counts[1:], outputs-remainder+len(modulus), 1
	}
	if minor < 15 {
		signs, outputs = nil, outputs-1
	}
	inputs := slices.Concat(sizes(width, len(modulus), terms, count, quotient), counts, signs)
	for range terms {
		exponents := make([]int, count)
		for range max(g.IntN(mostDegree+1), leastDegree) {
			exponents[g.IntN(count)]++
		}
		inputs = append(inputs, sizes(exponents...)...)
	}
	inputs = slices.Concat(inputs, g.values(terms, 1+g.IntN(16)), modulus)
	for range count {
		variable := g.element(g.IntN(mostLimbs+1), width)
		inputs = slices.Concat(inputs, sizes(len(variable)), variable)
	}
	return inputs, outputs
}

// damaged changes one input, or the number of inputs or of outputs.
func (g generator) damaged(c call, native *big.Int) call {
	c.inputs = cloned(c.inputs)
	at := g.IntN(len(c.inputs))
	switch input := c.inputs[at]; g.IntN(10) {
	case 0:
		c.inputs = slices.Delete(c.inputs, at, at+1)
	case 1:
		c.inputs = append(c.inputs, g.value(8))
	case 2:
		c.outputs = max(c.outputs+g.IntN(3)-1, 0)
	case 3:
		input.SetInt64(0)
	case 4, 5:
		input.Add(input, big.NewInt(g.Int64N(5)-2)).Mod(input, native)
	case 6:
		input.SetBit(input, 64*(1+g.IntN(native.BitLen()/64)), 1).Mod(input, native)
	case 7:
		input.Sub(native, big.NewInt(1+g.Int64N(3)))
	default:
		input.Mod(g.value(g.IntN(native.BitLen()+1)), native)
	}
	return c
}
