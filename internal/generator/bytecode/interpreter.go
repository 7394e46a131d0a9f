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

	memory           []field.Element
	used             int    // How much of memory's capacity any call has used.
	bottom, stack    uint32 // Addresses.
	depth            int
	untilPoll, polls int
	stopped          func() bool
}

// NewInterpreter returns one for a single goroutine.
func NewInterpreter(f *field.Field, image *Image) *Interpreter {
	return &Interpreter{field: f, image: image, memory: slices.Clone(image.Constants)}
}

// Frame returns n elements for the caller to fill: the old contents of the result, and then the arguments.
func (p *Interpreter) Frame(n int) []field.Element {
	first := len(p.image.Constants)
	p.memory = p.memory[:first]
	p.grow(first + n + 1)
	return p.memory[first : first+n]
}

// Call runs a function on the last Frame, and returns its result. It asks stopped from time to time.
func (p *Interpreter) Call(entry, results int, stopped func() bool) ([]field.Element, error) {
	first := len(p.image.Constants)
	result := uint32(memoryBase + first*wasm.ElementSize)
	p.bottom = result + uint32(results*wasm.ElementSize)
	p.stack, p.depth, p.untilPoll, p.polls, p.stopped = p.bottom, 0, jumpsPerPoll, 0, stopped
	_, err := p.run(entry, result, uint32(results))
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
	if position >= maxElements {
		return ErrUndefined
	}
	p.grow(int(position) + 1)
	return nil
}

func (p *Interpreter) poll() error {
	p.untilPoll = jumpsPerPoll
	if p.polls++; p.polls > maxPolls {
		return ErrLimit
	} else if p.stopped() {
		return ErrStopped
	}
	return nil
}

type registers [Registers]uint32

func (r *registers) value(o Operand) uint32 { return r[uint8(o.Register)] + uint32(o.Offset) }

// position divides an operand's address by 40, the size of an element. It multiplies by the inverse of 5 and
// rotates, so an address between two elements gives a position beyond any memory.
func (r *registers) position(o Operand) uint32 { return bits.RotateLeft32(r.value(o)*0xcccccccd, -3) }

func (p *Interpreter) run(pc int, first, second uint32) (result uint32, err error) {
	r := registers{1: first, 2: second}
	code := p.image.Code
	for {
		in := &code[pc]
		pc++
		if in.Op < Nop {
			if pc, err = p.runElements(&r, pc-1); err != nil {
				return 0, err
			}
			continue
		}
		a, d := r.value(in.A), &r[uint8(in.D.Register)]
		switch in.Op {
		case Nop:
		case Move:
			*d = a
		case MulAdd:
			if *d = a*uint32(in.X) + r.value(in.B); in.Variant == IsAddress && *d < p.bottom {
				return 0, ErrUndefined
			}
		case Integer:
			value, ok := in.Compute(uint64(a), uint64(r.value(in.B)))
			if *d = uint32(value); !ok {
				return 0, ErrFailed
			}
		case GetStack:
			*d = p.stack
		case SetStack:
			p.stack = a
		case Reserve:
			*d, p.stack = p.stack, p.stack+a
			if p.reach(uint64(p.stack-memoryBase)/wasm.ElementSize) != nil {
				return 0, ErrLimit
			}
		case Jump, JumpIfZero, JumpIfNonZero:
			if in.Op == Jump || (a == 0) == (in.Op == JumpIfZero) {
				pc = int(in.X)
			}
			err = p.count()
		case Call:
			*d, err = p.call(int(in.X), a, r.value(in.B))
		case Return:
			return a, nil
		default:
			return 0, ErrFailed
		}
		if err != nil {
			return 0, err
		}
	}
}

func (p *Interpreter) count() error {
	if p.untilPoll--; p.untilPoll > 0 {
		return nil
	}
	return p.poll()
}

func (p *Interpreter) call(entry int, first, second uint32) (uint32, error) {
	if p.depth++; p.depth > maxDepth {
		return 0, ErrLimit
	} else if err := p.count(); err != nil {
		return 0, err
	}
	result, err := p.run(entry, first, second)
	p.depth--
	return result, err
}
