package program

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/gnitro/gnitro/internal/generator/bytecode"
	"github.com/gnitro/gnitro/internal/generator/field"
)

// Program computes the wires from the inputs. It is safe for concurrent use.
type Program struct {
	field         *field.Field
	inputs, wires int
	// How many slots there are for words, and for wide values other than wires. The constants are among them.
	wordSlots, wideSlots int
	parallelism          int // More workers than this would only wait.

	code       []uint32
	tasks      []task // The last only ends the one before.
	successors []uint32
	words      []int64         // The first word slots.
	constants  []field.Element // The wide slots after the inputs.
	calls      []callSite
	failures   []Failure
	image      bytecode.Image

	// idle has the workspaces of earlier runs. A sync.Pool would hide one from the other cores and drop it at a
	// collection, and a new one costs a page fault for every page.
	idle      []*workspace
	idleMutex sync.Mutex
}

// task says where its instructions and its successors start.
type task struct{ Code, Successors uint32 }

type callSite struct{ Entry, Results, Rank uint32 }

// Inputs is the number of input values.
func (p *Program) Inputs() int { return p.inputs }

// Wires includes the constant wire.
func (p *Program) Wires() int { return p.wires }

// Finish compiles a program with no calls. The first wire must be the constant 1. The Builder is of no more use.
func (b *Builder) Finish(ctx context.Context, wires []Value) (*Program, error) {
	return b.FinishWith(ctx, wires, bytecode.Image{})
}

// FinishWith is Finish for a program that calls functions of an image.
func (b *Builder) FinishWith(ctx context.Context, wires []Value, image bytecode.Image) (*Program, error) {
	if b.err != nil {
		return nil, b.err
	} else if len(wires) == 0 || wires[0] != One {
		return nil, errors.New("its first wire is not the constant 1")
	}
	p := &Program{field: b.field, inputs: b.inputs, wires: len(wires), failures: b.failures, image: image}
	l, err := b.lower(ctx, wires, p)
	if err != nil {
		return nil, err
	} else if b.err != nil {
		return nil, b.err
	}
	// The graph is the larger part of the memory in use.
	b.pages, l.held, l.uses = nil, nil, nil
	if uint64(2*len(l.steps))+uint64(len(l.operands)) > math.MaxUint32 {
		return nil, errors.New("its code would exceed 16 GiB")
	}
	tasks := l.schedule()
	if l.assignSlots(tasks); max(p.wordSlots, p.wires+p.wideSlots) > maxSlots {
		return nil, fmt.Errorf("it has more than %d values", maxSlots)
	}
	l.writeCode(tasks)
	return p, ctx.Err()
}

// assignSlots gives each result its own, in the order of the tasks, so that cores seldom write to the same cache line.
func (l *lowering) assignSlots(tasks [][]stepID) {
	p := l.program
	for i := range l.steps {
		if s := &l.steps[i]; s.op == given && s.form == asWord {
			s.slot = s.immediate
		} else if s.op == given {
			s.slot = uint32(p.wires) + s.immediate
		}
	}
	p.wordSlots, p.wideSlots = len(p.words), p.inputs+len(p.constants)
	for _, steps := range tasks {
		for _, id := range steps {
			switch s := &l.steps[id]; {
			case s.slot != 0, s.op == check, s.op == call:
			case s.form == asWord:
				s.slot = uint32(p.wordSlots)
				p.wordSlots++
			default:
				s.slot = uint32(p.wires + p.wideSlots)
				p.wideSlots++
			}
		}
	}
}

func (l *lowering) writeCode(tasks [][]stepID) {
	p := l.program
	p.code = make([]uint32, 0, 2*len(l.steps)+len(l.operands))
	for task, steps := range tasks {
		for _, id := range steps {
			s := &l.steps[id]
			if p.code = append(p.code, s.slot<<opcodeBits|uint32(s.op)); s.op.hasImmediate() {
				p.code = append(p.code, s.immediate)
			}
			for _, operand := range l.operandsOf(id) {
				p.code = append(p.code, l.steps[operand].slot)
			}
		}
		p.tasks[task+1].Code = uint32(len(p.code))
	}
}
