package circuit

import (
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strings"

	"github.com/consensys/gnark"
	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/constraint/solver"
)

// HintID returns the id under which the system calls the hint of the given name.
func (s *Summary) HintID(name string) (solver.HintID, bool) {
	for id, known := range s.Hints {
		if known == name {
			return id, true
		}
	}
	return 0, false
}

// IsPlaceholder reports whether the linked gnark supplies a hint by itself as it solves, as it does
// GKR's up to v0.14.
func IsPlaceholder(hint string) bool {
	_, oldGKR := reflect.TypeFor[constraint.System]().FieldByName("GkrInfo")
	return oldGKR && strings.HasPrefix(hint, "github.com/consensys/gnark/std/gkrapi.") && strings.Contains(hint, "HintPlaceholder")
}

// MissingHints lists, in order, the hints that the system calls and this program has not registered.
func (s *Summary) MissingHints() (names []string) {
	for id, name := range s.Hints {
		if hint, _ := s.HintFunction(id, solver.GetRegisteredHint(id)); hint == nil && !IsPlaceholder(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// OldHints has our own versions of the hints that gnark has dropped or changed since v0.14, by name. Package stdhints
// fills it as it is initialised, so that a program which proves only the circuits that it compiles links none.
var OldHints map[string]solver.Hint

// ErrOtherLayout is the error of one of OldHints for a call that it cannot read.
var ErrOtherLayout = errors.New("the call has a layout that neither gnark v0.14 nor v0.15 gives it")

// GnarkMinor returns the minor version of the gnark that compiled the system, and whether that is the linked one's.
// A fork or a commit between two releases has the number of the release before it.
func (s *Summary) GnarkMinor() (minor uint64, isLinked bool) {
	_, err := fmt.Sscanf(s.Gnark, "0.%d", &minor)
	return minor, err != nil || minor == gnark.Version.Minor
}

// TakesOldHints reports whether the system is from gnark v0.14 or v0.15, and the program from another.
func (s *Summary) TakesOldHints() bool {
	minor, isLinked := s.GnarkMinor()
	return !isLinked && (minor == 14 || minor == 15)
}

// HintFunction returns what answers a hint, given the function that is registered for it or overrides it. Both may
// be nil. isStandard is false for an override.
func (s *Summary) HintFunction(id solver.HintID, given solver.Hint) (hint solver.Hint, isStandard bool) {
	name := s.Hints[id]
	old := OldHints[name]
	switch {
	case given != nil && solver.GetHintName(given) != name:
		return given, false
	case old == nil || !s.TakesOldHints():
		return given, given != nil
	}
	return func(modulus *big.Int, inputs, outputs []*big.Int) error {
		err := old(modulus, inputs, outputs)
		if given != nil && errors.Is(err, ErrOtherLayout) {
			return given(modulus, inputs, outputs)
		}
		return err
	}, true
}
