package gnarkfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/consensys/gnark"
	"github.com/consensys/gnark/constraint"
	"github.com/fxamacker/cbor/v2"

	"github.com/gnitro/gnitro/internal/curve"
)

// CBOR tags of gnark's blueprints.
const (
	rowTag = 5309736
	// batchInverseTag is new in v0.15, which lists that blueprint in every circuit, whether it is used or not.
	batchInverseTag = 5309750
)

// isUnknownBlueprint reports whether gnark failed to read a description because it lacks the type of a blueprint.
func isUnknownBlueprint(err error) bool {
	var mismatch *cbor.UnmarshalTypeError
	return errors.As(err, &mismatch) && strings.HasSuffix(mismatch.StructFieldName, "System.Blueprints")
}

// readNewer is readShort for a description in which the linked gnark has found an unknown blueprint.
func (f circuitFile) readNewer(on curve.Info, description []byte, instructions []constraint.PackedInstruction) (constraint.ConstraintSystem, error) {
	description, err := withoutUnusedBatchInverse(description, instructions)
	if err != nil {
		return nil, err
	}
	system, err := f.readShort(on, description)
	if isUnknownBlueprint(err) {
		return nil, whyUnknownBlueprint(description)
	}
	return system, err
}

// withoutUnusedBatchInverse lets gnark v0.14 read the later circuits that invert no batch. A blueprint that every
// version knows takes the unused one's place, so that the others keep their numbers.
func withoutUnusedBatchInverse(description []byte, instructions []constraint.PackedInstruction) ([]byte, error) {
	return editTags(description, func(t *tagged) {
		id := slices.IndexFunc(t.Blueprints, func(b cbor.RawTag) bool { return b.Number == batchInverseTag })
		uses := func(i constraint.PackedInstruction) bool { return int(i.BlueprintID) == id }
		if id >= 0 && !slices.ContainsFunc(instructions, uses) {
			const emptyMap = 0xa0
			t.Blueprints[id] = cbor.RawTag{Number: rowTag, Content: []byte{emptyMap}}
		}
	})
}

// whyUnknownBlueprint names the way out for a circuit with instructions that the linked gnark cannot read.
func whyUnknownBlueprint(description []byte) error {
	var writer struct{ GnarkVersion string }
	if err := cborMode.Unmarshal(description, &writer); err != nil {
		return err
	}
	wayOut := "Build the command in the module that compiled the circuit, with a main that calls cli.Main"
	var minor uint64
	if _, err := fmt.Sscanf(writer.GnarkVersion, "0.%d", &minor); err == nil && minor > gnark.Version.Minor {
		wayOut = "Use a command on that gnark or a later one: a release, or `make build` in a clone of gnitro, " +
			"has the latest that gnitro supports. In a module of your own, upgrade gnark"
	}
	return fmt.Errorf("gnark v%.20s wrote it, with a kind of instruction that this program's gnark v0.%d cannot read. %s",
		writer.GnarkVersion, gnark.Version.Minor, wayOut)
}
