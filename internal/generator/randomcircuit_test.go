package generator_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
)

// Every random function and template has these variables.
const (
	scalars   = 3 // v0, v1 and v2.
	arraySize = 8 // Of a, a power of two. There are also the loop counters i0 and i1.
)

// maxSteps bounds the estimated statements that one call of a random function runs.
const maxSteps = 1500

var (
	totalOperators = strings.Fields("+ + + - - * * & & | ^ == != < > <= >= && ||")
	masks          = strings.Fields("1 3 255 65535 0x7fffffff 0xffffffff 0x3fffffffffffffff 0xffffffffffffffff 0x1ffffffffffffffffffffffffffffff")
)

// author writes a random circuit that circom accepts, and that ends on every input.
type author struct {
	strings.Builder
	random    *rand.Rand
	version   string // Of circom.
	constants []*big.Int
	functions []function
	templates []template
	names     int // Counts those made so far.
}

// function takes x, y and an array b. It never assigns to them.
type function struct {
	name         string
	returnsArray bool
	// recursive ones first take the depth that is left. It is a constant, since circom takes both sides of other conditions.
	recursive bool
	// partial ones can fail. circom itself would then fail on constant arguments, so their x depends on the input.
	partial bool
	steps   int
}

// template has a parameter n, the inputs in[3 + n], and the outputs out. From circom 2.2.0 it also has the buses p and q.
type template struct {
	name    string
	outputs int
}

// scope is what a statement can use.
type scope struct {
	function *function // Nil in a template.
	values   []string
	unknown  []string // Values that circom cannot compute. With none, nothing that can fail is written.
	depth    int      // Of blocks.
	turns    int      // Of the loops around it, at most.
	steps    *int
}

// randomCircuit returns a circuit whose main component has the input in[5], and from circom 2.2.0 the bus p of 3 values.
func randomCircuit(random *rand.Rand, to target) string {
	a := &author{random: random, version: to.version, constants: edgeValues(to.field)}
	a.line("pragma circom 2.0.0;")
	if a.hasBuses() {
		a.line("bus Pair() { signal x; signal y[2]; }")
	}
	for range 2 + random.IntN(4) {
		a.function()
	}
	for range 2 + random.IntN(3) {
		a.template()
	}
	a.line("component main = %s(2);", a.templates[len(a.templates)-1].name)
	return a.String()
}

func (a *author) hasBuses() bool { return a.version >= "2.2.0" }

func (a *author) line(format string, args ...any) { fmt.Fprintf(a, format+"\n", args...) }

func (a *author) oneIn(n int) bool { return a.random.IntN(n) == 0 }

func (a *author) name(prefix string) string {
	a.names++
	return fmt.Sprint(prefix, a.names)
}

func (a *author) function() {
	f := function{name: a.name("f"), returnsArray: a.oneIn(3), recursive: a.oneIn(4), partial: a.oneIn(3)}
	s := scope{function: &f, values: []string{"x", "y", "b[0]", "b[5]"}, turns: 1, steps: &f.steps}
	if f.partial {
		s.unknown = []string{"x"}
	}
	if f.recursive {
		a.line("function %s(depth, x, y, b) {", f.name)
		s.turns = 4
	} else {
		a.line("function %s(x, y, b) {", f.name)
	}
	s = a.variables(s)
	a.statements(s, 3)
	if f.recursive {
		a.line("if (depth > 0) { if (%s) { %s = %s(depth - 1, x + 1, %s, a); } }", a.condition(s), a.destination(s, f), f.name, a.expression(s, 1))
	}
	a.statements(s, 2)
	a.result(s)
	a.line("}")
	a.functions = append(a.functions, f)
}

func (a *author) result(s scope) {
	if s.function.returnsArray {
		a.line("return a;")
	} else {
		a.line("return %s + v0;", a.expression(s, 2))
	}
}

// variables declares and sets them, and returns a scope that has them.
func (a *author) variables(s scope) scope {
	for i := range scalars {
		a.line("var v%d = %s;", i, a.expression(s, 1))
	}
	a.line("var i0 = 0;\nvar i1 = 0;\nvar a[%d];", arraySize)
	for i := range arraySize {
		a.line("a[%d] = %s;", i, a.atom(s))
	}
	s.values = slices.Concat(s.values, []string{"v0", "v1", "v2", "v0", "v1", "v2", "a[0]", "a[3]", "a[7]"})
	return s
}

func (a *author) template() {
	t := template{a.name("T"), 4 + a.random.IntN(4)}
	a.line("template %s(n) {\nsignal input in[3 + n];\nsignal output out[%d];", t.name, t.outputs)
	signals := []string{"in[0]", "in[1]", "in[2]", "in[2 + n]"}
	if a.hasBuses() {
		a.line("input Pair() p;\noutput Pair() q;")
		signals = append(signals, "p.x", "p.y[1]")
	}
	s := scope{values: append(slices.Clone(signals), "n"), unknown: signals, turns: 1, steps: new(int)}
	s = a.variables(s)
	var results []string // Of subcomponents. The last output depends on all of them.
	for i := range t.outputs - 1 {
		a.statements(s, 2)
		if len(a.templates) > 0 && i%3 == 1 {
			outputs := a.components(s)
			results = append(results, outputs...)
			s.values, s.unknown = append(s.values, pick(a.random, outputs)), append(s.unknown, pick(a.random, outputs))
		}
		out := fmt.Sprintf("out[%d]", i)
		a.assignSignal(s, out)
		s.values, s.unknown = append(s.values, out), append(s.unknown, out)
	}
	a.line("var sum = v0 + 3 * v1 + 5 * v2;\nfor (var i = 0; i < %d; i++) { sum = 7 * sum + a[i]; }", arraySize)
	for _, result := range results {
		a.line("sum = 7 * sum + %s;", result)
	}
	a.line("out[%d] <-- sum;", t.outputs-1)
	if a.hasBuses() {
		a.assignSignal(s, "q.x")
		a.line("q.y <== p.y;")
	}
	a.line("}")
	a.templates = append(a.templates, t)
}

func (a *author) assignSignal(s scope, signal string) {
	x, y := pick(a.random, s.unknown), pick(a.random, s.unknown)
	switch a.random.IntN(8) {
	case 0:
		a.line("%s <== %s * (%s + %s) - %s;", signal, x, y, a.constant(), pick(a.random, s.unknown))
	case 1:
		a.line("%s <-- %s * %s;\n%[1]s === %[3]s * %[2]s;", signal, x, y)
	case 2:
		a.line("%s <-- %s != 0 ? 1 / %[2]s : 0;", signal, x)
	default:
		a.line("%s <-- %s;", signal, a.assigned(s, 3))
	}
}

// components adds some of an earlier template, and returns their outputs.
func (a *author) components(s scope) (outputs []string) {
	t, c := pick(a.random, a.templates), a.name("c")
	if a.version >= "2.1.0" && !a.hasBuses() && a.oneIn(3) {
		a.line("signal %s[%d] <== %s(0)([in[2], in[0] + 1, %s]);", c, t.outputs, t.name, pick(a.random, s.unknown))
		return []string{c + "[0]", fmt.Sprintf("%s[%d]", c, t.outputs-1)}
	}
	// With a step of 1 the components have different parameters and sizes, and circom calls them through a table.
	count, step := 1+a.random.IntN(2), a.random.IntN(2)
	a.line("component %s[%d];\nfor (var i = 0; i < %[2]d; i++) {\n%[1]s[i] = %[3]s(%d * i);", c, count, t.name, step)
	if a.hasBuses() && a.oneIn(2) {
		a.line("%s[i].p <== p;", c)
	} else if a.hasBuses() {
		a.line("%s[i].p.y <== p.y;\n%[1]s[i].p.x <-- %s;", c, a.expression(s, 1))
	}
	a.line("for (var j = 2 + %d * i; j > 0; j--) { %s[i].in[j] <-- a[j + i] + %s; }", step, c, a.atom(s))
	a.line("%s[i].in[0] <== %s;\n}", c, pick(a.random, s.unknown))
	for i := range count {
		for j := range t.outputs {
			outputs = append(outputs, fmt.Sprintf("%s[%d].out[%d]", c, i, j))
		}
		if a.hasBuses() {
			outputs = append(outputs, fmt.Sprintf("%s[%d].q.x", c, i), fmt.Sprintf("%s[%d].q.y[1]", c, i))
		}
	}
	return outputs
}

func (a *author) statements(s scope, most int) {
	for range 1 + a.random.IntN(most) {
		*s.steps += s.turns
		a.statement(s)
	}
}

func (a *author) statement(s scope) {
	inner := s
	inner.depth++
	switch kind := a.random.IntN(16); {
	case kind < 3 && s.depth < 3:
		a.line("if (%s) {", a.condition(s))
		a.statements(inner, 2)
		if s.function != nil && a.oneIn(3) {
			a.result(inner)
		}
		if a.oneIn(2) {
			a.line("} else {")
			a.statements(inner, 2)
		}
		a.line("}")
	case kind >= 3 && kind < 5 && s.depth < 2:
		i, bound := fmt.Sprint("i", s.depth), fmt.Sprint(1+a.random.IntN(4))
		if a.oneIn(2) {
			bound = fmt.Sprintf("(%s & 3)", a.expression(s, 1))
		}
		inner.values, inner.turns = slices.Concat(s.values, []string{i, "a[" + i + "]"}), 4*s.turns
		a.line("for (%s = 0; %[1]s < %s; %[1]s++) {", i, bound)
		a.statements(inner, 3)
		a.line("}")
	case kind >= 5 && kind < 8 && len(a.functions) > 0:
		a.call(s, pick(a.random, a.functions))
	case kind == 8 && len(s.unknown) > 0 && a.oneIn(2):
		a.line("assert((%s + %s) %% 53 != 11);", pick(a.random, s.unknown), a.atom(s))
	case kind == 9 && a.version >= "2.0.8":
		a.line(`log("value", %s, %s);`, a.atom(s), a.expression(s, 1))
	case kind == 9:
		a.line("log(%s);", a.atom(s))
	case kind == 10 || kind == 11:
		a.line("a[%s] = %s;", a.index(s), a.assigned(s, 2))
	case kind >= 13:
		a.line("v%d %s %s;", a.random.IntN(scalars), pick(a.random, strings.Fields("+= -= *= ^=")), a.expression(s, 2))
	default:
		a.line("v%d = %s;", a.random.IntN(scalars), a.assigned(s, 2))
	}
}

func (a *author) call(s scope, f function) {
	if f.partial && len(s.unknown) == 0 || f.steps*s.turns > maxSteps {
		return
	}
	*s.steps += f.steps * s.turns
	arguments := []string{a.expression(s, 1), a.expression(s, 1), "a"}
	if f.partial {
		arguments[0] = pick(a.random, s.unknown)
	}
	if f.recursive {
		arguments = slices.Insert(arguments, 0, "3")
	}
	a.line("%s = %s(%s);", a.destination(s, f), f.name, strings.Join(arguments, ", "))
}

func (a *author) destination(s scope, f function) string {
	if f.returnsArray {
		return "a"
	}
	if a.oneIn(4) {
		return "a[" + a.index(s) + "]"
	}
	return fmt.Sprint("v", a.random.IntN(scalars))
}

func (a *author) index(s scope) string {
	if a.oneIn(2) {
		return fmt.Sprint(a.random.IntN(arraySize))
	}
	return fmt.Sprintf(pick(a.random, []string{"%s & 7", "%s %% 8", "(%s & 3) + 4"}), a.atom(s))
}

// condition is true about as often as it is false.
func (a *author) condition(s scope) string {
	return fmt.Sprintf(pick(a.random, []string{"%s < %s", "(%s ^ %s) & 1", "%s >= %s", "(%s & 1) == (%s & 1)", "%s %% 3 != 0 && %s != 0"}),
		a.expression(s, 1), a.atom(s))
}

func (a *author) constant() string {
	if a.oneIn(2) {
		return fmt.Sprint(a.random.IntN(10))
	}
	return pick(a.random, a.constants).String()
}

func (a *author) atom(s scope) string {
	if a.oneIn(6) {
		return a.constant()
	}
	return pick(a.random, s.values)
}

// assigned is the right side of an assignment, which is the one place where every circom takes a ternary.
func (a *author) assigned(s scope, depth int) string {
	if depth > 0 && a.oneIn(4) {
		return fmt.Sprintf("(%s) ? %s : %s", a.expression(s, 1), a.expression(s, depth-1), a.expression(s, depth-1))
	}
	return a.expression(s, depth)
}

func (a *author) expression(s scope, depth int) string {
	if depth == 0 {
		return a.atom(s)
	}
	x, y := a.expression(s, a.random.IntN(depth)), a.expression(s, depth-1)
	switch kind := a.random.IntN(20); {
	case kind == 0:
		return fmt.Sprintf("(%s%s)", pick(a.random, []string{"-", "!", "~"}), y)
	case kind == 1:
		return fmt.Sprintf("((%s & %s) - %s)", y, pick(a.random, masks), pick(a.random, append(masks[:5:5], "0", "0", "0")))
	case kind == 2:
		return fmt.Sprintf("(%s %s ((%s & %s) + 1))", x, pick(a.random, []string{"/", `\`, "%"}), y, pick(a.random, masks))
	case kind == 3:
		return fmt.Sprintf("(%s %s (%s & 255))", x, pick(a.random, []string{"<<", ">>", "**"}), y)
	case kind == 4:
		return fmt.Sprintf("((%s >> %d) & %s)", y, a.random.IntN(pick(a.random, []int{8, 64, 256})), pick(a.random, masks))
	case kind == 5 && len(s.unknown) > 0:
		// Integer divisions trap on 0, so they are rarer.
		return fmt.Sprintf("(%s %s %s)", y, pick(a.random, strings.Fields(`/ / / / << << >> >> ** ** \ %`)), pick(a.random, s.unknown))
	case (kind == 6 || kind == 7) && slices.Contains(s.values, "a[0]"):
		return "a[" + a.index(s) + "]"
	case kind == 8 && s.function != nil:
		return "b[" + a.index(s) + "]"
	case kind == 8:
		return fmt.Sprintf("in[%s %% 3]", a.atom(s))
	}
	return fmt.Sprintf("(%s %s %s)", x, pick(a.random, totalOperators), y)
}
