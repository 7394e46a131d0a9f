package solver

import "github.com/gnitro/gnitro/internal/circuit"

// program is a compiled system. Solving never changes it.
type program[F comparable] struct {
	*circuit.System[F]
	convert *converter[F]
	tasks   []task // Each after those that it needs.
	// The tasks from firstTailTask on write the wires of the tail, unless a back end does.
	firstTailTask int
	tail          tailPlan
	// byWire lists the tasks in the order of their first wires.
	byWire []uint32
	hints  []hintUse[F]
	shapes []callShape
	tables []table // By blueprint.
	wide   []wideCall
	// constants has those that compiling derived from the system's coefficients. Tasks share them.
	constants []F
	// These are the words of the system's coefficients and of the constants.
	coefficientWords, constantWords []word
	// wordPages lists the pages of wires in which a solve may write words, and so has to wipe them.
	wordPages []uint32
	// logged has the instruction that defines each wire that api.Println shows.
	logged map[uint32]uint32
}

// pageWires is the number of wires whose words fill a page of memory.
const pageWires = 512

func newProgram[F comparable](system *circuit.System[F]) *program[F] {
	p := &program[F]{System: system, convert: newConverter(system.Field), logged: map[uint32]uint32{}}
	p.coefficientWords = p.convert.narrowAll(make([]word, len(system.Coefficients)), system.Coefficients)
	return p
}

// finish derives what follows from the tasks and the constants, and is not stored in a cache.
func (p *program[F]) finish() *program[F] {
	p.constantWords = p.convert.narrowAll(make([]word, len(p.constants)), p.constants)
	p.byWire = inWireOrder(p.tasks)
	for id := range p.tasks {
		for _, successor := range p.tasks[id].successors {
			p.tasks[successor].needs++
		}
	}
	return p
}

// task is code that one core runs from start to end.
type task struct {
	code        []uint32
	temporaries uint32
	// firstConstant is the place among the program's constants from which its references count.
	firstConstant uint32
	// firstWire is the lowest that it writes, or the number of wires if it writes none.
	firstWire uint32

	needs      uint32 // The number of tasks that must end first.
	successors []uint32
	rank       uint64 // Of the tasks that are ready, the one with the highest runs first. See plan.rank.
}

// table is a lookup's entries, with the place of each in data.
type table struct {
	data, starts []uint32
	end          uint32
}

// wideCall is a wide hint's call data, with the place in it of each stride of inputs.
type wideCall struct{ data, offsets []uint32 }

// A reference names a value: two bits choose an array, and the others an index. Each array has an element
// and a word for each value. The element is always valid, except that of a temporary which has a word, and
// that of an output of opPair before its opElements.
const (
	inWires        = iota << indexBits
	inTemporaries  // Of the task.
	inCoefficients // Of gnark's system.
	inConstants    // Of the program, from the task's first on.

	indexBits = 30
	indexMask = 1<<indexBits - 1
)

// Changing what any code means takes a new CacheVersion.
//
// Operations and their operands, which are references unless they are said to be counts or numbers.
const (
	opLinear   = iota // z, count, then (coefficient, value) pairs. See smallLimit.
	opMul             // z, a, b: z = a·b
	opMulSub          // z, a, b, c: z = a·b - c
	opDivide          // z, a, b, c: z = a/b - c at the next opFlush, or 0 where b is 0
	opFlush           // Ends a phase, with one inversion for all its divisions.
	opHint            // number of its shape, instruction, first output, output count, input count, inputs
	opWide            // As opHint, but its one input is its number among the wide calls.
	opLookup          // z, query, instruction, table number, number of entries, row
	opWordSum         // As opLinear, on words where they fit.
	opWordMul         // As opMulSub, on words where they fit.
	opWiden           // z: makes the element of a temporary valid
	opNarrow          // z: finds the word of a wire
	opInverses        // first output, output count, c, then a count and pairs for each: z = 1/(c + their sum)
	opGate            // z, then a, b and c as a gateCode has them: z = a·b - c
	opDigits          // z, first wire, count, width: z = the sum of wire[first+i]·2^(width·i)
	opPair            // With the number of its shape above opBits: instruction, first output, two inputs
	opElements        // first wire, count: makes the elements of opPair's outputs valid

	opBits = 8
	opMask = 1<<opBits - 1
)

// A coefficient k of at most smallBits bits stands in a pair as k + smallLimit, which is no reference that a
// coefficient could have.
const (
	smallBits  = 24
	smallLimit = 1 << smallBits

	plusOne, minusOne = smallLimit + 1, smallLimit - 1
)
