// Package graph reads the witness graphs of circom-witnesscalc, in versions 001 and 002. A graph lists a circuit's
// operations in order, with its control flow already resolved and its asserts left out.
package graph

import (
	"bytes"
	"errors"
	"fmt"
	"math/big"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/generator/inputs"
)

// Magic is how a file begins. Three digits of version follow.
const Magic = "wtns.graph."

// Graph refers to the file's bytes.
type Graph struct {
	Prime *big.Int
	// Signals have their offsets in a vector of InputCount inputs. The file's has the constant 1 before them.
	Signals    []inputs.Signal
	InputCount int

	nodes     []byte
	nodeCount uint64
	wires     []uint32 // The node of each.
}

// Wires counts the wires, with wire 0.
func (g *Graph) Wires() int { return len(g.wires) }

// Parse reads the metadata. Compile reads the nodes.
func Parse(data []byte) (*Graph, error) {
	rest, ok := bytes.CutPrefix(data, []byte(Magic))
	if !ok {
		return nil, errors.New("it is not a witness graph")
	}
	var err error
	r := reader{rest, &err}
	if version := string(r.take(3).rest); err == nil && version != "001" && version != "002" {
		return nil, fmt.Errorf("unsupported witness graph of version %q: supported are 001 and 002", version)
	}
	g := &Graph{Prime: curve.BN254.Scalar.Modulus, nodeCount: r.littleEndian(8)}

	// The file ends with the position of its metadata.
	const trailer = 8
	start := uint64(len(data) - len(r.rest))
	body := r.take(uint64(len(r.rest) - trailer))
	g.nodes = body.take(r.littleEndian(trailer) - start).rest
	if g.nodeCount > uint64(len(g.nodes)) {
		r.fail(errShort)
	}
	g.readMetadata(body.take(body.varint()))
	if len(g.wires) == 0 {
		r.fail(errors.New("it has no wires"))
	}
	if err != nil {
		return nil, damaged(err)
	}
	return g, nil
}

func damaged(err error) error { return fmt.Errorf("the witness graph is damaged: %w", err) }

func (g *Graph) readMetadata(r reader) {
	const wires, signal, prime, typedSignals = 1, 2, 3, 5
	var typed reader
	for i, v := range r.fields() {
		switch i {
		case wires:
			for len(v.bytes.rest) > 0 {
				node := v.bytes.varint()
				if node >= g.nodeCount {
					v.bytes.fail(fmt.Errorf("wire %d is node %d, of %d", len(g.wires), node, g.nodeCount))
				}
				g.wires = append(g.wires, uint32(node))
			}
		case signal:
			g.readSignal(v.bytes)
		case prime:
			g.Prime = v.bytes.bigUInt()
		case typedSignals:
			typed = v.bytes
		}
	}
	if len(typed.rest) > 0 {
		g.Signals = readTypedSignals(&typed)
	}
	for _, s := range g.Signals {
		g.InputCount = max(g.InputCount, s.Offset+s.Size)
	}
}

// readSignal reads an entry of version 001's map from names to ranges.
func (g *Graph) readSignal(r reader) {
	var name string
	var offset, size uint64
	for i, v := range r.fields() {
		switch i {
		case 1:
			name = string(v.bytes.rest)
		case 2:
			numbers := v.bytes.numbers()
			offset, size = numbers[0], numbers[1]
		}
	}
	if offset == 0 || offset > inputs.MaxValues || size > inputs.MaxValues {
		r.fail(fmt.Errorf("an input signal has %d values from slot %d, and the slots are 1 to %d", size, offset, inputs.MaxValues))
		return
	}
	g.Signals = append(g.Signals, inputs.Signal{Name: name, Hash: inputs.Hash(name), Offset: int(offset) - 1, Size: int(size)})
}
