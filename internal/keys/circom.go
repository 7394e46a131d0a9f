package keys

import (
	"context"
	"fmt"
	"io"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/circomfile"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/groth16/keygen"
)

// CircomKeys are a .zkey and its verification_key.json.
type CircomKeys struct {
	Zkey         io.WriterTo
	VerifyingKey []byte
}

// GenerateCircom is a one-party setup for a .r1cs file. The result does not refer to that.
func GenerateCircom(ctx context.Context, b backend.Backend, r1cs *format.File) (CircomKeys, error) {
	c, err := r1cs.CircomCircuit()
	if err != nil {
		return CircomKeys{}, err
	}
	if err := c.CheckForSetup(); err != nil {
		return CircomKeys{}, r1cs.Blame(err)
	}
	return specialise(c.Curve.Scalar).generateCircom(ctx, b, r1cs, c)
}

func (t typed[F, G1, G2]) generateCircom(ctx context.Context, b backend.Backend, r1cs *format.File, c *circomfile.Circuit) (made CircomKeys, err error) {
	matrices, err := circomfile.CircuitMatrices(c, t.Fr)
	if err != nil {
		return made, r1cs.Blame(fmt.Errorf("the .r1cs is damaged: %w", err))
	}
	key, err := keygen.Circom(ctx, b, t.Curve, &c.Summary, matrices)
	if err != nil {
		return made, err
	}
	var points gnarktypes.VerifyingKey[G1, G2]
	points.G1.Alpha, points.G1.K = key.Alpha1, key.Inputs
	points.G2.Beta, points.G2.Gamma, points.G2.Delta = key.Beta2, key.Gamma2, key.Delta2
	vk, err := gnarktypes.NewVerifyingKey(t.Curve, &points)
	if err != nil {
		return made, err
	}
	made.Zkey = circomfile.EncodeKey(t.Curve, key)
	made.VerifyingKey, err = circomfile.EncodeVerifyingKey(vk)
	return made, err
}
