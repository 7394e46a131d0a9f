package trace

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gnitro/gnitro/internal/generator/bytecode"
	"github.com/gnitro/gnitro/internal/generator/field"
	"github.com/gnitro/gnitro/internal/generator/program"
)

// maxMessageText bounds the messages of all asserts, in bytes.
const maxMessageText = 1 << 26

// asserts remembers the message of each assert, for each stack of calls that leads to it.
type asserts struct {
	sites    map[site]int   // They are numbered from 1.
	failures map[int]int    // By site.
	reasons  map[string]int // The failures that leave a witness to the .wasm itself.

	explaining bool
	text       int // The size of all messages so far.
}

// site is a place in a function, which was called from another site.
type site struct {
	caller   int
	function uint32
	pc       int
}

// siteOf numbers the place that the frame at a depth is in.
func (t *tracer) siteOf(depth int) int {
	f := t.frames[depth]
	if f.site == 0 && depth > 0 {
		f.site = t.siteOf(depth - 1)
	}
	s := site{f.site, f.index, f.pc}
	if t.sites[s] == 0 {
		t.sites[s] = len(t.sites) + 1
	}
	return t.sites[s]
}

// onPath is true where a condition holds, and also where the code being traced is not reached.
func (t *tracer) onPath(condition program.Value) program.Value {
	if t.reached == program.One {
		return t.Truth(condition)
	}
	return t.Apply(field.Lor, condition, t.Apply(field.Lnot, t.reached, program.Zero))
}

// require leaves to the .wasm itself the witnesses for which a condition is 0.
func (t *tracer) require(condition program.Value, otherwise string) {
	if condition = t.onPath(condition); condition == program.One {
		return
	}
	if _, found := t.reasons[otherwise]; !found {
		t.reasons[otherwise] = t.AddFailure(program.Failure{Message: otherwise})
	}
	t.Check(condition, t.reasons[otherwise])
}

// assert takes the position of the jump over the code that fails.
func (t *tracer) assert(f *frame, pc int, condition program.Value) error {
	if condition = t.onPath(condition); condition == program.One {
		return nil
	}
	f.pc = pc
	at := t.siteOf(t.depth - 1)
	if _, found := t.failures[at]; !found {
		failure, err := t.explain()
		if err != nil {
			return err
		}
		t.failures[at] = t.AddFailure(failure)
	}
	t.Check(condition, t.failures[at])
	return nil
}

// explain runs the code that follows a failed assert, on copies of the frames. Each function adds its line to
// the message and returns the error, until one raises it.
func (t *tracer) explain() (program.Failure, error) {
	if t.explaining {
		return program.Failure{}, errors.New("an assert's message has an assert")
	}
	t.explaining = true
	defer func() { t.explaining = false }()
	var result uint64
	var err error
	for depth := t.depth - 1; depth >= 0 && err == nil; depth-- {
		f := *t.frames[depth]
		if depth < t.depth-1 {
			f.Set(f.Code[f.pc].D, result)
		}
		result, err = t.execute(&f, f.pc+1, toEnd)
	}
	var raised *bytecode.Exception
	if !errors.As(err, &raised) || raised.Code == 0 {
		return program.Failure{}, cmp.Or(err, errors.New("a failed assert raises no exception"))
	} else if t.text += len(raised.Message); t.text > maxMessageText {
		return program.Failure{}, fmt.Errorf("the messages of its asserts have more than %d MiB", maxMessageText>>20)
	}
	return *raised, nil
}
