package mpc

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gnitro/gnitro/internal/ceremony/random"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/support/parallel"
	"github.com/gnitro/gnitro/internal/support/stages"
)

var delta = secret{"δ", 0}

func sigma(commitment int) secret {
	return secret{gnarkfile.Indexed("σ", commitment), byte(1 + commitment)}
}

// shape is the lengths of phase 2's lists, which no contribution changes.
type shape struct {
	z, pkk    int
	committed []int
}

func shapeOf[G1, G2 comparable](p *gnarktypes.Phase2[G1, G2]) shape {
	return shape{len(p.G1.Z), len(p.G1.PKK), lengths(p.G1.SigmaCKK)}
}

func lengths[P comparable](lists [][]P) (counts []int) {
	for _, list := range lists {
		counts = append(counts, len(list))
	}
	return counts
}

func (s shape) points() int {
	n := s.z + s.pkk
	for _, committed := range s.committed {
		n += committed
	}
	return n
}

func (s shape) mustEqual(want shape) error {
	switch {
	case s.pkk != want.pkk:
		return fmt.Errorf("it is for another circuit: G1.PKK has %d points, and expected %d", s.pkk, want.pkk)
	case !slices.Equal(s.committed, want.committed):
		return fmt.Errorf("it is for another circuit: the lists of G1.SigmaCKK have %v points, and expected %v", s.committed, want.committed)
	case s.z != want.z:
		return fmt.Errorf("it is for another domain: G1.Z has %d points, and expected %d", s.z, want.z)
	}
	return nil
}

func newPhase2[G1, G2 comparable](s shape) *gnarktypes.Phase2[G1, G2] {
	p := &gnarktypes.Phase2[G1, G2]{Sigmas: make([]gnarktypes.UpdateProof[G1, G2], len(s.committed))}
	p.G1.Z, p.G1.PKK, p.G1.SigmaCKK, p.G2.Sigma = make([]G1, s.z), make([]G1, s.pkk), make([][]G1, len(s.committed)), make([]G2, len(s.committed))
	for i, n := range s.committed {
		p.G1.SigmaCKK[i] = make([]G1, n)
	}
	return p
}

func shapeOfFile(file *gnarkfile.CeremonyFile) shape {
	return shape{file.Domain - 1, file.Wires, file.Committed}
}

func (c *ceremony[F, G1, G2]) decodePhase2(ctx context.Context, s session[F, G1, G2], file *gnarkfile.CeremonyFile, want shape) (*gnarktypes.Phase2[G1, G2], error) {
	if err := c.checkCurve(file); err != nil {
		return nil, err
	}
	if err := shapeOfFile(file).mustEqual(want); err != nil {
		return nil, err
	}
	p := newPhase2[G1, G2](want)
	p.Challenge = append([]byte(nil), file.Challenge...)
	return p, s.decode(ctx, gnarkfile.Phase2Layout(p), file)
}

// setLatest takes p as the latest parameters. Their hash is computed when a step first needs it.
func (c *ceremony[F, G1, G2]) setLatest(p *gnarktypes.Phase2[G1, G2]) {
	c.latest, c.hash = p, sync.OnceValue(func() []byte { return hashOf(c.curve, gnarkfile.Phase2Layout(p)) })
}

func (c *ceremony[F, G1, G2]) ReadPhase2(ctx context.Context, f *format.File) error {
	file, err := f.GnarkPhase2()
	if err != nil {
		return err
	}
	ctx = stages.Count(ctx, shapeOfFile(file).points())
	return f.Blame(c.with(func(s session[F, G1, G2]) error {
		var fileHash [sha256.Size]byte
		if err := together(
			func() error {
				p, err := c.decodePhase2(ctx, s, file, shapeOfFile(file))
				c.setLatest(p)
				return err
			},
			func() error { fileHash = sha256.Sum256(file.Data); return nil },
		); err != nil {
			return err
		}
		// Nothing else vouches for these points, and a contribution to any others would be refused by everyone.
		if !bytes.Equal(c.hash(), fileHash[:]) {
			return miscalculated(ctx, errors.New("the decoded points do not encode to the file"))
		}
		return nil
	}))
}

func (c *ceremony[F, G1, G2]) Append(ctx context.Context, f *format.File) error {
	file, err := f.GnarkPhase2()
	if err != nil {
		return err
	}
	want := shapeOf(c.latest)
	ctx = stages.Count(ctx, 3*want.points())
	return f.Blame(c.with(func(s session[F, G1, G2]) error {
		var next *gnarktypes.Phase2[G1, G2]
		if err := together(
			func() (err error) { next, err = c.decodePhase2(ctx, s, file, want); return err },
			func() error { c.hash(); return nil },
		); err != nil {
			return err
		}
		return c.append(ctx, s, next)
	}))
}

// append takes parameters of the latest ones' shape, whose points have been checked.
func (c *ceremony[F, G1, G2]) append(ctx context.Context, s session[F, G1, G2], next *gnarktypes.Phase2[G1, G2]) error {
	err := s.verify(ctx, c.latest, next, c.hash())
	if err == nil {
		c.setLatest(next)
	}
	return err
}

// verify requires a proof of knowledge of each secret, and every point to be the previous one updated with its secret.
func (s session[F, G1, G2]) verify(ctx context.Context, previous, next *gnarktypes.Phase2[G1, G2], challenge []byte) error {
	if err := checkChallenge(next.Challenge, challenge); err != nil {
		return err
	}
	by, err := s.verifyProof(delta, next.Delta, challenge)
	if err != nil {
		return err
	}
	checks := []func() error{
		func() error { return by.checkG1("G1.Delta", previous.G1.Delta, next.G1.Delta) },
		func() error { return by.checkG2("G2.Delta", previous.G2.Delta, next.G2.Delta) },
		// These are divided by δ, so the previous points are the products.
		func() error { return by.checkList(ctx, "G1.PKK", next.G1.PKK, previous.G1.PKK) },
		func() error { return by.checkList(ctx, "G1.Z", next.G1.Z, previous.G1.Z) },
	}
	for i, proof := range next.Sigmas {
		checks = append(checks, func() error {
			by, err := s.verifyProof(sigma(i), proof, challenge)
			if err != nil {
				return err
			}
			if err := by.checkG2(gnarkfile.Indexed("G2.Sigma", i), previous.G2.Sigma[i], next.G2.Sigma[i]); err != nil {
				return err
			}
			return by.checkList(ctx, gnarkfile.Indexed("G1.SigmaCKK", i), previous.G1.SigmaCKK[i], next.G1.SigmaCKK[i])
		})
	}
	return together(checks...)
}

func (c *ceremony[F, G1, G2]) Contribute(ctx context.Context, entropy []byte) error {
	p := c.latest
	if p.G1.Delta == *new(G1) || p.G2.Delta == *new(G2) || slices.Contains(p.G2.Sigma, *new(G2)) {
		return errors.New("the parameters have infinity for δ or a σ, so they are of no valid ceremony")
	}
	generator, factors := random.New(entropy), make([]F, 1+len(p.Sigmas))
	defer clear(factors)
	for i := range factors {
		random.Scalar(generator, c.curve.Fr, &factors[i])
	}
	generator.Wipe()
	return c.contribute(ctx, factors)
}

// contribute multiplies δ by the first factor and each σ by one of the others, and verifies the result as anyone would.
func (c *ceremony[F, G1, G2]) contribute(ctx context.Context, factors []F) error {
	ctx = stages.Count(ctx, 4*shapeOf(c.latest).points())
	return c.with(func(s session[F, G1, G2]) error {
		var next *gnarktypes.Phase2[G1, G2]
		if err := stages.Run(ctx, "update", func() error {
			return together(
				func() (err error) { next, err = s.update(ctx, c.latest, factors); return err },
				func() error { c.hash(); return nil },
			)
		}); err != nil {
			return err
		}
		if err := s.proveUpdate(next, factors, c.hash()); err != nil {
			return err
		}
		return miscalculated(ctx, stages.Run(ctx, "check update", func() error {
			if err := s.checkPoints(ctx, gnarkfile.Phase2Layout(next)); err != nil {
				return err
			}
			return c.append(ctx, s, next)
		}))
	})
}

func (s session[F, G1, G2]) update(ctx context.Context, previous *gnarktypes.Phase2[G1, G2], factors []F) (*gnarktypes.Phase2[G1, G2], error) {
	inverse := make([]F, 1)
	defer clear(inverse)
	s.Curve.Fr.Inverse(&inverse[0], &factors[0])

	next := newPhase2[G1, G2](shapeOf(previous))
	var scalings []func() error
	scale := func(products, points []G1, by *F) {
		scalings = append(scalings, func() error {
			parallel.Copy(products, points)
			return s.G1.Scale(ctx, products, by, &s.Curve.Fr.One)
		})
	}
	next.G1.Delta, next.G2.Delta = s.Curve.G1.MulSecret(previous.G1.Delta, &factors[0]), s.Curve.G2.MulSecret(previous.G2.Delta, &factors[0])
	scale(next.G1.Z, previous.G1.Z, &inverse[0])
	scale(next.G1.PKK, previous.G1.PKK, &inverse[0])
	for i := range next.Sigmas {
		next.G2.Sigma[i] = s.Curve.G2.MulSecret(previous.G2.Sigma[i], &factors[1+i])
		scale(next.G1.SigmaCKK[i], previous.G1.SigmaCKK[i], &factors[1+i])
	}
	return next, together(scalings...)
}

func (s session[F, G1, G2]) proveUpdate(p *gnarktypes.Phase2[G1, G2], factors []F, challenge []byte) (err error) {
	p.Challenge = challenge
	for i := range p.Sigmas {
		if p.Sigmas[i], err = s.prove(sigma(i), &factors[1+i], challenge); err != nil {
			return err
		}
	}
	p.Delta, err = s.prove(delta, &factors[0], challenge)
	return err
}
