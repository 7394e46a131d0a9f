package circuit

import (
	"errors"
	"fmt"
	"slices"

	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/constraint/solver"
)

var errLength = errors.New("has call data whose lengths do not add up")

// checkInstructions checks each instruction on its own, so that later checks can decode them freely.
func (v *validator) checkInstructions() error {
	if len(v.core.Instructions) > 0 && v.core.Instructions[0].ConstraintOffset != 0 {
		return fmt.Errorf("it numbers its constraints from %d, and not from 0", v.core.Instructions[0].ConstraintOffset)
	}
	return v.eachInstruction(func(i int) error {
		if err := v.checkPlace(i); err != nil {
			return err
		}
		if err := v.checkCallData(i); err != nil {
			return err
		}
		if begin, end := v.outputs(i); begin > end || begin < end && (begin < v.Public+v.Secret || end > v.Wires) {
			return fmt.Errorf("defines wires %d up to %d, and the internal ones are %d up to %d", begin, end, v.Public+v.Secret, v.Wires)
		}
		return nil
	})
}

// checkPlace requires an instruction's call data and row to end where those of the next begin.
func (v *validator) checkPlace(i int) error {
	packed := v.core.Instructions[i]
	if int(packed.BlueprintID) >= len(v.blueprints) {
		return fmt.Errorf("names blueprint %d of %d", packed.BlueprintID, len(v.blueprints))
	}
	b := v.blueprintOf(i)
	if b.kind == Foreign {
		return fmt.Errorf("has a blueprint of type %T, which is not for an R1CS", v.core.Blueprints[packed.BlueprintID])
	}

	nextRow, nextData := v.Rows, uint64(len(v.core.CallData))
	if i+1 < len(v.core.Instructions) {
		next := v.core.Instructions[i+1]
		nextRow, nextData = int(next.ConstraintOffset), min(next.StartCallData, nextData)
	}
	rowsAfter := int(packed.ConstraintOffset)
	if b.isRow() {
		rowsAfter++
	}
	if rowsAfter != nextRow {
		return fmt.Errorf("brings the number of constraints to %d, and %d are claimed after it", rowsAfter, nextRow)
	}
	size := b.size
	if size < 0 && packed.StartCallData < nextData {
		size = int(v.core.CallData[packed.StartCallData])
	}
	if size < 0 || packed.StartCallData > nextData || uint64(size) != nextData-packed.StartCallData {
		return fmt.Errorf("has call data at word %d that does not end at word %d, as it should", packed.StartCallData, nextData)
	}
	return nil
}

func (v *validator) checkCallData(i int) error {
	b, data := v.blueprintOf(i), v.core.Instructions[i].Unpack(v.core).Calldata
	switch b.kind {
	case Row:
		if len(data) < RowTerms || len(data) != RowTerms+2*(int(data[1])+int(data[2])+int(data[3])) {
			return errLength
		}
		return v.checkTerms(v.rowTerms(i), false)
	case CustomRow:
		return v.checkTerms(v.rowTerms(i), false)
	case Hint:
		if err := v.checkList(data, HintInputs, 2); err != nil {
			return err
		}
		if _, named := v.Hints[solver.HintID(data[1])]; !named {
			return fmt.Errorf("calls hint %d, which the circuit does not list", data[1])
		}
	case Lookup:
		if err := v.checkList(data, LookupQueries, 0); err != nil {
			return err
		}
		if int(data[1]) > len(b.entries) {
			return fmt.Errorf("reads %d entries of a table of %d", data[1], len(b.entries))
		}
	case BatchInverse:
		return v.checkList(data, InverseInputs, 0)
	case GKR:
		// gnark grows its arrays up to whichever instance is named.
		if b.instances > 0 && (len(data) < 2 || uint64(data[1]) >= b.instances) {
			return fmt.Errorf("is for none of the %d instances of its GKR circuit", b.instances)
		}
	}
	return nil
}

// checkList checks a list that starts at a place in data, after its length, and that so many words follow.
func (v *validator) checkList(data []uint32, start, wordsAfter int) error {
	if len(data) < start {
		return errLength
	}
	rest, err := v.checkExpressions(data[start:], data[start-1])
	if err == nil && len(rest) != wordsAfter {
		return errLength
	}
	return err
}

func (v *validator) checkExpressions(list []uint32, count uint32) (rest []uint32, err error) {
	for range count {
		if len(list) == 0 || 2*int(list[0]) >= len(list) {
			return nil, errLength
		}
		var terms []constraint.Term
		terms, list = NextExpression(list)
		if err := v.checkTerms(terms, true); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// rowTerms returns those of L, R and O together.
func (v *validator) rowTerms(i int) []constraint.Term {
	if v.blueprintOf(i).kind == Row {
		data := CallData(v.core, uint32(i))[RowTerms:]
		return Terms(data, uint32(len(data)/2))
	}
	var row constraint.R1C
	packed := v.core.Instructions[i]
	v.core.Blueprints[packed.BlueprintID].(constraint.BlueprintR1C).DecompressR1C(&row, packed.Unpack(v.core))
	return slices.Concat(row.L, row.R, row.O)
}

// inputs returns the list that an instruction other than a row reads, where its layout is known.
func (v *validator) inputs(i int) []uint32 {
	switch v.blueprintOf(i).kind {
	case Hint:
		data := CallData(v.core, uint32(i))
		return data[HintInputs : len(data)-2]
	case Lookup:
		return CallData(v.core, uint32(i))[LookupQueries:]
	case BatchInverse:
		return CallData(v.core, uint32(i))[InverseInputs:]
	}
	return nil
}

// outputs returns the wires that an instruction declares. A row declares none.
func (v *validator) outputs(i int) (begin, end int) {
	packed := v.core.Instructions[i]
	begin = int(packed.WireOffset)
	switch b := v.blueprintOf(i); b.kind {
	case Row, CustomRow:
		return 0, 0
	case Hint:
		data := CallData(v.core, uint32(i))
		return int(data[len(data)-2]), int(data[len(data)-1])
	case GKR:
		return begin, begin + b.outputs
	}
	return begin, begin + v.core.Blueprints[packed.BlueprintID].NbOutputs(packed.Unpack(v.core))
}
