package inputs

import (
	"fmt"
	"slices"
	"strings"
)

// maxListed is how many signals an error lists. Guessing the name of one can take tens of milliseconds.
const maxListed = 4

// unknown says that the circuit has no such signal, and which may have been meant.
func (t *Table) unknown(name string) string {
	message := fmt.Sprintf("the circuit has no input signal %q", name)
	for similar := range similarNames(name) {
		// An element of an array is no misspelling, and gets the hint below.
		if _, ok := t.byHash[Hash(similar)]; ok && !strings.HasSuffix(name, "]") {
			return fmt.Sprintf("%s: did you mean %q?", message, similar)
		}
	}
	if end := strings.LastIndexAny(name, ".["); end > 0 {
		for _, outer := range []string{name[:end], name[:strings.IndexAny(name, ".[")]} {
			if i, ok := t.byHash[Hash(outer)]; ok {
				return fmt.Sprintf("%s, though it has %q, of %s", message, outer, countOfValues(t.signals[i].Size))
			}
		}
	}
	return message
}

// missing returns the error for the signals that have no values, if any. It takes the names of the others, between spaces.
func (t *Table) missing(given []bool, names string) error {
	// A signal is missing if none of its values is given. Those inside a missing bus are not listed as well.
	givenBefore := make([]int32, len(given)+1)
	for i, isGiven := range given {
		if givenBefore[i+1] = givenBefore[i]; isGiven {
			givenBefore[i+1]++
		}
	}
	var missing []Signal
	end := 0
	for _, s := range t.signals {
		if s.Size > 0 && s.Offset >= end && givenBefore[s.Offset] == givenBefore[s.Offset+s.Size] {
			missing, end = append(missing, s), s.Offset+s.Size
		}
	}
	if len(missing) == 0 {
		return nil
	}

	var descriptions []string
	note := ""
	guesser := newGuesser(t.nearest(strings.Fields(names), missing[0]))
	for _, s := range missing[:min(len(missing), maxListed)] {
		if s.Name == "" {
			s.Name = guesser.guess(s.Hash)
		}
		if s.Name != "" {
			guesser.known = append(guesser.known, s.Name)
			descriptions = append(descriptions, fmt.Sprintf("signal %q (%s)", s.Name, countOfValues(s.Size)))
			continue
		}
		descriptions = append(descriptions, fmt.Sprintf("a signal of %s %s", countOfValues(s.Size), t.position(s, names)))
		note = ". A .wasm holds only hashes of names: see the inputs of the circuit's main template"
	}
	if len(missing) > maxListed {
		descriptions = append(descriptions, fmt.Sprintf("and %d more", len(missing)-maxListed))
	}
	return fmt.Errorf("%w: missing %s%s", ErrInput, strings.Join(descriptions, ", "), note)
}

// nearest returns a few of the names, those of the signals that lie nearest to s.
func (t *Table) nearest(names []string, s Signal) []string {
	const few = 16
	byIndex := map[int]string{}
	for _, name := range names {
		byIndex[t.byHash[Hash(name)]] = name
	}
	var near []string
	for at, distance := t.byHash[s.Hash], 1; distance < len(t.signals) && len(near) < few; distance++ {
		near = append(near, byIndex[at-distance], byIndex[at+distance])
		near = slices.DeleteFunc(near, func(name string) bool { return name == "" })
	}
	return near
}

// position says where a signal is among the inputs, which circom orders as they are declared, public ones first.
func (t *Table) position(s Signal, names string) string {
	for name := range strings.FieldsSeq(names) {
		if before := t.signals[t.byHash[Hash(name)]]; before.Offset+before.Size == s.Offset {
			return fmt.Sprintf("that follows %q", name)
		}
	}
	return fmt.Sprintf("at position %d of the %d input values", s.Offset+1, t.count)
}
