// Package inspect says what a file is.
package inspect

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/format/jsonwitness"
	"github.com/gnitro/gnitro/internal/format/prepared"
	"github.com/gnitro/gnitro/internal/groth16/provingkey"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/cardmemory"
)

// Fact is one line of a report. Its Value is a string, a number, a bool, a list of strings or HintTimes.
type Fact struct {
	Name  string
	Value any
}

// File reports on any file that the command reads, and never shows a witness's values.
func File(f *format.File) ([]Fact, error) {
	if f.HasParts() {
		parts, err := f.Parts()
		if err != nil {
			return nil, f.Blame(err)
		}
		if parts.IsCombined() {
			facts, err := combinedFile(parts)
			if err != nil {
				return nil, f.Blame(err)
			}
			return append(facts, Fact{"bytes", f.Size()}), nil
		}
	}
	describe := describers[f.Kind]
	switch {
	case f.Kind == format.Unknown:
		return nil, fmt.Errorf("%s is no circuit, key, witness, proof or prepared file that gnitro knows, or it is cut short", f.Name)
	case describe == nil:
		return nil, fmt.Errorf("%s is %s", f.Name, f.Kind)
	}
	data, err := f.Content()
	if err != nil {
		return nil, err
	}
	facts, err := describe(data)
	if err != nil {
		return nil, fmt.Errorf("%s is %s, but %w", f.Name, f.Kind, err)
	}
	return append(facts, Fact{"bytes", f.Size()}), nil
}

var describers = map[format.Kind]func(data []byte) ([]Fact, error){
	format.Prepared:          preparedFile,
	format.GnarkCircuit:      circuitFile,
	format.GnarkKey:          keyFile,
	format.GnarkVerifyingKey: verifyingKeyFile,
	format.GnarkProof:        proofFile,
	format.GnarkWitness:      witnessFile,
	format.GnarkPhase1:       ceremonyFile("contribution to phase 1", gnarkfile.SplitPhase1),
	format.GnarkCommons:      ceremonyFile("result of phase 1", gnarkfile.SplitCommons),
	format.GnarkPhase2:       phase2File,
	format.GnarkEvaluations:  evaluationsFile,
	format.JSONObject:        jsonWitnessFile,
	format.JSONArray:         jsonWitnessFile,
	format.Zkey:              zkeyFile,
	format.Ptau:              ptauFile,
	format.CircomCircuit:     r1csFile,
	format.Wasm:              generatorFile,
	format.WitnessGraph:      generatorFile,
	format.Wtns:              wtnsFile,
	format.SnarkjsKey:        snarkjsKeyFile,
	format.SnarkjsProof:      snarkjsProofFile,
	format.EthereumJSON:      ethereumFile("json"),
	format.Calldata:          ethereumFile("calldata"),
}

// ethereumFile decodes nothing, since the layout depends on the verifying key.
func ethereumFile(encoding string) func([]byte) ([]Fact, error) {
	return func([]byte) ([]Fact, error) {
		return []Fact{{"kind", "proof for Ethereum, going by its form"}, {"encoding", encoding}}, nil
	}
}

func circuitFile(data []byte) ([]Fact, error) {
	c, err := gnarkfile.DecodeCircuit(data)
	if errors.Is(err, circuit.ErrPLONK) {
		return append([]Fact{{"kind", "PLONK circuit, which gnitro cannot prove"}}, summary(&c.Summary)...), nil
	} else if err != nil {
		return nil, err
	}
	shape, err := provingkey.ShapeFor(&c.Summary, c.System)
	return slices.Concat([]Fact{{"kind", "circuit"}}, summary(&c.Summary), hintFacts(&c.Summary, c.System), sizes(shape)), err
}

func summary(s *circuit.Summary) []Fact {
	version := "v" + s.Gnark
	if s.Gnark == "0.12.0" {
		version += " or v0.13.0, which gives the same number"
	}
	return []Fact{
		{"curve", s.Curve.ID.String()},
		{"gnark", version},
		{"constraints", s.Rows},
		{"wires", s.Wires},
		{"public_inputs", s.Public - 1},
		{"secret_inputs", s.Secret},
		{"commitments", len(s.Commitments)},
		{"hints", append([]string{}, slices.Sorted(maps.Values(s.Hints))...)},
		{"missing_hints", append([]string{}, s.MissingHints()...)},
	}
}

func sizes(s ops.KeyShape) []Fact {
	name := "device_mib"
	if s.Coefficients == 0 {
		name = "device_mib_without_matrices"
	}
	needs := cardmemory.Needs(s)
	mebibytes := func(bytes int) int { return (bytes + 1<<20 - 1) >> 20 }
	return []Fact{
		{"domain", s.Domain},
		{"points_a", s.A},
		{"points_b", s.B},
		{"points_k", s.K},
		{name, mebibytes(needs.Most)},
		{"least_device_mib", mebibytes(needs.Least)},
	}
}

func keyFile(data []byte) ([]Fact, error) {
	k, err := gnarkfile.SplitKey(data)
	if err != nil {
		return nil, err
	}
	return append([]Fact{
		{"kind", "proving key"},
		{"curve", k.Curve.ID.String()},
		{"encoding", k.Encoding.String()},
		{"gnark", "v0.10 or later"},
		{"wires", k.Wires},
		{"commitments", len(k.Committed)},
		{"trailing_bytes", len(k.Rest)},
	}, sizes(k.KeyShape)...), nil
}

func jsonWitnessFile(data []byte) ([]Fact, error) {
	values := 0
	err := jsonwitness.Walk(data, func(string, string) error { values++; return nil })
	return []Fact{{"kind", "witness"}, {"encoding", "JSON"}, {"values", values}}, err
}

func witnessFile(data []byte) ([]Fact, error) {
	var curves []string
	h, err := gnarkfile.SplitWitness(data)
	for _, on := range curve.All {
		if err == nil && h.Bytes == (h.Public+h.Secret)*on.Scalar.Bytes() {
			curves = append(curves, on.ID.String())
		}
	}
	if curves == nil {
		return nil, errors.New("its size fits no curve, so it is cut short")
	}
	kind := "witness"
	if h.Secret == 0 {
		kind = "public witness"
	}
	return []Fact{{"kind", kind}, {"encoding", "binary"}, {"possible_curves", curves}, {"public_inputs", h.Public}, {"secret_inputs", h.Secret}}, nil
}

func verifyingKeyFile(data []byte) ([]Fact, error) {
	vk, err := gnarkfile.DecodeVerifyingKey(data)
	if err != nil {
		return nil, err
	}
	version := "v0.11 or later"
	if vk.Old {
		version = "v0.9 or v0.10"
	}
	return []Fact{
		{"kind", "verifying key"},
		{"curve", vk.Curve.ID.String()},
		{"encoding", vk.Encoding.String()},
		{"gnark", version},
		{"public_inputs", vk.Public},
		{"commitments", vk.Commitments},
	}, nil
}

func proofFile(data []byte) ([]Fact, error) {
	for _, on := range curve.All {
		if p, err := gnarkfile.DecodeProof(data, on); err == nil {
			return []Fact{{"kind", "proof"}, {"curve", on.ID.String()}, {"encoding", p.Encoding.String()}, {"commitments", p.Commitments}}, nil
		}
	}
	return nil, errors.New("it is damaged or cut short")
}

func preparedFile(data []byte) ([]Fact, error) {
	file, err := prepared.Parse(data)
	if err != nil {
		return nil, err
	}
	if err := file.Verify(); err != nil {
		return nil, err
	}
	vk, err := file.VerifyingKey()
	if err != nil {
		return nil, err
	}
	head := []Fact{{"kind", "prepared file"}, {"format_version", file.Version()}}
	if file.IsCircom() {
		facts, err := preparedCircom(file)
		return append(head, facts...), err
	}
	original, err := file.Original()
	if err != nil {
		return nil, err
	}
	solver := "compiled"
	if stamp := file.Solver(); stamp.Stale() != nil {
		solver = "to be compiled at each start: " + stamp.Stale().Error()
	} else if stamp.Declined != "" {
		solver = "gnark's, because " + stamp.Declined
	}
	return slices.Concat(
		head, summary(&file.Circuit), hintFacts(&file.Circuit, original), sizes(file.Shape()),
		[]Fact{{"key_checked", file.Checked()}, {"verifying_key", vk != nil}, {"solver", solver}},
	), nil
}
