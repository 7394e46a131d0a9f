package generator_test

import (
	"context"
	"encoding/binary"
	"io"
	"math/big"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/generator"
	"github.com/gnitro/gnitro/internal/generator/field"
	"github.com/gnitro/gnitro/internal/testing/testenv"
	"github.com/gnitro/gnitro/internal/testing/testgraph"
)

var versions = []string{"001", "002"}

func TestRealGraphs(t *testing.T) {
	for _, set := range []string{"graph-curvy-withdrawal", "graph-mopro-multiplier2", "graph-semaphore-1"} {
		t.Run(set, func(t *testing.T) {
			folder := testenv.Data(t, set)
			g := open(t, read(t, filepath.Join(folder, "graph.bin")))
			wires, method, err := calculate(t.Context(), g, read(t, filepath.Join(folder, "input.json")), generator.Options{})
			require.NoError(t, err)
			require.True(t, method.Compiled)
			requireSameWires(t, wiresOf(read(t, filepath.Join(folder, "witness.wtns"))), wires)
		})
	}
}

// productGraph has the wires 1, a·b[1], a, b[0] and b[1].
func productGraph() *testgraph.Graph {
	g := &testgraph.Graph{Inputs: []testgraph.Member{{Name: "a", ElementSize: 1}, {Name: "b", Dimensions: []int{2}, Offset: 1, ElementSize: 1}}}
	one, a, b0, b1 := g.Input(0), g.Input(1), g.Input(2), g.Input(3)
	g.Wires = []int{one, g.Apply(int(field.Mul), a, b1), a, b0, b1}
	return g
}

const productInput = `{"a":3,"b":[4,5]}`

var productWires = []field.Element{{1}, {15}, {3}, {4}, {5}}

// busGraph has the inputs n, and line[2] of a bus {Point ends[2]; signal width}, with Point {x, y[2]}. Each is a wire.
func busGraph() *testgraph.Graph {
	g := &testgraph.Graph{
		Inputs: []testgraph.Member{{Name: "line", Bus: "Line", Dimensions: []int{2}, Offset: 1}, {Name: "n"}},
		Buses: []testgraph.Bus{
			{Name: "Line", Fields: []testgraph.Member{
				{Name: "ends", Bus: "Point", Dimensions: []int{2}, ElementSize: 3}, {Name: "width", Offset: 6, ElementSize: 1},
			}},
			{Name: "Point", Fields: []testgraph.Member{{Name: "x", ElementSize: 1}, {Name: "y", Dimensions: []int{2}, Offset: 1, ElementSize: 1}}},
		},
	}
	for slot := range 16 {
		g.Wires = append(g.Wires, g.Input(slot))
	}
	return g
}

func TestBusesOfAGraph(t *testing.T) {
	g := open(t, busGraph().Encode("002"))
	var want []field.Element
	for i := range uint64(16) {
		want = append(want, field.Element{i + 1})
	}
	for _, input := range []string{
		`{"n":2,"line":[3,4,5,6,7,8,9,10,11,12,13,14,15,16]}`,
		`{"n":2,"line":[{"ends":[{"x":3,"y":[4,5]},{"x":6,"y":[7,8]}],"width":9},{"ends":[10,11,12,13,14,15],"width":16}]}`,
		`{"n":2,"line[0]":[3,4,5,6,7,8,9],"line[1].ends[0]":[10,11,12],"line[1].ends[1].x":13,"line[1].ends[1].y":[14,15],"line[1].width":16}`,
	} {
		wires, _, err := calculate(t.Context(), g, []byte(input), generator.Options{})
		require.NoError(t, err)
		require.Equal(t, want, wires)
	}
	_, _, err := calculate(t.Context(), g, []byte(`{"n":2,"line[0]":[3,4,5,6,7,8,9],"line[1].width":16}`), generator.Options{})
	require.EqualError(t, err, `invalid input: missing signal "line[1].ends" (6 values)`)
}

// TestRandomGraphs compares the compiled program with applying each node's operator in turn.
func TestRandomGraphs(t *testing.T) {
	const inputCount = 6
	unary := []field.Op{0: field.Neg, 1: field.Add, 2: field.Lnot, 3: field.Bnot, 4: field.Sqrt} // Adding 0 is the identity.
	for seed := range seeds(t, 60) {
		f, random := fields[seed%2], rand.New(rand.NewPCG(seed, 0))
		edges := edgeValues(f)
		g := &testgraph.Graph{Prime: f.Modulus.Big(), Inputs: []testgraph.Member{{Name: "in", Dimensions: []int{inputCount}, ElementSize: 1}}}
		g.Wires = []int{g.Input(0)}
		values, in := []field.Element{{1}}, make([]*big.Int, inputCount)
		for i := range in {
			in[i] = pick(random, edges)
			g.Wires, values = append(g.Wires, g.Input(1+i)), append(values, field.FromBig(in[i]))
		}
		for range 400 {
			var z field.Element
			node, a, b, c := 0, random.IntN(len(values)), random.IntN(len(values)), random.IntN(len(values))
			switch op := random.IntN(30); {
			case op <= int(field.Bxor):
				node = g.Apply(op, a, b)
				f.Apply(field.Op(op), &z, &values[a], &values[b])
			case op < 25:
				node = g.Apply(op-20, a)
				f.Apply(unary[op-20], &z, &values[a], &field.Element{})
			case op < 27:
				if node, z = g.Apply(0, a, b, c), values[b]; values[a].IsZero() {
					z = values[c]
				}
			default:
				constant := pick(random, edges)
				node, z = g.Constant(constant), field.FromBig(constant)
			}
			if values = append(values, z); random.IntN(2) == 0 {
				g.Wires = append(g.Wires, node)
			}
		}
		var want []field.Element
		for _, node := range g.Wires {
			want = append(want, values[node])
		}
		wires, _, err := calculate(t.Context(), open(t, g.Encode(versions[seed/2%2])), encode(t, signals{"in": in}), generator.Options{})
		require.NoError(t, err)
		requireSameWires(t, want, wires, "seed ", seed)
	}
}

func TestDamagedGraphs(t *testing.T) {
	changed := func(g *testgraph.Graph, change func(*testgraph.Graph)) []byte {
		change(g)
		return g.Encode("002")
	}
	product := func(change func(*testgraph.Graph)) []byte { return changed(productGraph(), change) }
	bus := func(change func(*testgraph.Graph)) []byte { return changed(busGraph(), change) }
	for want, file := range map[string][]byte{
		`version "003": supported are 001 and 002`: productGraph().Encode("003"),
		"is not a witness generator":               []byte("wtns.cvm.001"),
		"--prime goldilocks":                       product(func(g *testgraph.Graph) { g.Prime = new(big.Int).SetUint64(1<<64 - 1<<32 + 1) }),
		"its prime is 17":                          product(func(g *testgraph.Graph) { g.Prime = big.NewInt(17) }),
		"it has no wires":                          product(func(g *testgraph.Graph) { g.Wires = nil }),
		"wire 1 is node 9, of 5":                   product(func(g *testgraph.Graph) { g.Wires[1] = 9 }),
		"node 5: an operand is not an earlier":     product(func(g *testgraph.Graph) { g.Apply(0, 1, 5) }),
		"its operator 20 is unknown":               product(func(g *testgraph.Graph) { g.Apply(20, 1, 1) }),
		"it reads input 4, of 3":                   product(func(g *testgraph.Graph) { g.Input(4) }),
		"the same name":                            product(func(g *testgraph.Graph) { g.Inputs[1].Name = "a" }),
		"more than 16777216 values":                product(func(g *testgraph.Graph) { g.Inputs[1].Dimensions = []int{1 << 20, 1 << 20} }),
		"a bus contains itself":                    bus(func(g *testgraph.Graph) { g.Buses[1].Fields[0].Bus = "Line" }),
		"a bus of an unknown type":                 bus(func(g *testgraph.Graph) { g.Inputs[0].Bus = "Circle" }),
	} {
		g, err := generator.Open(file)
		if err == nil {
			err = g.Compile(t.Context())
		}
		require.ErrorContains(t, err, want)
	}
	for _, version := range versions {
		file := productGraph().Encode(version)
		for size := range file {
			_, err := generator.Open(file[:size])
			require.Error(t, err, "cut to %d bytes", size)
		}
	}
}

func TestLoad(t *testing.T) {
	g := open(t, productGraph().Encode("001"))
	require.Nil(t, g.Compiled())
	require.NoError(t, g.Compile(t.Context()))
	compiled := g.Compiled()
	otherVersion := slices.Clone(compiled)
	binary.LittleEndian.PutUint32(otherVersion, 1000)
	for _, data := range [][]byte{compiled, nil, otherVersion} {
		loaded, err := generator.Load(g.Source(), data)
		require.NoError(t, err)
		require.Equal(t, slices.Equal(data, compiled), loaded.Compiled() != nil)
		wires, _, err := calculate(t.Context(), loaded, []byte(productInput), generator.Options{Log: io.Discard})
		require.NoError(t, err)
		require.Equal(t, productWires, wires)
	}
	_, err := generator.Load(g.Source(), compiled[:len(compiled)/2])
	require.ErrorContains(t, err, "damaged")
	_, err = generator.Load(busGraph().Encode("002"), compiled)
	require.ErrorContains(t, err, "has 3 inputs and 5 wires, and its source has 15 and 16")
}

func TestCancelledCompileCanBeTriedAgain(t *testing.T) {
	g := open(t, productGraph().Encode("002"))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for range 20 { // Compile may or may not begin.
		require.ErrorIs(t, g.Compile(ctx), context.Canceled)
	}
	require.NoError(t, g.Compile(t.Context()))
	require.NotNil(t, g.Compiled())
}

func TestWiresOfAnotherCircuit(t *testing.T) {
	g := open(t, productGraph().Encode("001"))
	_, _, err := calculateIn(t.Context(), curve.BLS12381.Fr, g, []byte(productInput), generator.Options{})
	require.ErrorContains(t, err, "is not the scalar type of bn254")
	_, err = generator.Calculate(t.Context(), g, []byte(productInput), sliceOf(curve.BN254.Fr, 6), generator.Options{})
	require.ErrorContains(t, err, "has 5 wires, and 6 are expected")
}

// FuzzGraph checks that a file is refused, or gives wires that begin with 1.
func FuzzGraph(f *testing.F) {
	f.Add(busGraph().Encode("002"))
	g := productGraph()
	g.Prime = field.BLS12381.Modulus.Big()
	g.Wires = append(g.Wires, g.Apply(0, g.Apply(3, 2), g.Constant(big.NewInt(1<<40)), g.Apply(int(field.Shl), 1, 2)))
	for _, version := range versions {
		f.Add(g.Encode(version))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		g, err := generator.Open(file)
		if err != nil || g.Compile(t.Context()) != nil {
			return
		}
		wires, _, err := calculate(t.Context(), g, []byte(productInput), generator.Options{})
		if err != nil {
			require.ErrorIs(t, err, generator.ErrInput)
			return
		}
		require.Equal(t, field.Element{1}, wires[0])
	})
}
