package solver

import (
	"errors"
	"reflect"
	"sync"

	gnarksolver "github.com/consensys/gnark/constraint/solver"

	"github.com/gnitro/gnitro/internal/support/guard"
)

// fastForms are those that a user has registered for a hint. Either may be nil.
type fastForms[F comparable] struct {
	onWords    func(inputs, outputs []uint64) bool
	onElements func(inputs, outputs []F) bool
}

// formKey names a fast form by its hint's code, and by the type of its values.
type formKey struct {
	hint   uintptr
	values reflect.Type
}

// registeredForms has a func(inputs, outputs []T) bool for each formKey.
var registeredForms sync.Map

func keyOf[T comparable](hint gnarksolver.Hint) formKey {
	return formKey{reflect.ValueOf(hint).Pointer(), reflect.TypeFor[T]()}
}

// RegisterForm gives a hint a fast form, where T is uint64 or a field's element. It replaces an earlier
// form on the same T.
func RegisterForm[T comparable](hint gnarksolver.Hint, form func(inputs, outputs []T) bool) {
	registeredForms.Store(keyOf[T](hint), form)
}

func registeredForm[T comparable](hint gnarksolver.Hint) func(inputs, outputs []T) bool {
	stored, _ := registeredForms.Load(keyOf[T](hint))
	form, _ := stored.(func(inputs, outputs []T) bool)
	return form
}

func fastFormsOf[F comparable](hint gnarksolver.Hint) fastForms[F] {
	return fastForms[F]{registeredForm[uint64](hint), registeredForm[F](hint)}
}

// hasFastForm reports whether a hint, which may be nil, has one on words or on any field's elements.
func hasFastForm(hint gnarksolver.Hint) (has bool) {
	for key := range registeredForms.Range {
		has = has || key.(formKey).hint == reflect.ValueOf(hint).Pointer()
	}
	return has
}

// callFast tries the form on words, and then that on elements. It is not done if both decline, or if the call is wide.
func (m *machine[F]) callFast(h *boundHint[F], c hintCall) (done bool, err error) {
	if c.wide != nil {
		return false, nil
	}
	if h.fast.onWords != nil {
		done, err = m.callOnWords(h.fast.onWords, c.in, c.out)
	}
	if h.fast.onElements != nil && !done && err == nil {
		done, err = m.callOnElements(h.fast.onElements, c.in, c.out)
	}
	if err != nil {
		return true, &HintError{h.name, err}
	}
	return done, nil
}

func callForm[T comparable](form func(inputs, outputs []T) bool, inputs, outputs []T) (done bool, err error) {
	clear(outputs)
	err = guard.Recover(func() error {
		done = form(inputs[:len(inputs):len(inputs)], outputs[:len(outputs):len(outputs)])
		return nil
	})
	return done, err
}

func (m *machine[F]) callOnWords(form func(inputs, outputs []uint64) bool, in []uint32, out wireRange) (done bool, err error) {
	s := &m.hints
	s.unsigned = resize(s.unsigned, len(in)+int(out.count))
	inputs, outputs := s.unsigned[:len(in)], s.unsigned[len(in):]
	for i, reference := range in {
		var fits bool
		if inputs[i], fits = m.unsigned(reference); !fits {
			return false, nil
		}
	}
	if done, err = callForm(form, inputs, outputs); done {
		for i, value := range outputs {
			m.setUnsigned(out.first+uint32(i), value)
		}
	}
	return done, err
}

var errUnreduced = errors.New("its form on elements wrote limbs that are not below the modulus")

func (m *machine[F]) callOnElements(form func(inputs, outputs []F) bool, in []uint32, out wireRange) (done bool, err error) {
	z, words := m.outputs(out)
	if done, err = callForm(form, m.gather(in), z); !done {
		return false, err
	}
	for i := range z {
		if !m.convert.isReduced(&z[i]) {
			return true, errUnreduced
		}
		words[i] = m.convert.narrow(&z[i], &m.term)
	}
	return true, nil
}
