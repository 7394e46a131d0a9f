package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
)

var partDescribers = map[gnarkfile.PartKind]func(data []byte) ([]Fact, error){
	gnarkfile.KeyPart: keyFile, gnarkfile.VerifyingKeyPart: verifyingKeyFile, gnarkfile.CircuitPart: circuitFile,
}

// combinedFile says where each part lies, and then what the parts say of the circuit.
func combinedFile(p *format.Parts) ([]Fact, error) {
	if len(p.Parts) == 0 || p.Parts[len(p.Parts)-1].Err != nil {
		return nil, p.Damage()
	}
	var names []string
	var places []Fact
	described := map[gnarkfile.PartKind][]Fact{}
	for _, part := range p.Parts {
		facts, err := partDescribers[part.Kind](p.Data(&part))
		if err != nil {
			return nil, p.Blame(&part, err)
		}
		described[part.Kind], names = facts, append(names, string(part.Kind))
		places = append(places, placeOf(p, &part, facts)...)
	}
	facts := slices.Concat(
		[]Fact{{"kind", "combined file"}, {"header_bytes", p.Position(&p.Parts[0])}, {"parts", names}},
		places, []Fact{{"trailing_bytes", p.Rest}},
	)
	// The circuit knows the most, so the keys speak only where it is missing.
	for _, kind := range []gnarkfile.PartKind{gnarkfile.CircuitPart, gnarkfile.KeyPart, gnarkfile.VerifyingKeyPart} {
		for _, fact := range described[kind] {
			if fact.Name != "encoding" && find(facts, fact.Name) == nil {
				facts = append(facts, fact)
			}
		}
		if kind == gnarkfile.CircuitPart && described[kind] != nil {
			break
		}
	}
	return append(facts, warnings(p, described)...), nil
}

// placeOf names its facts after the flags that take such a part.
func placeOf(p *format.Parts, part *gnarkfile.Part, described []Fact) []Fact {
	prefix := map[gnarkfile.PartKind]string{gnarkfile.KeyPart: "key", gnarkfile.VerifyingKeyPart: "vk", gnarkfile.CircuitPart: "circuit"}[part.Kind]
	facts := []Fact{{prefix + "_offset", p.Position(part)}, {prefix + "_bytes", part.End - part.Start}}
	if encoding := find(described, "encoding"); encoding != nil {
		facts = append(facts, Fact{prefix + "_encoding", encoding.Value})
	}
	return facts
}

// warnings lists what would stop a proof from this file alone. With nothing to say it has no fact.
func warnings(p *format.Parts, described map[gnarkfile.PartKind][]Fact) []Fact {
	var all []string
	for _, err := range []error{p.Damage(), p.Ambiguity()} {
		if err != nil {
			all = append(all, err.Error())
		}
	}
	for _, name := range []string{"curve", "wires", "public_inputs", "commitments"} {
		var values, sources []string
		for _, part := range p.Parts {
			if fact := find(described[part.Kind], name); fact != nil {
				values = append(values, fmt.Sprint(fact.Value))
				sources = append(sources, fmt.Sprintf("%v in the %s", fact.Value, part.Kind))
			}
		}
		if len(slices.Compact(values)) > 1 {
			all = append(all, fmt.Sprintf("its parts differ in their %s: %s", strings.ReplaceAll(name, "_", " "), strings.Join(sources, ", ")))
		}
	}
	if all == nil {
		return nil
	}
	return []Fact{{"warnings", all}}
}

func find(facts []Fact, name string) *Fact {
	if i := slices.IndexFunc(facts, func(f Fact) bool { return f.Name == name }); i >= 0 {
		return &facts[i]
	}
	return nil
}
