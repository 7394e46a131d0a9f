// Package emulated computes the hints of gnark's emulated arithmetic on machine words. The outputs are
// exactly those of v0.14 to v0.16. It knows nothing of field types: inputs and outputs are plain integers.
//
// In this package a word has 64 bits, and a limb is one of the native values that gnark splits an emulated
// element into. A limb has a nominal width in bits, which it may overflow. Running times depend on the values.
package emulated

// Integers is a list of non-negative integers of Width 64-bit words each, lowest word first.
// Every call is declined unless Width is enough for the native modulus, and that has more than 192 bits.
type Integers struct {
	Limbs []uint64
	Width int
}

// Hint gets inputs below the native modulus and zeroed outputs, and writes outputs below the native modulus.
// It returns false for any call that is out of the ordinary, possibly after writing some outputs, and
// gnark's function then gives the result or the error. It does not change its inputs.
type Hint func(s *Scratch, in, out Integers) bool

// Named returns the hint that stands in for gnark's of that full name, or nil where there is none.
func Named(name string) Hint {
	h, ok := hints[name]
	if !ok {
		return nil
	}
	return func(s *Scratch, in, out Integers) bool {
		return s.begin(in, out) && h.run(s) && s.in.finished() && s.out.finished()
	}
}

// Cost is a rough time in nanoseconds for one call of a hint, and 0 where Named has none.
func Cost(name string, inputs, outputs int) int {
	h := hints[name]
	size := inputs + outputs
	return h.cost.fixed + h.cost.linear*size + h.cost.quadratic*outputs*outputs/100
}

type hint struct {
	// run takes every input from s.in, and puts every output to s.out.
	run  func(s *Scratch) bool
	cost cost
}

// cost is in nanoseconds: for a call, for each input or output, and for every hundred of the outputs' square.
type cost struct{ fixed, linear, quadratic int }

const (
	std        = "github.com/consensys/gnark/std/"
	arithmetic = std + "math/emulated."
	algebra    = std + "algebra/emulated/"
	curves     = algebra + "sw_emulated."
)

// These are fitted to BenchmarkHints on a Xeon at 2.6 GHz.
var (
	productCost    = cost{300, 10, 9}
	evaluationCost = cost{600, 10, 9}
	paddingCost    = cost{300, 14, 0}
	smallCost      = cost{80, 0, 0}
	divisionCost   = cost{800, 40, 4000}
	latticeCost    = cost{560_000, 0, 0}
)

var hints = map[string]hint{
	arithmetic + "mulHint":            {product, productCost},
	arithmetic + "polyMvHint":         {evaluate, evaluationCost},
	arithmetic + "subPaddingHint":     {padding, paddingCost},
	arithmetic + "smallMulHint":       {smallProduct, smallCost},
	arithmetic + "smallCheckZeroHint": {smallQuotient, smallCost},
	arithmetic + "InverseHint":        {inverse, divisionCost},
	arithmetic + "DivHint":            {quotient, divisionCost},

	curves + "ratioHint":           {slope(2, givenSlope), divisionCost},
	curves + "tangentHint":         {slope(2, tangent), divisionCost},
	curves + "tangentHintA":        {slope(3, tangentWithA), divisionCost},
	curves + "unifiedSlopeHint":    {slope(4, chordOrTangent), divisionCost},
	curves + "bjSlopeHint":         {slope(5, brierJoye), divisionCost},
	curves + "implicitTangentHint": {slope(4, tangentAtSum), divisionCost},
	curves + "implicitChordHint":   {slope(8, chordFromDouble), divisionCost},
	curves + "combChainLambdaHint": {slope(6, chordFromSum), divisionCost},

	algebra + "fields_bn254.inverseE2Hint":    {quadraticDivision(bn254Base, 2), divisionCost},
	algebra + "fields_bn254.divE2Hint":        {quadraticDivision(bn254Base, 4), divisionCost},
	algebra + "fields_bls12381.inverseE2Hint": {quadraticDivision(bls12381Base, 2), divisionCost},
	algebra + "fields_bls12381.divE2Hint":     {quadraticDivision(bls12381Base, 4), divisionCost},

	curves + "rationalReconstructExt":                {ratio, latticeCost},
	algebra + "sw_bn254.rationalReconstructExtG2":    {ratio, latticeCost},
	algebra + "sw_bls12381.rationalReconstructExtG2": {ratio, latticeCost},
	algebra + "sw_bw6761.rationalReconstructExtG2":   {ratio, latticeCost},
}
