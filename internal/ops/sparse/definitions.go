package sparse

import "fmt"

// Definition is a row of three matrices A, B and C that defines one element of a vector w, as the value
// for which A·w ∘ B·w = C·w in that row. Where that takes dividing by 0, the element is 0.
type Definition struct{ Row, Column uint32 }

// Continues is set in the Row of a running sum that adds to the definition before it.
const Continues = 1 << 31

// RowNumber is Row without that bit.
func (d Definition) RowNumber() int { return int(d.Row &^ Continues) }

// Side says where in its row a definition has its element.
type Side uint32

// A definition in A or B takes a division, and one in C a product.
const (
	InA Side = iota
	InB
	InC
	// SumsOfA are running sums. They are in C too, alone, and their B is 1. One with Continues has the element of the
	// definition before it in A, once and with the coefficient 1.
	SumsOfA
	// SumsOfB are the same with A and B exchanged.
	SumsOfB
)

// Summed returns the side that running sums add up, and false for any other batch.
func (s Side) Summed() (side Side, ok bool) { return s - SumsOfA, s >= SumsOfA }

// Batch is definitions that do not otherwise depend on each other. Each has its element once in its row, on this
// side and with the coefficient 1.
type Batch struct {
	Side        Side
	Definitions []Definition
}

// DefinitionBytes is the size of a Definition.
const DefinitionBytes = 8

// CheckBatches fails unless all definitions lie within matrices of that size.
func CheckBatches(batches []Batch, rows, columns int) error {
	for _, b := range batches {
		if b.Side > SumsOfB {
			return fmt.Errorf("expected one of five kinds of batch, found number %d", b.Side)
		}
		for i, d := range b.Definitions {
			if b.Side >= SumsOfA && i > 0 {
				d.Row &^= Continues
			}
			if int(d.Row) >= rows || int(d.Column) >= columns {
				return fmt.Errorf("expected a definition within %d rows and %d columns, found row %d and column %d", rows, columns, d.Row, d.Column)
			}
		}
	}
	return nil
}
