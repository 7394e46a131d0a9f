package circomfile

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops/sparse"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// Circuit is a .r1cs file. Its rows are read only for a setup, and to say which one a witness breaks.
type Circuit struct {
	circuit.Summary
	// Data is the whole file.
	Data []byte

	rows *cursor
	// customGates counts the uses of PLONK's custom gates, which have no rows.
	customGates int
}

// ParseCircuit returns a circuit that refers to data.
func ParseCircuit(data []byte) (*Circuit, error) {
	file, err := split(data, "r1cs", 1, "header", "constraints", "labels", "custom gates", "uses of custom gates")
	if err != nil {
		return nil, err
	}
	r := file.cursor(1)
	on, wires, public := r.scalars(), int(r.u32()), int(r.u32())+int(r.u32()) // Outputs are public too.
	r.take(4 + 8)                                                             // The counts of private inputs and of labels.
	c := &Circuit{Summary(on, int(r.u32()), wires, public), data, file.cursor(2), int(file.cursor(5).u32())}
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

// termBytes is the size of a wire's number and a coefficient.
const termBytes = 4 + scalarBytes

// eachTerm reads one side of the next row.
func (c *Circuit) eachTerm(r *cursor, row int, take func(wire uint32, coefficient []byte) (reduced bool)) error {
	for term := range slices.Chunk(r.take(int(r.u32())*termBytes), termBytes) {
		wire := binary.LittleEndian.Uint32(term)
		if int(wire) >= c.Wires {
			return fmt.Errorf("constraint #%d has wire %d, and there are %d wires", row, wire, c.Wires)
		}
		if !take(wire, term[4:]) {
			return fmt.Errorf("constraint #%d has a coefficient that is not below the modulus", row)
		}
	}
	return r.err
}

// FirstBroken returns the first row that the wires break, with the values of its three sides, or -1.
func FirstBroken[F comparable](c *Circuit, f *curve.Field[F], wires []F) (row int, sides [3]F, err error) {
	if len(wires) != c.Wires {
		return -1, sides, fmt.Errorf("it has %d wires, and the witness %d", c.Wires, len(wires))
	}
	r, n := *c.rows, newNumbers(f)
	var term, zero F
	for row := range c.Rows {
		for side := range sides {
			sum := &sides[side]
			*sum = zero
			if err := c.eachTerm(&r, row, func(wire uint32, coefficient []byte) bool {
				reduced := n.plain(&term, coefficient)
				f.Add(sum, sum, f.Mul(&term, &term, &wires[wire]))
				return reduced
			}); err != nil {
				return -1, sides, err
			}
		}
		if *f.Mul(&term, &sides[0], &sides[1]) != sides[2] {
			return row, sides, nil
		}
	}
	return -1, sides, nil
}

// CheckForSetup fails for a circuit that can have no .zkey. It comes before CircuitMatrices.
func (c *Circuit) CheckForSetup() error {
	mostRows := 1 << min(c.Curve.Scalar.TwoAdicity()-1, maxLogDomain) // A setup also takes the domain twice as large.
	switch {
	case c.customGates > 0:
		return errors.New("it uses custom gates, which are for PLONK: a Groth16 key would not enforce them")
	case c.Wires > len(c.Data) || c.Wires >= maxWires: // circom writes a label for each wire.
		return fmt.Errorf("it claims %d wires in %d bytes", c.Wires, len(c.Data))
	case c.Rows+c.Public > mostRows:
		return fmt.Errorf("it has %d constraints and public wires, and a setup on %s takes at most %d", c.Rows+c.Public, c.Curve.ID, mostRows)
	case len(c.rows.rest)/termBytes+c.Public > math.MaxUint32:
		return errors.New("its constraints have more terms than a .zkey can count")
	}
	return nil
}

// CircuitMatrices reads A, B and C, on all cores.
func CircuitMatrices[F comparable](c *Circuit, f *curve.Field[F]) (m circuit.Matrices[F], err error) {
	for i := range m {
		m[i] = &sparse.Matrix[F]{Columns: c.Wires, Starts: []uint32{0}}
	}
	// Rows differ in length, so a first pass over their counts finds where each range of them begins.
	r, ranges := *c.rows, []cursor(nil)
	for row := 0; row < c.Rows && r.err == nil; row++ {
		if row%rowGrain == 0 {
			ranges = append(ranges, r)
		}
		for _, side := range m {
			terms := r.u32()
			r.take(int(terms) * termBytes)
			side.Starts = append(side.Starts, side.Starts[row]+terms)
		}
	}
	if r.err != nil {
		return m, r.err
	} else if len(r.rest) > 0 {
		return m, fmt.Errorf("%s is too long: %d bytes follow the %d that its header counts", r.what, len(r.rest), c.Rows)
	}
	for _, side := range m {
		side.Terms = make([]sparse.Term, side.Starts[c.Rows])
	}
	workers, failures := runtime.GOMAXPROCS(0), make([]error, len(ranges))
	table := newCoefficients(f, workers, newNumbers(f).plain)
	parallel.Among(workers, c.Rows, rowGrain, func(worker, begin, end int) {
		failures[begin/rowGrain] = readRows(c, ranges[begin/rowGrain], m, table, worker, begin, end)
	})
	for _, side := range m {
		side.Coefficients = table.values
	}
	return m, cmp.Or(failures...)
}

func readRows[F comparable](c *Circuit, r cursor, m circuit.Matrices[F], table *coefficients[F], worker, begin, end int) error {
	for row := begin; row < end; row++ {
		for _, side := range m {
			terms := side.Row(row)[:0]
			if err := c.eachTerm(&r, row, func(wire uint32, coefficient []byte) bool {
				place, reduced := table.number(worker, [scalarBytes]byte(coefficient))
				terms = append(terms, sparse.Term{Coefficient: place, Column: wire})
				return reduced
			}); err != nil {
				return err
			}
		}
	}
	return nil
}
