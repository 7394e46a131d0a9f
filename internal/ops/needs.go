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
