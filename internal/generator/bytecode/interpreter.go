package bytecode

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/gnitro/gnitro/internal/generator/field"
	"github.com/gnitro/gnitro/internal/generator/wasm"
)

// Undefined stands for memory that a call has not written. In the .wasm it holds what earlier code left there.
// It may be copied and computed with, but nothing may depend on it. No element has its top bit.
var Undefined = field.Element{3: 1 << 63}

// IsUndefined reports whether x is, or was computed from, Undefined.
func IsUndefined(x *field.Element) bool { return int64(x[3]) < 0 }

// The reasons for which a call gives up.
var (
	ErrUndefined = errors.New("a function reads a variable that was not set, or an index is out of range")
	ErrFailed    = errors.New("a function fails an assert or divides by zero")
	ErrLimit     = errors.New("a function needs more steps or more stack than a compiled one may have")
	ErrStopped   = errors.New("a function was stopped")
)

const (
	// memoryBase is the address of an Interpreter's first element. It is above any address in a module, so that
	// one which was not relocated is out of range.
	memoryBase  = 0xf000_0000
	maxElements = 1 << 22
	maxDepth    = 1 << 12

	// Jumps and calls are counted, since any long run has many. This many take about 100 µs.
	jumpsPerPoll = 1 << 13
	maxPolls     = 1 << 17
)

// Interpreter runs an Image's functions on plain integers. Its memory holds the constants, then a call's result,
// and then the stack.
type Interpreter struct {
	field *field.Field
	image *Image
	whole *wholeRun // Nil for the pure functions of a program.

	base             uint32 // The address of memory's first element.
	limit            uint64 // On the number of elements.
	frames           []*Frame
	memory           []field.Element
	used             int    // How much of memory's capacity any call has used.
	bottom, stack    uint32 // Addresses.
	depth            int
	untilPoll, polls int
	stopped          func() bool
}

// NewInterpreter returns one for a single goroutine.
func NewInterpreter(f *field.Field, image *Image) *Interpreter {
	return &Interpreter{field: f, image: image, base: memoryBase, limit: maxElements, memory: slices.Clone(image.Constants)}
}

// Arguments returns n elements for the caller to fill: the old contents of the result, and then the arguments.
func (p *Interpreter) Arguments(n int) []field.Element {
	first := len(p.image.Constants)
	p.memory = p.memory[:first]
	p.grow(first + n + 1)
	return p.memory[first : first+n]
}

// Call runs a function on the last Arguments, and returns its result. It asks stopped from time to time.
func (p *Interpreter) Call(entry, results int, stopped func() bool) ([]field.Element, error) {
	first := len(p.image.Constants)
	result := uint32(memoryBase + first*wasm.ElementSize)
	p.bottom = result + uint32(results*wasm.ElementSize)
	p.stack, p.depth, p.untilPoll, p.polls, p.stopped = p.bottom, 0, jumpsPerPoll, 0, stopped
	_, err := p.call(entry, uint64(result), uint64(results), 0)
	return p.memory[first : first+results], err
}

// Wipe clears all that the calls have left in memory.
func (p *Interpreter) Wipe() {
	clear(p.memory[len(p.image.Constants):max(p.used, len(p.memory))])
}

func (p *Interpreter) grow(n int) {
	old := len(p.memory)
	p.memory = slices.Grow(p.memory, max(n-old, 0))[:max(n, old)]
	for i := old; i < n; i++ {
		p.memory[i][3] = Undefined[3]
	}
	p.used = max(p.used, n)
}

// reach makes memory hold the given position, if that is within the limit.
func (p *Interpreter) reach(position uint64) error {
	if position >= p.limit {
		return ErrUndefined
	} else if position >= uint64(len(p.memory)) {
		p.grow(int(position) + 1)
	}
	return nil
}

func (p *Interpreter) poll() error {
	p.untilPoll = jumpsPerPoll
	if p.polls++; p.polls > maxPolls && p.whole == nil {
		return ErrLimit
	} else if p.stopped() {
		return ErrStopped
	}
	return nil
}

func (f *Frame) low(o Operand) uint32 { return uint32(f[uint8(o.Register)]) + uint32(o.Offset) }

// position divides an operand's address by 40, the size of an element. It multiplies by the inverse of 5 and
// rotates, so an address between two elements gives a position beyond any memory.
func (f *Frame) position(o Operand) uint32 { return bits.RotateLeft32(f.low(o)*0xcccccccd, -3) }

func (p *Interpreter) call(entry int, first, second, third uint64) (uint64, error) {
	if p.depth == maxDepth {
		return 0, ErrLimit
	} else if err := p.count(); err != nil {
		return 0, err
	} else if p.depth == len(p.frames) {
		p.frames = append(p.frames, new(Frame))
	}
	r, enter := p.frames[p.depth], &p.image.Code[entry]
	r[1], r[2], r[3] = first, second, third
	clear(r[1+enter.X : 1+enter.Variant])
	p.depth++
	result, err := p.run(r, entry+1)
	p.depth--
	return result, err
}

func (p *Interpreter) run(r *Frame, pc int) (result uint64, err error) {
	for code := p.image.Code; err == nil; {
		in := &code[pc]
		if in.Op < Nop {
			pc, err = p.runElements(r, pc)
			continue
		}
		pc++
		switch a := r.Value(in.A); in.Op {
		case Nop:
		case Move:
			r.Set(in.D, a)
		case MulAdd:
			value := uint32(a)*uint32(in.X) + r.low(in.B)
			if r.Set(in.D, uint64(value)); in.Variant == IsAddress && value < p.bottom {
				return 0, ErrUndefined
			}
		case Integer:
			value, ok := in.Compute(a, r.Value(in.B))
			if r.Set(in.D, value); !ok {
				return 0, ErrFailed
			}
		case GetStack:
			r.Set(in.D, uint64(p.stack))
		case SetStack:
			p.stack = uint32(a)
		case Reserve:
			r.Set(in.D, uint64(p.stack))
			if p.stack += uint32(a); p.reach(uint64(p.stack-p.base)/wasm.ElementSize) != nil {
				return 0, ErrLimit
			}
		case Jump, JumpIfZero, JumpIfNonZero:
			if in.Op == Jump || (a == 0) == (in.Op == JumpIfZero) {
				pc = int(in.X)
			}
			err = p.count()
		case Call:
			result, err = p.call(int(in.X), a, r.Value(in.B), 0)
			r.Set(in.D, result)
		case Return:
			return a, nil
		default:
			if p.whole == nil {
				return 0, ErrFailed
			}
			err = p.whole.execute(r, in)
		}
	}
	return 0, err
}

func (p *Interpreter) count() error {
	if p.untilPoll--; p.untilPoll > 0 {
		return nil
	}
	return p.poll()
}
