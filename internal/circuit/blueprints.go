package circuit

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/consensys/gnark/constraint"
)

// Kind is what the instructions of one of gnark's blueprints do.
type Kind uint8

// The kinds of blueprint.
const (
	// Foreign blueprints have no place in an R1CS. Those of PLONK are such.
	Foreign Kind = iota
	Row
	Hint
	Lookup
	BatchInverse
	// GKR is any of the blueprints of gnark's GKR circuits, from v0.15 on.
	GKR
	// CustomRow is a program's own encoding of a row.
	CustomRow
	// Custom is a program's own way to compute wires.
	Custom
)

// LookupTable is the blueprint of kind Lookup.
type LookupTable = constraint.BlueprintLookupHint[constraint.U64]

// KindOf tells the blueprints that older versions of gnark lack, and those that it does not export, by name.
func KindOf(b constraint.Blueprint) Kind {
	switch b.(type) {
	case *constraint.BlueprintGenericR1C:
		return Row
	case *constraint.BlueprintGenericHint:
		return Hint
	case *LookupTable:
		return Lookup
	case constraint.BlueprintR1C:
		return CustomRow
	case constraint.BlueprintSolvable[constraint.U64], constraint.BlueprintHint:
	default:
		return Foreign
	}
	t := reflect.Indirect(reflect.ValueOf(b)).Type()
	switch {
	case t.PkgPath() == reflect.TypeFor[constraint.Term]().PkgPath() && strings.HasPrefix(t.Name(), "BlueprintBatchInverse["):
		return BatchInverse
	case strings.HasPrefix(t.PkgPath(), "github.com/consensys/gnark/internal/gkr/"):
		return GKR
	case b.NbConstraints() != 0:
		return Foreign
	}
	return Custom
}

// blueprint is what validating needs to know of one.
type blueprint struct {
	kind Kind
	// size is the length of an instruction's call data, or negative where its first word is that.
	size int
	// entries are those of a Lookup.
	entries [][]constraint.Term
	// outputs is the number of wires that an instruction of kind GKR defines.
	outputs int
	// instances is the number of those of a GKR circuit, in the blueprint that evaluates it, or else 0.
	instances uint64
}

func (b *blueprint) isRow() bool { return b.kind == Row || b.kind == CustomRow }

func (v *validator) blueprintOf(instruction int) *blueprint {
	return &v.blueprints[v.core.Instructions[instruction].BlueprintID]
}

func (v *validator) readBlueprints() error {
	v.blueprints = make([]blueprint, len(v.core.Blueprints))
	for id, original := range v.core.Blueprints {
		var err error
		b := &v.blueprints[id]
		if b.kind = KindOf(original); b.kind != Foreign {
			b.size = original.CalldataSize()
		}
		switch b.kind {
		case Lookup:
			b.entries, err = v.readEntries(original.(*LookupTable).EntriesCalldata)
		case GKR:
			err = v.readGKR(b, original)
		}
		if err != nil {
			return fmt.Errorf("blueprint %d %w", id, err)
		}
	}
	return nil
}

func (v *validator) readEntries(list []uint32) (entries [][]constraint.Term, err error) {
	for len(list) > 0 {
		rest, err := v.checkExpressions(list, 1)
		if err != nil {
			return nil, err
		}
		entry, _ := NextExpression(list)
		entries, list = append(entries, entry), rest
	}
	return entries, nil
}

// readGKR asks a copy of the blueprint for its number of outputs. Asking changes the original, and one
// that was read from a file lacks its link to the blueprint that holds the circuit.
func (v *validator) readGKR(b *blueprint, original constraint.Blueprint) error {
	own := copyStoredFields(original)
	if instances := own.Elem().FieldByName("NbInstances"); instances.IsValid() {
		if b.instances = instances.Uint(); b.instances > uint64(len(v.core.Instructions)) {
			return fmt.Errorf("claims %d instances of a GKR circuit, in %d instructions", b.instances, len(v.core.Instructions))
		}
	}
	if id := own.Elem().FieldByName("SolveBlueprintID"); id.IsValid() {
		if id.Uint() >= uint64(len(v.core.Blueprints)) || KindOf(v.core.Blueprints[id.Uint()]) != GKR {
			return fmt.Errorf("looks for its GKR circuit in blueprint %d, which has none", id.Uint())
		}
		if link := own.Elem().FieldByName("SolveBlueprint"); link.IsValid() {
			link.Set(copyStoredFields(v.core.Blueprints[id.Uint()]))
		}
	}
	b.outputs = own.Interface().(constraint.Blueprint).NbOutputs(constraint.Instruction{})
	return nil
}

// copyStoredFields returns a pointer to a new blueprint that has b's exported fields, and none of its state.
func copyStoredFields(b constraint.Blueprint) reflect.Value {
	from := reflect.ValueOf(b).Elem()
	to := reflect.New(from.Type())
	for i := range from.NumField() {
		if from.Type().Field(i).IsExported() {
			to.Elem().Field(i).Set(from.Field(i))
		}
	}
	return to
}
