package ptx

import (
	"fmt"
	"math/big"
	"strconv"
)

// Field writes programs modulo an odd p, with R = 2^(32·Limbs). Values are below p, except in lazy ones.
type Field struct {
	Modulus *big.Int
	Limbs   int
}

// NewField pads the modulus to whole 64-bit words, as gnark-crypto does, and needs a spare bit there.
func NewField(modulus *big.Int) (Field, error) {
	if modulus.BitLen()%64 == 0 {
		return Field{}, fmt.Errorf("modulus %#x leaves no spare bit in its top word", modulus)
	}
	return Field{modulus, (modulus.BitLen() + 63) / 64 * 2}, nil
}

// R is the Montgomery radix.
func (f Field) R() *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(32*f.Limbs)) }

// Products is how many products one reduction has room for, up to 4: the most with (k + 1)·p < R.
// A square needs the room of two. Beyond 12 limbs, registers have room for no more than that.
func (f Field) Products() int {
	room := new(big.Int).Div(f.R(), f.Modulus)
	most := int64(4)
	if f.Limbs > 12 {
		most = 2
	}
	if room.Cmp(big.NewInt(most)) > 0 {
		return int(most)
	}
	return int(room.Int64()) - 1
}

// Split returns the limbs of x, least significant first.
func (f Field) Split(x *big.Int) []uint32 {
	limbs := make([]uint32, f.Limbs)
	for i := range limbs {
		limbs[i] = uint32(new(big.Int).Rsh(x, uint(32*i)).Uint64())
	}
	return limbs
}

// NegatedInverse is -1/p modulo 2^64.
func (f Field) NegatedInverse() uint64 {
	return -new(big.Int).ModInverse(f.Modulus, new(big.Int).Lsh(big.NewInt(1), 64)).Uint64()
}

// Programs returns all that the field has room for.
func (f Field) Programs() []*Program {
	programs := []*Program{f.add(), f.sub(), f.dot("mul", 1)}
	if f.Products() >= 2 {
		programs = append(programs, f.square(), f.dot("dot", 2))
	}
	if f.Products() >= 3 {
		programs = append(programs, f.lazyPrograms()...)
	}
	if f.Products() >= 4 {
		programs = append(programs, f.dot("dot4", 4))
	}
	return programs
}

func literal(x uint32) Operand { return strconv.FormatUint(uint64(x), 10) }

func (f Field) modulus() []Operand { return f.literals(f.Modulus) }

func (f Field) literals(x *big.Int) []Operand {
	limbs := make([]Operand, f.Limbs)
	for i, limb := range f.Split(x) {
		limbs[i] = literal(limb)
	}
	return limbs
}

func (f Field) program(name string, inputs int) *Program {
	return &Program{Name: name, Limbs: f.Limbs, Inputs: inputs}
}

// finish outputs x or x - p, whichever lies in [0, p), without a branch.
func (f Field) finish(p *Program, x []Operand) *Program { return below(p, x, f.modulus()) }

func below(p *Program, x, bound []Operand) *Program {
	reduced := p.ripple("sub", x, bound)
	borrow := p.emit("subc.u32", "0", "0")
	p.newChain()
	p.emitTo("setp.eq.u32", predicate, borrow, "0")
	for i, z := range p.element(0) {
		p.emitTo("selp.u32", z, reduced[i], x[i], predicate)
	}
	return p
}

func (f Field) add() *Program {
	p := f.program("add", 2)
	return f.finish(p, p.ripple("add", p.element(1), p.element(2)))
}

func (f Field) sub() *Program {
	p := f.program("sub", 2)
	difference := p.ripple("sub", p.element(1), p.element(2))
	borrow := p.emit("subc.u32", "0", "0")
	correction := f.modulus()
	for i := range correction {
		correction[i] = p.emit("and.b32", borrow, correction[i])
	}
	return output(p, p.ripple("add", difference, correction))
}

func output(p *Program, x []Operand) *Program {
	for i, z := range p.element(0) {
		p.emitTo("mov.u32", z, x[i])
	}
	return p
}

// lazyPrograms need 4p < R. kernels/field/lazy.cuh gives the range of each.
func (f Field) lazyPrograms() []*Program {
	twice := f.literals(new(big.Int).Lsh(f.Modulus, 1))
	add, sub, mul := f.program("add_lazy", 2), f.program("sub_lazy", 2), f.program("mul_lazy", 2)
	belowP, below2P := f.program("below_p", 1), f.program("below_2p", 1)
	return []*Program{
		output(add, add.ripple("add", add.element(1), add.element(2))),
		output(sub, sub.ripple("add", sub.ripple("sub", sub.element(1), sub.element(2)), twice)),
		output(mul, f.sumOfProducts(mul)),
		f.finish(belowP, belowP.element(1)),
		below(below2P, below2P.element(1), twice),
	}
}

// dot computes (a·b + c·d + …)/R with one reduction. It needs (terms + 1)·p < R.
func (f Field) dot(name string, terms int) *Program {
	p := f.program(name, 2*terms)
	return f.finish(p, f.sumOfProducts(p))
}

// sumOfProducts is below 2p. It is so even for a b below 4p, where 4p < R and there is one term.
func (f Field) sumOfProducts(p *Program) []Operand {
	sum := newAccumulator(f, p)
	for row := range f.Limbs {
		for term := range p.Inputs / 2 {
			sum.addRow(row, p.element(2*term + 2)[row], p.element(2*term+1), 0)
		}
		sum.reduce(row)
	}
	return sum.result()
}

// square computes a²/R. Row i is aᵢ times aᵢ and twice the limbs above it, so each cross product
// is taken once. The spare bit keeps the doubling within the top limb.
func (f Field) square() *Program {
	p := f.program("square", 1)
	a := p.element(1)
	p.newChain()
	doubled := make([]Operand, f.Limbs)
	for j := 2; j < f.Limbs; j++ {
		doubled[j] = p.emit("shf.l.wrap.b32", a[j-1], a[j], "1")
	}
	sum := newAccumulator(f, p)
	for row := range f.Limbs {
		doubled[row] = a[row]
		if row+1 < f.Limbs {
			doubled[row+1] = p.emit("shl.b32", a[row+1], "1")
		}
		sum.addRow(row, a[row], doubled, row)
		sum.reduce(row)
	}
	return f.finish(p, sum.result())
}
