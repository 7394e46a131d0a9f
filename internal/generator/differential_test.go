package generator_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gnitro/gnitro/internal/generator/field"
)

// randomValues are edge values, small numbers, and numbers of any size.
func randomValues(random *rand.Rand, f *field.Field, count int) []*big.Int {
	values, edges := make([]*big.Int, count), edgeValues(f)
	for i := range values {
		wide := field.Element{random.Uint64(), random.Uint64(), random.Uint64(), random.Uint64()}
		values[i] = pick(random, []*big.Int{
			pick(random, edges), big.NewInt(random.Int64N(40) - 8), wide.Big(), new(big.Int).Rsh(wide.Big(), random.UintN(256)),
		})
	}
	return values
}

func TestRandomCircuits(t *testing.T) {
	t.Parallel()
	compilers := allCircoms(t)
	for seed := range seeds(t, 16) {
		random := rand.New(rand.NewPCG(seed, 1))
		to := compilers[seed%uint64(len(compilers))].target(pick(random, fields), random.IntN(3))
		t.Run(fmt.Sprint(seed, ",", to), func(t *testing.T) {
			t.Parallel()
			source := randomCircuit(random, to)
			defer func() {
				if t.Failed() {
					t.Log(source)
				}
			}()
			g := compile(t, to.build(t, source))
			// Inputs that fail an assert are compared too, but only the others reach every wire.
			const witnesses, attempts = 20, 400
			for found, attempt := 0, 0; found < witnesses && attempt < attempts; attempt++ {
				in := signals{"in": randomValues(random, to.field, 5)}
				if to.version >= "2.2.0" {
					in["p"] = randomValues(random, to.field, 3)
				}
				if _, err := g.agree(t, encode(t, in)); err == nil {
					found++
				}
				if attempt == attempts-1 && found == 0 {
					t.Skip("no input satisfies this circuit")
				}
			}
		})
	}
}

// operatorFunctions apply every operator to the expressions LEFT and RIGHT.
const operatorFunctions = `
function NAME(x, y) {
    var quotient = RIGHT == 0 ? 0 : LEFT / RIGHT;
    var integerQuotient = RIGHT == 0 ? 0 : LEFT \ RIGHT;
    var remainder = RIGHT == 0 ? 0 : LEFT % RIGHT;
    var choice = LEFT ? RIGHT : 5;
    return [
        LEFT + RIGHT, LEFT - RIGHT, LEFT * RIGHT, quotient, integerQuotient, remainder, LEFT ** RIGHT, LEFT << RIGHT,
        LEFT >> RIGHT, LEFT & RIGHT, LEFT | RIGHT, LEFT ^ RIGHT, LEFT == RIGHT, LEFT != RIGHT, LEFT < RIGHT, LEFT > RIGHT,
        LEFT <= RIGHT, LEFT >= RIGHT, LEFT && RIGHT, LEFT || RIGHT, -LEFT, !LEFT, ~LEFT, choice
    ];
}

// The compiler cannot unroll this loop, so the operators stay in a function.
function NAMEInLoop(x, y, turns) {
    var results[24];
    for (var i = 0; i < 24; i++) { results[i] = 0; }
    for (var i = 0; i < turns; i++) { results = NAME(x, y); }
    return results;
}
`

// operands has LEFT and RIGHT for each NAME. circom's arithmetic converts its operands in place, so it matters whether
// they are at one address, and whether they are temporaries.
var operands = [][3]string{{"all", "x", "y"}, {"same", "x", "x"}, {"temporary", "(x + 0)", "(y + 0)"}}

// operatorCircuit has the inputs x, y, and turns, which is 1.
const operatorCircuit = `pragma circom 2.0.0;
FUNCTIONS
template Operators() {
    signal input x, y, turns;
    signal output out[PAIRS][24];
    signal output unguarded <-- x / y;
    var results[24];
STATEMENTS
}

component main = Operators();
`

// operatorSource returns a circuit with the given calls, each of which fills a row of outputs.
func operatorSource(calls []string) string {
	var statements strings.Builder
	for row, call := range calls {
		fmt.Fprintf(&statements, "    results = %s; for (var i = 0; i < 24; i++) { out[%d][i] <-- results[i]; }\n", call, row)
	}
	var functions strings.Builder
	for _, o := range operands {
		functions.WriteString(strings.NewReplacer("NAME", o[0], "LEFT", o[1], "RIGHT", o[2]).Replace(operatorFunctions))
	}
	return strings.NewReplacer(
		"FUNCTIONS", functions.String(), "PAIRS", fmt.Sprint(len(calls)), "STATEMENTS", statements.String(),
	).Replace(operatorCircuit)
}

func operatorInput(t *testing.T, x, y *big.Int) []byte {
	return encode(t, signals{"x": {x}, "y": {y}, "turns": {big.NewInt(1)}})
}

// narrowed is an expression of known range, as the compiler keeps in a machine word. Half of them can be negative.
func narrowed(random *rand.Rand, input string) string {
	bits := pick(random, []uint{1, 1, 5, 8, 15, 30, 31, 32, 33, 61, 62, 63, 64, 65, 127, 128, 253})
	size := new(big.Int).Lsh(big.NewInt(1), bits)
	offset := pick(random, []*big.Int{new(big.Int), new(big.Int), new(big.Int).Rsh(size, 1), size})
	return fmt.Sprintf("(%s & %v) - %v", input, new(big.Int).Sub(size, big.NewInt(1)), offset)
}

func TestOperatorsOnEdgeValues(t *testing.T) {
	t.Parallel()
	// Unless there is time for all, each field takes half of the pairs of inputs.
	for half, f := range fields {
		to, edges := latestCircom(t).target(f, 0), edgeValues(f)
		t.Run("two inputs,"+to.String(), func(t *testing.T) {
			t.Parallel()
			// The .wasm keeps a product in Montgomery form.
			g := compile(t, to.build(t, operatorSource([]string{"all(x, y)", "allInLoop(x, y, turns)", "temporary(x * turns, y * turns)"})))
			for i, x := range edges {
				for j, y := range edges {
					if (i+j)%2 == half || largeCircuits() {
						g.witness(t, operatorInput(t, x, y))
					}
				}
			}
		})
		t.Run("input and constant,"+to.String(), func(t *testing.T) {
			t.Parallel()
			calls := []string{"same(x, x)", "sameInLoop(x, x, turns)", "same(x * turns, x)", "sameInLoop(x * turns, x, turns)"}
			for _, constant := range edges {
				calls = append(calls, fmt.Sprintf("all(x, %v)", constant), fmt.Sprintf("all(%v, x)", constant))
				if constant.BitLen() < 10 { // circom itself computes these, and does not finish a shift by a large constant.
					calls = append(calls, fmt.Sprintf("same(%v, x)", constant))
				}
			}
			g := compile(t, to.build(t, operatorSource(calls)))
			for _, x := range edges {
				g.witness(t, operatorInput(t, x, x))
			}
		})
	}
}

func TestOperatorsOnNarrowValues(t *testing.T) {
	t.Parallel()
	for seed := range seeds(t, 2) {
		to, random := latestCircom(t).target(fields[seed%2], 0), rand.New(rand.NewPCG(seed, 2))
		t.Run(fmt.Sprint(seed, ",", to), func(t *testing.T) {
			t.Parallel()
			edges := edgeValues(to.field)
			var calls []string
			for range 20 {
				x, y := narrowed(random, "x"), narrowed(random, "y")
				calls = append(calls,
					fmt.Sprintf("all(%s, %s)", x, y), fmt.Sprintf("all(%s, y)", x), fmt.Sprintf("all(x, %s)", y),
					fmt.Sprintf("all(%s, %v)", x, pick(random, edges)), fmt.Sprintf("all(%v, %s)", pick(random, edges), y),
					fmt.Sprintf("allInLoop(%s, %s, turns)", x, y), fmt.Sprintf("same(%s, y)", x))
			}
			g := compile(t, to.build(t, operatorSource(calls)))
			for _, x := range edges {
				g.witness(t, operatorInput(t, x, pick(random, edges)))
			}
		})
	}
}
