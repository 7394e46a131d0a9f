package inspect

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/gnitro/gnitro/internal/circomfile"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/jsonwitness"
)

func circomSummary(s *circuit.Summary) []Fact {
	return []Fact{{"curve", s.Curve.ID.String()}, {"wires", s.Wires}, {"public_inputs", s.Public - 1}}
}

func zkeyFile(path string) (facts []Fact, err error) {
	k, err := circomfile.OpenKey(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, k.Close()) }()
	if _, err := k.VerifyingKey(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return slices.Concat([]Fact{{"kind", "circom key"}}, circomSummary(&k.Circuit), sizes(k.Shape()),
		[]Fact{{"contributions", k.Contributions}, {"bytes", k.Bytes}}), nil
}

func circomFile(data []byte) ([]Fact, error) {
	switch circomfile.KindOf(data) {
	case circomfile.CircuitKind:
		c, err := circomfile.ParseCircuit(data)
		if err != nil {
			return nil, fmt.Errorf("a circom circuit, but %w", err)
		}
		return slices.Concat([]Fact{{"kind", "circom circuit"}}, circomSummary(&c.Summary), []Fact{{"constraints", c.Rows}}), nil
	case circomfile.WitnessKind:
		v, err := circomfile.SplitWitness(data)
		if err != nil {
			return nil, fmt.Errorf("a circom witness, but %w", err)
		}
		return []Fact{{"kind", "circom witness"}, {"curve", v.Curve.ID.String()}, {"values", v.Len()}}, nil
	}
	return nil, nil
}

func snarkjsFile(data []byte) ([]Fact, error) {
	var members struct {
		A     json.RawMessage `json:"pi_a"`
		Alpha json.RawMessage `json:"vk_alpha_1"`
	}
	if !jsonwitness.Is(data) || json.Unmarshal(data, &members) != nil || members.A == nil && members.Alpha == nil {
		return nil, nil //nolint:nilerr // It is something else.
	}
	if members.Alpha != nil {
		vk, err := circomfile.DecodeVerifyingKey(data)
		if err != nil {
			return nil, fmt.Errorf("a snarkjs verifying key, but %w", err)
		}
		return []Fact{{"kind", "verifying key"}, {"curve", vk.Curve.ID.String()}, {"encoding", "snarkjs"}, {"public_inputs", vk.Public}}, nil
	}
	var failures []error
	for _, on := range []curve.Info{curve.BN254.Info, curve.BLS12381.Info} {
		_, err := circomfile.DecodeProof(data, on)
		if failures = append(failures, err); err == nil {
			return []Fact{{"kind", "proof"}, {"curve", on.ID.String()}, {"encoding", "snarkjs"}}, nil
		}
	}
	return nil, fmt.Errorf("a snarkjs proof, but on neither curve: %w", errors.Join(failures...))
}
