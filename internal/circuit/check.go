package circuit

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"

	"github.com/consensys/gnark/constraint"

	"github.com/gnitro/gnitro/internal/gnarktypes"
)

// LastPosition comes after the Position of every instruction.
const LastPosition = math.MaxUint32

// Position counts instructions level by level, which is the order in which gnark solves on one core.
// Of several failures, gnark reports the one with the least.
func (s *System[F]) Position(instruction uint32) uint32 {
	if order := s.order(); int(instruction) < len(order) {
		return order[instruction]
	}
	return instruction // Check reports why the original cannot be read.
}

func levelOrder(core *constraint.System) []uint32 {
	order := make([]uint32, len(core.Instructions))
	var next uint32
	for _, level := range core.Levels {
		for _, instruction := range level {
			order[instruction] = next
			next++
		}
	}
	return order
}

// Evaluate sets z to a linear expression's value.
func (s *System[F]) Evaluate(z, scratch *F, terms []constraint.Term, wires []F) {
	var zero F
	*z = zero
	for i, t := range terms {
		coefficient := &s.Coefficients[t.CID]
		switch {
		case IsConstant(t):
			s.Field.Add(z, z, coefficient)
		case t.CID == constraint.CoeffIdOne && i == 0:
			*z = wires[t.VID]
		case t.CID == constraint.CoeffIdOne:
			s.Field.Add(z, z, &wires[t.VID])
		default:
			s.Field.Add(z, z, s.Field.Mul(scratch, coefficient, &wires[t.VID]))
		}
	}
}

// Check returns the error for the first constraint that the wires break, among those before a Position.
// That is the one that gnark's solver names. Values are shown only with reveal.
func (s *System[F]) Check(wires []F, before uint32, reveal bool) error {
	var (
		mutex  sync.Mutex
		row    = -1
		values [3]F
		first  = before
	)
	scratch := sync.Pool{New: func() any { return new([4]F) }}
	if err := s.eachRow(func(instruction, candidate int, expressions [3]constraint.LinearExpression) error {
		v := scratch.Get().(*[4]F)
		defer scratch.Put(v)
		for i, terms := range expressions {
			s.Evaluate(&v[i], &v[3], terms, wires)
		}
		if *s.Field.Mul(&v[3], &v[0], &v[1]) != v[2] {
			mutex.Lock()
			defer mutex.Unlock()
			if position := s.Position(uint32(instruction)); position < first {
				first, row, values = position, candidate, [3]F(v[:3])
			}
		}
		return nil
	}); err != nil || row < 0 {
		return err
	}
	if !reveal {
		return s.Unsatisfied(row, nil, nil)
	}
	cause := fmt.Errorf("%v ⋅ %v != %v", &values[0], &values[1], &values[2])
	return s.Unsatisfied(row, cause, func(terms []constraint.Term) string { return s.Show(terms, wires) })
}

// Unsatisfied builds gnark's error for a row, with the circuit's debug information if it has any.
// Where cause and show are nil, it holds no wire's value.
func (s *System[F]) Unsatisfied(row int, cause error, show func([]constraint.Term) string) error {
	u := gnarktypes.Unsatisfied{CID: row, Err: cause}
	if cause == nil {
		u.Err = errors.New("its values are hidden")
	}
	if show == nil {
		show = func([]constraint.Term) string { return "<hidden>" }
	}
	original, err := s.Original()
	if err != nil {
		return errors.Join(gnarktypes.NewUnsatisfied(s.Curve, u), err)
	}
	core := original.Core
	if entry, ok := core.MDebug[row]; ok {
		text := Format(core, core.DebugInfo[entry], show)
		u.DebugInfo = &text
	}
	return gnarktypes.NewUnsatisfied(s.Curve, u)
}

// Show returns a linear expression's value as gnark prints it.
func (s *System[F]) Show(terms []constraint.Term, wires []F) string {
	value := new(F)
	s.Evaluate(value, new(F), terms, wires)
	return fmt.Sprint(value)
}

// Format fills in a line of api.Println or of debug information.
func Format(core *constraint.System, entry constraint.LogEntry, show func([]constraint.Term) string) string {
	var arguments []any
	for _, terms := range entry.ToResolve {
		arguments = append(arguments, show(terms))
	}
	if len(entry.Stack) > 0 {
		var stack strings.Builder
		symbols := &core.SymbolTable
		for _, frame := range entry.Stack {
			location := symbols.Locations[frame]
			function := symbols.Functions[location.FunctionID]
			fmt.Fprintf(&stack, "%s\n\t%s:%d\n", function.Name, function.Filename, location.Line)
		}
		arguments = append(arguments, stack.String())
	}
	return fmt.Sprintf(entry.Format, arguments...)
}
