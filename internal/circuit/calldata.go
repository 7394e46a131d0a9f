package circuit

import (
	"unsafe"

	"github.com/consensys/gnark/constraint"
)

// An instruction's call data starts with its own length. A list holds expressions, each as a number of
// terms and then a coefficient and a wire for each. What follows the length depends on the kind:
//
//	Row           the numbers of terms in L, R and O, and all those terms
//	Hint          its id, a number of inputs, their list, its first output, the end of its outputs
//	Lookup        the number of entries that it may read, a number of queries, their list
//	BatchInverse  a number of inputs, their list
//
// These are the places where the terms or the list start. The functions here trust their arguments,
// and are for validated systems.
const (
	RowTerms      = 4
	HintInputs    = 3
	LookupQueries = 3
	InverseInputs = 2
)

// CallData returns that of an instruction of any of the kinds above.
func CallData(core *constraint.System, instruction uint32) []uint32 {
	data := core.CallData[core.Instructions[instruction].StartCallData:]
	return data[:data[0]:data[0]]
}

// Terms views the first terms of data in place.
func Terms(data []uint32, count uint32) []constraint.Term {
	pairs := data[:len(data):len(data)][:2*uint64(count)]
	return unsafe.Slice((*constraint.Term)(unsafe.Pointer(unsafe.SliceData(pairs))), count)
}

// NextExpression splits off the first of a list.
func NextExpression(list []uint32) (first []constraint.Term, rest []uint32) {
	first = Terms(list[1:], list[0])
	return first, list[1+2*len(first):]
}

// IsConstant knows both of gnark's forms: a multiple of wire 0, and a term with no wire.
func IsConstant(t constraint.Term) bool { return t.VID == 0 || t.IsConstant() }
