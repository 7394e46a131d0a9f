package ptx

// accumulator is a running sum of 64-bit products, kept as two numbers. One takes the products that
// start at even limbs and the other those at odd limbs. Within each, a row's products do not
// overlap, so a row is one carry chain whose (lo, hi) pairs the assembler fuses into IMAD.WIDE.
//
// After row i the sum is below 2^(32·(i + Limbs + 1)), so no carry ever passes limb i + Limbs.
type accumulator struct {
	field   Field
	program *Program
	limbs   [2][]Operand // By parity, then by position. "0" until written.
}

func newAccumulator(f Field, p *Program) *accumulator {
	a := &accumulator{field: f, program: p}
	for parity := range a.limbs {
		for range 2 * f.Limbs {
			a.limbs[parity] = append(a.limbs[parity], "0")
		}
	}
	return a
}

// addRow adds x·y[j]·2^(32·(row + j)) for every j from first on.
func (a *accumulator) addRow(row int, x Operand, y []Operand, first int) {
	for _, j := range []int{first, first + 1} {
		a.program.newChain()
		a.addAlternate(row, x, y, j, false)
	}
}

// addAlternate is addRow for j = first, first + 2, and so on.
func (a *accumulator) addAlternate(row int, x Operand, y []Operand, first int, carry bool) {
	limbs, top := a.limbs[(row+first)%2], row+a.field.Limbs
	at := row + first
	for j := first; j < len(y); j += 2 {
		for _, half := range []string{".lo", ".hi"} {
			switch {
			case y[j] == "0": // A zero limb of the modulus only hands the carry on.
				if carry {
					limbs[at] = a.program.emit(carried("add", "", true, at < top), limbs[at], "0")
				}
			case !carry && limbs[at] == "0":
				limbs[at] = a.program.emit("mul"+half+".u32", x, y[j])
			default:
				limbs[at] = a.program.emit(carried("mad", half, carry, at < top), x, y[j], limbs[at])
				carry = true
			}
			at++
		}
	}
	if carry && at == top {
		limbs[top] = a.program.emit("addc.u32", limbs[top], "0")
	}
}

// reduce adds the multiple of the modulus that clears limb row. The two halves of that limb are
// added first, and their carry enters the chain that starts one limb higher.
func (a *accumulator) reduce(row int) {
	p, aligned, other := a.program, a.limbs[row%2], a.limbs[1-row%2]
	p.newChain()
	carry := other[row] != "0"
	if carry {
		aligned[row] = p.emit("add.cc.u32", aligned[row], other[row])
	}
	modulus := a.field.modulus()
	if modulus[0] != "1" {
		m := p.emit("mul.lo.u32", aligned[row], literal(uint32(a.field.NegatedInverse())))
		a.addAlternate(row, m, modulus, 1, carry)
		p.newChain()
		a.addAlternate(row, m, modulus, 0, false)
		return
	}

	// With a lowest limb of 1, m is minus this limb, and its first product is m itself. The assembler
	// would fold a plain negation into each low half, which then no longer fuses with its high half.
	m := p.emit("not.b32", p.emit("sub.u32", aligned[row], "1"))
	a.addAlternate(row, m, modulus, 1, carry)
	p.newChain()
	p.emit("add.cc.u32", aligned[row], m)
	aligned[row+1] = p.emit("addc.cc.u32", aligned[row+1], "0")
	a.addAlternate(row, m, modulus, 2, true)
}

// result is the sum over R once every row is reduced. It is below 2p.
func (a *accumulator) result() []Operand {
	n := a.field.Limbs
	return a.program.ripple("add", a.limbs[0][n:], a.limbs[1][n:])
}
