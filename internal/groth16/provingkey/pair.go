package provingkey

import (
	"errors"
	"fmt"
	"slices"

	"github.com/consensys/gnark/backend/groth16"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/support/arguments"
)

// Pair views a verifying key, and fails where a comparison shows that it is not the one of k and its circuit.
func Pair[F, G1, G2 comparable](
	on *curve.Curve[F, G1, G2], key groth16.VerifyingKey, k *Key[G1, G2], s *circuit.Summary,
) (*gnarktypes.VerifyingKey[G1, G2], error) {
	if arguments.IsNil(key) {
		return nil, errors.New("the verifying key is nil")
	}
	vk, ok := gnarktypes.ViewVerifyingKey(on, key)
	switch {
	case !ok:
		return nil, fmt.Errorf("the verifying key is on %s, and the circuit on %s", key.CurveID(), on.ID)
	case vk.G1.Alpha != k.Alpha || vk.G2.Beta != k.Beta || vk.G2.Delta != k.Delta:
		return nil, errors.New("the verifying key is not from the same setup as the proving key")
	case len(vk.G1.K) != s.Public+len(s.Commitments) || len(vk.Commitments) != len(s.Commitments):
		return nil, fmt.Errorf("the verifying key has %d public inputs and %d commitments, and the circuit %d and %d",
			len(vk.G1.K)-len(vk.Commitments)-1, len(vk.Commitments), s.Public-1, len(s.Commitments))
	case !slices.EqualFunc(vk.Hashed, s.HashedInputs(), slices.Equal):
		return nil, errors.New("the verifying key hashes other public inputs into the commitments' challenges than the circuit does")
	}
	return &vk, nil
}
