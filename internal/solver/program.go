package solver

import "github.com/gnitro/gnitro/internal/circuit"

// program is a compiled system. Solving never changes it.
type program[F comparable] struct {
	*circuit.System[F]
	tasks  []task // Each after those that it needs.
	hints  []hintUse[F]
	tables []table // By blueprint.
	wide   []wideCall
	// constants has those that compiling derived from the system's coefficients. Tasks share them.
	constants []F
	// logged has the instruction that defines each wire that api.Println shows.
	logged map[uint32]uint32
}

// task is code that one core runs from start to end.
type task struct {
	code        []uint32
	temporaries uint32
	// firstConstant is the place among the program's constants from which its references count.
	firstConstant uint32

	needs      uint32 // The number of tasks that must end first.
	successors []uint32
	rank       uint64 // The cost of the longest path from its start to the end of the solve.
}

// table is a lookup's entries, with the place of each in data.
type table struct {
	data, starts []uint32
	end          uint32
}

// wideCall is a wide hint's call data, with the place in it of each stride of inputs.
type wideCall struct{ data, offsets []uint32 }

// A reference names a field element: two bits choose an array, and the others an index.
const (
	inWires        = iota << indexBits
	inTemporaries  // Of the task.
	inCoefficients // Of gnark's system.
	inConstants    // Of the program, from the task's first on.

	indexBits = 30
)

// Changing what any code means takes a new CacheVersion.
//
// Operations and their operands, which are references unless they are said to be counts or numbers.
const (
	opLinear = iota // z, count, then (coefficient, value) pairs. See smallLimit.
	opMul           // z, a, b: z = a·b
	opMulSub        // z, a, b, c: z = a·b - c
	opDivide        // z, a, b, c: z = a/b - c at the next opFlush, or 0 where b is 0
	opFlush         // Ends a phase, with one inversion for all its divisions.
	opHint          // hint number, instruction, first output, output count, input count, inputs
	opWide          // As opHint, but its one input is its number among the wide calls.
	opLookup        // z, query, instruction, table number, number of entries, row
)

// smallLimit bounds the coefficients that are cheaper as additions than as a product. Such a k
// stands in the code as k + smallLimit, which is no reference that a coefficient could have.
const smallLimit = 4
