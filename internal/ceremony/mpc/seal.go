package mpc

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/gnarktypes"
)

// phase2BeaconTag is the domain separation tag with which gnark hashes the beacon. Unlike phase 1's, it has no last space.
const phase2BeaconTag = "Groth16 MPC Setup - Phase2"

func (c *ceremony[F, G1, G2]) Seal(ctx context.Context, beacon []byte) (keys Keys, err error) {
	if len(c.latest.Challenge) == 0 {
		return keys, errors.New("phase 2 has no contribution, so anyone could compute its secrets from the beacon")
	}
	factors, err := beaconFactors(c.curve.Fr, phase2BeaconTag, c.hash(), beacon, 1+len(c.latest.Sigmas))
	if err != nil {
		return keys, err
	}
	sealed := *c
	if err := sealed.contribute(ctx, factors); err != nil {
		return keys, err
	}
	pk, vk := sealed.keys()
	if keys.Verifying, err = gnarktypes.NewVerifyingKey(c.curve, vk); err != nil {
		return keys, err
	}
	keys.Proving = gnarktypes.NewProvingKey(c.curve, pk)
	layout, err := gnarkfile.KeyLayout(gnarktypes.DomainOf(keys.Proving), pk)
	keys.File = func(format string) io.WriterTo {
		for _, e := range []curve.Encoding{curve.Compressed, curve.Raw} {
			if format == e.String() {
				return gnarkfile.Encode(c.curve, layout, e)
			}
		}
		return gnarkfile.KeyFormats[format](keys.Proving)
	}
	return keys, err
}

// keys have γ = 1, and the generator as the base of each commitment's check.
func (c *ceremony[F, G1, G2]) keys() (*gnarktypes.ProvingKey[F, G1, G2], *gnarktypes.VerifyingKey[G1, G2]) {
	p, e, generator := c.latest, c.evaluations, c.curve.G2.Generator
	pk := &gnarktypes.ProvingKey[F, G1, G2]{DomainSize: uint64(c.Domain()), InfinityA: infinities(e.G1.A), InfinityB: infinities(e.G1.B)}
	pk.G1.Alpha, pk.G1.Beta, pk.G1.Delta = c.commons.G1.AlphaTau[0], c.commons.G1.BetaTau[0], p.G1.Delta
	pk.G2.Beta, pk.G2.Delta = c.commons.G2.Beta, p.G2.Delta
	inB := circuit.Unmarked(pk.InfinityB)
	pk.G1.A, pk.G1.B, pk.G2.B = gather(e.G1.A, circuit.Unmarked(pk.InfinityA)), gather(e.G1.B, inB), gather(e.G2.B, inB)
	pk.G1.Z, pk.G1.K = p.G1.Z, p.G1.PKK

	vk := &gnarktypes.VerifyingKey[G1, G2]{Hashed: e.PublicAndCommitmentCommitted}
	vk.G1.Alpha, vk.G1.Beta, vk.G1.Delta, vk.G1.K = pk.G1.Alpha, pk.G1.Beta, pk.G1.Delta, slices.Clone(e.G1.VKK)
	vk.G2.Beta, vk.G2.Delta, vk.G2.Gamma = pk.G2.Beta, pk.G2.Delta, generator
	for i, basis := range e.G1.CKK {
		pk.Commitments = append(pk.Commitments, gnarktypes.CommitmentKey[G1]{Basis: slices.Clone(basis), BasisExpSigma: p.G1.SigmaCKK[i]})
		vk.Commitments = append(vk.Commitments, gnarktypes.CommitmentCheck[G2]{G: generator, GSigmaNeg: c.curve.G2.Neg(p.G2.Sigma[i])})
	}
	return pk, vk
}

func infinities[P comparable](points []P) []bool {
	marks := make([]bool, len(points))
	for i := range points {
		marks[i] = points[i] == *new(P)
	}
	return marks
}
