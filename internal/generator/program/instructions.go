package program

// form is how a value is held. Each has the one that suits its operation, and is converted where others need that.
type form uint8

const (
	asWord    form = iota // A signed 64-bit integer.
	asElement             // In Montgomery form, as wires are.
	asInteger             // A plain integer below p, for bits, divisions and comparisons.
	forms
)

// opcode is the low bits of an instruction's header, whose other bits are the slot of its result. An immediate may
// follow, and then the operands' slots. Words have slots of their own. For the others, the wires are the first slots.
type opcode uint8

const (
	opcodeBits = 5
	maxSlots   = 1 << (32 - opcodeBits)
)

// In the comments, the immediate comes before the semicolon.
const (
	wordSum      opcode = iota // Number of terms; pairs of a coefficient and a word.
	wordGate                   // A bit for each setting; three bits.
	wordField                  // Offset and width; a word that is not negative.
	integerField               // Offset and width; an integer. The result is a word.
	wordOperator               // A field.Op; two words.
	wideEqual                  // 1 to negate; two elements or two integers. The result is a word.
	elementSum                 // The number of terms of each kind; the terms.
	wideField                  // Offset and width; an integer.
	wideOperator               // A field.Op; two integers.
	check                      // Rank; a bit. The header has the number of the failure.
	call                       // Number of operands; a bit, and then the frame. The header has the number of the call.
	result                     // Position in the last call's result.

	// These have no immediate.
	wordProduct
	wordSelect
	wideSelect // A bit, and two elements or two integers.
	elementProduct
	elementInverse // It is done at the end of its task, with the others.
	wideCopy
	wordToElement
	wordToInteger
	elementToInteger
	integerToElement

	// given is a constant or an input, which has a slot but no instruction.
	given
)

func (op opcode) hasImmediate() bool { return op <= result }

// bitField packs an offset and a width into an immediate.
func bitField(offset, width int) uint32 { return uint32(offset | width<<16) }

func offsetAndWidth(immediate uint32) (offset, width uint) {
	return uint(immediate & 0xffff), uint(immediate >> 16)
}

// An elementSum has its terms in this order, and a byte of its immediate counts each kind.
const (
	scaledTerm      = iota // A constant and an element.
	addedTerm              // An element.
	subtractedTerm         // An element.
	conditionalTerm        // A bit and a constant.
	termKinds

	maxTerms = 255
)

// step is an instruction whose operands are still other steps.
type step struct {
	op        opcode
	form      form
	immediate uint32
	slot      uint32 // A wire, or for a check or a call its number. Otherwise 0, until slots are given out.
	operands  uint32 // Where they start in the list of all. They end where those of the next step start.
}

// cost estimates nanoseconds, for cutting tasks.
func (s *step) cost(operands int) int {
	switch s.op {
	case elementSum:
		return 2*operands + 12*int(s.immediate&maxTerms)
	case elementProduct, elementToInteger, integerToElement, wideOperator:
		return 15
	case elementInverse:
		return 50
	case call:
		return taskCost
	}
	return 2 + operands/2
}
