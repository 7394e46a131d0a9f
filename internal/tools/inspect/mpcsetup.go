package inspect

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/gnitro/gnitro/internal/format/gnarkfile"
)

func ceremonyFile(kind string, split func([]byte) (*gnarkfile.CeremonyFile, error)) func([]byte) ([]Fact, error) {
	return func(data []byte) ([]Fact, error) {
		file, err := split(data)
		if err != nil {
			return nil, err
		}
		return ceremonyFacts(kind, file), nil
	}
}

func ceremonyFacts(kind string, file *gnarkfile.CeremonyFile) []Fact {
	facts := []Fact{{"kind", kind}, {"curve", file.Curve.ID.String()}, {"domain", file.Domain}, {"hash", fmt.Sprintf("%x", sha256.Sum256(file.Data))}}
	if len(file.Challenge) > 0 {
		facts = append(facts, Fact{"follows", hex.EncodeToString(file.Challenge)})
	}
	return facts
}

func phase2File(data []byte) ([]Fact, error) {
	file, err := gnarkfile.SplitPhase2(data)
	if err != nil {
		return nil, err
	}
	kind := "contribution to phase 2"
	if len(file.Challenge) == 0 {
		kind = "initial parameters of phase 2"
	}
	return append(ceremonyFacts(kind, file), Fact{"points_k", file.Wires}, Fact{"commitments", len(file.Committed)}), nil
}

func evaluationsFile(data []byte) ([]Fact, error) {
	file, err := gnarkfile.SplitEvaluations(data)
	if err != nil {
		return nil, err
	}
	return []Fact{{"kind", "evaluations for phase 2"}, {"curve", file.Curve.ID.String()}, {"wires", file.Wires}}, nil
}
