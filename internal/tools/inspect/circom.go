package inspect

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/format/prepared"
)

func circomSummary(s *circuit.Summary) []Fact {
	return []Fact{{"curve", s.Curve.ID.String()}, {"wires", s.Wires}, {"public_inputs", s.Public - 1}}
}

func zkeyFile(data []byte) ([]Fact, error) {
	k, err := circomfile.ParseKey(data)
	if err != nil {
		return nil, err
	}
	_, err = k.VerifyingKey()
	return slices.Concat([]Fact{{"kind", "circom key"}}, circomSummary(&k.Circuit), sizes(k.Shape()), []Fact{{"contributions", k.Contributions}}), err
}

func ptauFile(data []byte) ([]Fact, error) {
	p, err := circomfile.ParsePowersOfTau(data)
	if err != nil {
		return nil, err
	}
	return []Fact{
		{"kind", "powers of tau"},
		{"curve", p.Curve.ID.String()},
		{"power", p.Power},
		{"ceremony_power", p.CeremonyPower},
		{"prepared", p.Prepared},
		{"contributions", len(p.Contributions)},
	}, nil
}

func r1csFile(data []byte) ([]Fact, error) {
	c, err := circomfile.ParseCircuit(data)
	if err != nil {
		return nil, err
	}
	return slices.Concat([]Fact{{"kind", "circom circuit"}}, circomSummary(&c.Summary), []Fact{{"constraints", c.Rows}}), nil
}

func wtnsFile(data []byte) ([]Fact, error) {
	v, err := circomfile.SplitWitness(data)
	if err != nil {
		return nil, err
	}
	return []Fact{{"kind", "circom witness"}, {"curve", v.Curve.ID.String()}, {"values", v.Len()}}, nil
}

func generatorSource(g *format.Generator) string {
	if g.IsGraph() {
		return "graph"
	}
	return "wasm"
}

// generatorFile compiles nothing, so it cannot tell whether the generator can be compiled.
func generatorFile(data []byte) ([]Fact, error) {
	g, err := format.Read(format.Bytes(data), "witness generator", (*format.File).Generator)
	if err != nil {
		return nil, err
	}
	return []Fact{{"kind", "circom witness generator"}, {"encoding", generatorSource(g)}, {"curve", g.Curve().ID.String()}, {"wires", g.Wires()}}, nil
}

func preparedCircom(file *prepared.File) ([]Fact, error) {
	facts := slices.Concat([]Fact{{"system", "circom"}}, circomSummary(&file.Circuit), sizes(file.Shape()),
		[]Fact{{"key_checked", file.Checked()}, {"r1cs", file.R1CS() != nil}})
	g, err := format.PreparedGenerator(file)
	if err != nil {
		return nil, err
	} else if g == nil {
		return append(facts, Fact{"generator", "none"}), nil
	}
	method := g.Describe(g.Method())
	if g.Stale {
		method = "compiled by another release: prepare the file again"
	}
	return append(facts, Fact{"generator", method}, Fact{"generator_source", generatorSource(g)}), nil
}

func snarkjsKeyFile(data []byte) ([]Fact, error) {
	vk, err := circomfile.DecodeVerifyingKey(data)
	if err != nil {
		return nil, err
	}
	return []Fact{{"kind", "verifying key"}, {"curve", vk.Curve.ID.String()}, {"encoding", "snarkjs"}, {"public_inputs", vk.Public}}, nil
}

func snarkjsProofFile(data []byte) ([]Fact, error) {
	var failures []error
	for _, on := range []curve.Info{curve.BN254.Info, curve.BLS12381.Info} {
		_, err := circomfile.DecodeProof(data, on)
		if failures = append(failures, err); err == nil {
			return []Fact{{"kind", "proof"}, {"curve", on.ID.String()}, {"encoding", "snarkjs"}}, nil
		}
	}
	return nil, fmt.Errorf("on neither curve: %w", errors.Join(failures...))
}
