package circomfile

import (
	"cmp"
	"fmt"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
)

// Circuit is a .r1cs file. Its rows are read only to say which one a witness breaks.
type Circuit struct {
	circuit.Summary
	// Data is the whole file.
	Data []byte

	rows *cursor
}

// ParseCircuit returns a circuit that refers to data.
func ParseCircuit(data []byte) (*Circuit, error) {
	file, err := split(data, "r1cs", 1, "header", "constraints", "labels")
	if err != nil {
		return nil, err
	}
	r := file.cursor(1)
	on, wires, public := r.scalars(), int(r.u32()), int(r.u32())+int(r.u32()) // Outputs are public too.
	r.take(4 + 8)                                                             // The counts of private inputs and of labels.
	c := &Circuit{Summary(on, int(r.u32()), wires, public), data, file.cursor(2)}
	if r.err == nil && public >= wires {
		return nil, fmt.Errorf("it claims %d public inputs among %d wires", public, wires)
	}
	return c, cmp.Or(r.err, c.rows.err)
}

// Fits fails unless the circuit can be the one that a key was made from.
func (c *Circuit) Fits(key *circuit.Summary) error {
	if c.Curve.ID != key.Curve.ID || c.Wires != key.Wires || c.Public != key.Public || c.Rows+c.Public > key.Rows {
		describe := func(s *circuit.Summary) string {
			return fmt.Sprintf("%d wires and %d public inputs on %s", s.Wires, s.Public-1, s.Curve.ID)
		}
		return fmt.Errorf("the .r1cs has %s, with %d constraints, and the key %s, with room for %d",
			describe(&c.Summary), c.Rows, describe(key), key.Rows-key.Public)
	}
	return nil
}

// FirstBroken returns the first row that the wires break, with the values of its three sides, or -1.
func FirstBroken[F comparable](c *Circuit, f *curve.Field[F], wires []F) (row int, sides [3]F, err error) {
	r, n := *c.rows, newNumbers(f)
	var term, zero F
	for row := range c.Rows {
		for side := range sides {
			sides[side] = zero
			for count := r.u32(); count > 0; count-- {
				wire, coefficient := int(r.u32()), r.take(scalarBytes)
				switch {
				case r.err != nil:
					return -1, sides, r.err
				case wire >= len(wires):
					return -1, sides, fmt.Errorf("constraint #%d has wire %d, and there are %d wires", row, wire, len(wires))
				case !n.plain(&term, coefficient):
					return -1, sides, fmt.Errorf("constraint #%d has a coefficient that is not below the modulus", row)
				}
				f.Add(&sides[side], &sides[side], f.Mul(&term, &term, &wires[wire]))
			}
		}
		if r.err != nil {
			return -1, sides, r.err
		}
		if *f.Mul(&term, &sides[0], &sides[1]) != sides[2] {
			return row, sides, nil
		}
	}
	return -1, sides, nil
}
