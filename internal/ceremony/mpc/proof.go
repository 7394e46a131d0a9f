package mpc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/gnarktypes"
)

// secret is one of a contribution's factors. Its tag keeps its proof from passing for that of another.
type secret struct {
	name string
	tag  byte
}

// proofBase is the point of G2 that a proof multiplies by its secret. Nobody knows its logarithm, and it depends
// on the challenge, so a proof serves only at its own place in one ceremony.
func (s session[F, G1, G2]) proofBase(of secret, commitment G1, challenge []byte) (G2, error) {
	return s.Curve.HashToG2(slices.Concat(s.Curve.G1.Marshal(commitment), challenge), []byte{of.tag})
}

func (s session[F, G1, G2]) prove(of secret, value *F, challenge []byte) (proof gnarktypes.UpdateProof[G1, G2], err error) {
	proof.Commitment = s.Curve.G1.MulSecret(s.Curve.G1.Generator, value)
	base, err := s.proofBase(of, proof.Commitment, challenge)
	if err != nil {
		return proof, err
	}
	proof.Knowledge = s.Curve.G2.MulSecret(base, value)
	return proof, nil
}

// factor is a secret as a verifier has it, once its proof holds: the ratio of Knowledge to base, and of
// Commitment to the generator.
type factor[F, G1, G2 comparable] struct {
	session[F, G1, G2]
	gnarktypes.UpdateProof[G1, G2]
	name string
	base G2
}

func (s session[F, G1, G2]) verifyProof(of secret, proof gnarktypes.UpdateProof[G1, G2], challenge []byte) (*factor[F, G1, G2], error) {
	switch proof.Commitment {
	case *new(G1):
		return nil, fmt.Errorf("the commitment to %s is infinity, so its secret is 0", of.name)
	case s.Curve.G1.Generator:
		return nil, fmt.Errorf("the commitment to %s is the generator, so its secret is 1", of.name)
	}
	base, err := s.proofBase(of, proof.Commitment, challenge)
	if err != nil {
		return nil, err
	}
	holds, err := s.SameRatio(s.Curve.G1.Generator, proof.Commitment, base, proof.Knowledge)
	if err == nil && !holds {
		err = fmt.Errorf("the proof of knowledge of %s does not hold", of.name)
	}
	return &factor[F, G1, G2]{s, proof, of.name, base}, err
}

func (f *factor[F, G1, G2]) blame(part string, holds bool, err error) error {
	if err == nil && !holds {
		return fmt.Errorf("%s is not the previous one updated with its secret %s", part, f.name)
	}
	return err
}

// checkG1 requires product to be point times the factor.
func (f *factor[F, G1, G2]) checkG1(part string, point, product G1) error {
	holds, err := f.SameRatio(point, product, f.base, f.Knowledge)
	return f.blame(part, holds, err)
}

// checkG2 is checkG1 for the other group.
func (f *factor[F, G1, G2]) checkG2(part string, point, product G2) error {
	holds, err := f.SameRatio(f.Curve.G1.Generator, f.Commitment, point, product)
	return f.blame(part, holds, err)
}

// checkList is checkG1 for each point of a list, through a random combination. A wire that no constraint
// uses has infinity for its point, and a list may have nothing else.
func (f *factor[F, G1, G2]) checkList(ctx context.Context, part string, points, products []G1) error {
	if allInfinity(points) {
		return f.blame(part, allInfinity(products), nil)
	}
	sums, err := f.G1.Combine(ctx, points, products)
	if err != nil {
		return err
	}
	return f.checkG1(part, sums[0], sums[1])
}

func allInfinity[P comparable](points []P) bool {
	return !slices.ContainsFunc(points, func(p P) bool { return p != *new(P) })
}

func checkChallenge(found, want []byte) error {
	switch {
	case len(found) == 0:
		return errors.New("it has no challenge, so it is initial parameters and no contribution")
	case !bytes.Equal(found, want):
		return fmt.Errorf("its challenge is %x, and the previous parameters have the hash %x: "+
			"a contribution is missing, repeated or out of order, or it is of another ceremony", found, want)
	}
	return nil
}

// beaconFactors hashes the last contribution's hash and a beacon to the factors of a final, public contribution.
// A factor of 0 has no real chance to occur, and gnark then pads the message and hashes it again.
func beaconFactors[F comparable](field *curve.Field[F], tag string, hash, beacon []byte, count int) ([]F, error) {
	for message := slices.Concat(hash, beacon); ; message = append(message, '=') {
		factors, err := field.Hash(message, []byte(tag), count)
		if err != nil || !slices.Contains(factors, *new(F)) {
			return factors, err
		}
	}
}
