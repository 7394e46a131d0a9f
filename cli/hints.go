package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/consensys/gnark"

	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/solver"
	"github.com/gnitro/gnitro/internal/solver/oldhints"
	"github.com/gnitro/gnitro/internal/tools/inspect"
)

const ownHints = "build a command that registers it with solver.RegisterHint and calls cli.Main, as examples/hints does"

func isGnarks(hint string) bool { return strings.HasPrefix(hint, "github.com/consensys/gnark/") }

// checkHints names the hints that the circuit calls and this program lacks, with the way out.
func (in *inputs) checkHints() error {
	missing := in.summary.MissingHints()
	if len(missing) == 0 {
		return nil
	}
	message := fmt.Sprintf("%s calls hints that this program lacks:\n  %s", cmp.Or(in.circuitPath, in.keyPath), strings.Join(missing, "\n  "))
	advice := in.otherGnark()
	if advice != "" && slices.ContainsFunc(missing, isGnarks) {
		message += "\n" + advice
	}
	if advice == "" || slices.ContainsFunc(missing, func(hint string) bool { return !isGnarks(hint) }) {
		message += "\nFor each that is your own or from another package, " + ownHints
	}
	return errors.New(message)
}

// otherGnark says what to do about gnark's own hints, where the circuit is from another version.
func (in *inputs) otherGnark() string {
	minor, isLinked := in.summary.GnarkMinor()
	if isLinked {
		return ""
	}
	advice := fmt.Sprintf("gnark v%s compiled the circuit, and this program has %s, whose hints may differ. ",
		in.summary.Gnark, solver.LinkedGnark())
	const copyHint = "compile the circuit with a later gnark and make new keys, or copy the hint from that version " +
		"and register it under its name with solver.RegisterNamedHint, in a command like examples/hints"
	switch {
	case minor > gnark.Version.Minor:
		return advice + "For a command on the newest gnark, run make build in a clone of gnitro"
	case minor < 12:
		return advice + "gnitro does not build against that one, so " + copyHint
	case minor == 12:
		return advice + "If it was v0.13.0, which gives that number too, build against it: make build GNARK=v0.13.0. Otherwise, " + copyHint
	}
	return advice + "Build against that one: make build GNARK=v" + in.summary.Gnark
}

// mayHaveChanged reports whether a hint could mean something else to the circuit than to this program.
func (in *inputs) mayHaveChanged(hint string) bool {
	if in.summary.TakesOldHints() {
		return oldhints.MayHaveChanged(hint)
	}
	return isGnarks(hint)
}

// explain adds the way out to a failed solve, where a changed hint may be to blame.
func (in *inputs) explain(err error) error {
	hints := slices.DeleteFunc(slices.Sorted(maps.Values(in.summary.Hints)), func(hint string) bool { return !in.mayHaveChanged(hint) })
	advice := in.otherGnark()
	var failure *solver.HintError
	_, unsatisfied := gnarktypes.AsUnsatisfied(in.summary.Curve, err)
	switch {
	case advice == "":
		return err
	case errors.As(err, &failure) && (failure.Name == "" || isGnarks(failure.Name)):
		return fmt.Errorf("%w\n%s", err, advice)
	case len(hints) > 0 && unsatisfied:
		return fmt.Errorf("%w\nIf the witness is right, one of these hints has changed:\n  %s\n%s", err, strings.Join(hints, "\n  "), advice)
	}
	return err
}

// reportedHints is the number of the slowest hints that the report lists. Its JSON has all.
const reportedHints = 5

func (c *console) reportHints(calls []solver.HintCalls) {
	if len(calls) == 0 {
		return
	}
	times := inspect.NewHintTimes(calls, true)
	all, native := times.Calls()
	c.set("hint_calls", all)
	c.set("native_hint_calls", native)
	c.set("hint_time", times)
	c.report("hint calls", fmt.Sprintf("%d of %d native", native, all))
	for _, line := range times[:min(len(times), reportedHints)].Lines() {
		c.report("hint time", line)
	}
}
