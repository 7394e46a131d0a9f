// Package ptx writes Montgomery arithmetic on 32-bit limbs as straight-line PTX.
package ptx

import (
	"fmt"
	"slices"
	"strings"
)

// Operand is a register, an input "%n", or a decimal literal.
type Operand = string

// Instruction is one PTX instruction. Its first operand is the destination.
type Instruction struct {
	Op       string
	Operands []Operand
}

// Program computes one element from Inputs elements. Outputs are operands %0 to %(Limbs-1), and
// the inputs' limbs follow.
type Program struct {
	Name          string
	Limbs, Inputs int
	// Chains groups the instructions. The carry flag is never read across two chains.
	Chains    [][]Instruction
	registers int
}

// predicate is the one predicate register of a program.
const predicate = "q"

func (p *Program) register() Operand {
	p.registers++
	return fmt.Sprintf("t%d", p.registers-1)
}

// element returns the limbs of the output (0) or of an input (from 1).
func (p *Program) element(index int) []Operand {
	limbs := make([]Operand, p.Limbs)
	for i := range limbs {
		limbs[i] = fmt.Sprintf("%%%d", index*p.Limbs+i)
	}
	return limbs
}

func (p *Program) newChain() { p.Chains = append(p.Chains, nil) }

func (p *Program) emitTo(op string, operands ...Operand) {
	last := &p.Chains[len(p.Chains)-1]
	*last = append(*last, Instruction{op, operands})
}

// emit appends an instruction that writes a fresh register, and returns that.
func (p *Program) emit(op string, sources ...Operand) Operand {
	result := p.register()
	p.emitTo(op, slices.Concat([]Operand{result}, sources)...)
	return result
}

// carried spells an add, sub or mad that takes the carry in, hands it on, or both.
func carried(op, half string, in, out bool) string {
	if in {
		op += "c"
	}
	op += half
	if out {
		op += ".cc"
	}
	return op + ".u32"
}

// ripple adds or subtracts limb by limb in a new chain, and leaves the last carry in the flag.
func (p *Program) ripple(op string, a, b []Operand) []Operand {
	p.newChain()
	result := make([]Operand, len(a))
	for i := range a {
		result[i] = p.emit(carried(op, "", i > 0, true), a[i], b[i])
	}
	return result
}

// Source returns the program as a static C++ member function on arrays of limbs.
func (p *Program) Source() string {
	var parameters, outputs, inputs []string
	for i := range p.Limbs {
		outputs = append(outputs, fmt.Sprintf(`"=r"(z[%d])`, i))
	}
	for _, name := range "abcdefgh"[:p.Inputs] {
		parameters = append(parameters, fmt.Sprintf("const uint32_t* %c", name))
		for i := range p.Limbs {
			inputs = append(inputs, fmt.Sprintf(`"r"(%c[%d])`, name, i))
		}
	}
	var s strings.Builder
	fmt.Fprintf(&s, "  static DEVICE void %s(uint32_t* z, %s) {\n", p.Name, strings.Join(parameters, ", "))
	fmt.Fprintf(&s, "    asm(\"{ .reg .u32 t<%d>; .reg .pred %s;\\n\"\n", p.registers, predicate)
	for _, chain := range p.Chains {
		if len(chain) == 0 {
			continue
		}
		s.WriteString(`        "`)
		for _, in := range chain {
			fmt.Fprintf(&s, "%s %s; ", in.Op, strings.Join(in.Operands, ","))
		}
		s.WriteString("\\n\"\n")
	}
	fmt.Fprintf(&s, "        \"}\"\n        : %s\n        : %s);\n  }\n", strings.Join(outputs, ", "), strings.Join(inputs, ", "))
	return s.String()
}
