package ops

import "github.com/gnitro/gnitro/internal/curve"

// KeyShape is the sizes of a circuit and its key that decide a prover's memory.
type KeyShape struct {
	Curve         curve.Info
	Domain, Wires int
	// The numbers of points.
	A, B, K, Z int
	Committed  []int
	// The rest is 0 where the circuit is not known.
	Rows, Coefficients, LongestRow int
	Terms                          [3]int
}

// minRepeatingPoints is the smallest set in which equal scalars are looked for. A smaller one's MSM takes
// under a millisecond on a card, which is what the launches for merging them would add.
const minRepeatingPoints = 1 << 17

// Repeats is the Use.Repeats of the key's set A, B or K, given its size. The wires that repeat are those
// that follow a commitment, such as 1/(challenge - value) for each value that is looked up in a table.
func (s KeyShape) Repeats(points int) bool {
	return len(s.Committed) > 0 && points >= minRepeatingPoints
}

// Needs is the bytes of a processor's own memory that a key takes, before any tables. The CPU's are 0.
type Needs struct {
	// Least is enough to prove at all, and Most to keep everything resident.
	Least, Most int
}

// Layout says what of a circuit and key lies on a processor.
type Layout struct {
	// SlotBytes is 0 where everything is resident, and there is no workspace.
	SlotBytes int
	Matrices  [3]Placement
	// Sets are Z, B, A and K, and then each commitment's basis and proof of knowledge.
	Sets []Placement
	// Bytes bounds all that is allocated, before any tables.
	Bytes int
}

// AllResident is the layout that streams nothing, with its bytes not yet counted.
func (s KeyShape) AllResident() Layout { return Layout{Sets: make([]Placement, 4+2*len(s.Committed))} }
