package mpc

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format/gnarkfile"
	"github.com/gnitro/gnitro/internal/gnarktypes"
	"github.com/gnitro/gnitro/internal/support/output"
)

// eachSection runs work on all sections of a layout, and names the one that has a bad point.
func eachSection[G1, G2 comparable](l gnarkfile.PointLayout[G1, G2], work func(gnarkfile.Section[G1, G2]) error) error {
	var all []func() error
	for _, section := range l {
		if len(section.G1)+len(section.G2) == 0 {
			continue
		}
		all = append(all, func() error {
			err := work(section)
			if errors.As(err, new(*curve.BadPoint)) {
				return fmt.Errorf("in %s, %w", section.Name, err)
			}
			return err
		})
	}
	return together(all...)
}

// decode fills an object with checked points. Where a list of the file is longer than the object's, the rest is not read.
func (s session[F, G1, G2]) decode(ctx context.Context, l gnarkfile.PointLayout[G1, G2], file *gnarkfile.CeremonyFile) error {
	return eachSection(l, func(section gnarkfile.Section[G1, G2]) error {
		encoded := file.Lists[section.Name]
		if len(section.G1) > 0 {
			return s.G1.Decode(ctx, section.G1, encoded[:len(section.G1)*s.Curve.PointBytes(0, curve.Compressed)], curve.Compressed)
		}
		return s.G2.Decode(ctx, section.G2, encoded[:len(section.G2)*s.Curve.PointBytes(1, curve.Compressed)], curve.Compressed)
	})
}

// checkPoints requires every point of an object to be in its subgroup.
func (s session[F, G1, G2]) checkPoints(ctx context.Context, l gnarkfile.PointLayout[G1, G2]) error {
	return eachSection(l, func(section gnarkfile.Section[G1, G2]) error {
		if len(section.G1) > 0 {
			return s.G1.Check(ctx, section.G1)
		}
		return s.G2.Check(ctx, section.G2)
	})
}

// hashOf returns the SHA-256 of an object's file.
func hashOf[F, G1, G2 comparable](on *curve.Curve[F, G1, G2], l gnarkfile.PointLayout[G1, G2]) []byte {
	hash := sha256.New()
	_, _ = gnarkfile.Encode(on, l, curve.Compressed).WriteTo(hash) // A hash takes any write.
	return hash.Sum(nil)
}

func (c *ceremony[F, G1, G2]) checkCurve(file *gnarkfile.CeremonyFile) error {
	if file.Curve.ID != c.curve.ID {
		return fmt.Errorf("it is for another curve: it is on %s, and expected %s", file.Curve.ID, c.curve.ID)
	}
	return nil
}

func newCommons[F, G1, G2 comparable](on *curve.Curve[F, G1, G2], domain int) *gnarktypes.Commons[G1, G2] {
	c := &gnarktypes.Commons[G1, G2]{}
	c.G1.Tau, c.G1.AlphaTau, c.G1.BetaTau, c.G2.Tau = make([]G1, 2*domain-1), make([]G1, domain), make([]G1, domain), make([]G2, domain)
	c.G1.Tau[0], c.G2.Tau[0] = on.G1.Generator, on.G2.Generator
	return c
}

func (c *ceremony[F, G1, G2]) Domain() int  { return c.commons.Domain() }
func (c *ceremony[F, G1, G2]) Hash() []byte { return c.hash() }

func (c *ceremony[F, G1, G2]) Phase1File(ctx context.Context) io.WriterTo {
	return c.file(ctx, gnarkfile.CommonsLayout(c.commons))
}

func (c *ceremony[F, G1, G2]) EvaluationsFile(ctx context.Context) io.WriterTo {
	return c.file(ctx, gnarkfile.EvaluationsLayout(c.curve.G1.Generator, c.columns))
}

func (c *ceremony[F, G1, G2]) Phase2File(ctx context.Context) io.WriterTo {
	return c.file(ctx, gnarkfile.Phase2Layout(c.latest))
}

func (c *ceremony[F, G1, G2]) file(ctx context.Context, l gnarkfile.PointLayout[G1, G2]) io.WriterTo {
	return output.Func(func(w io.Writer) (int64, error) {
		return gnarkfile.Encode(c.curve, l, curve.Compressed).WriteTo(cancellableWriter{ctx, w})
	})
}

// cancellableWriter refuses every write once its context is cancelled.
type cancellableWriter struct {
	ctx context.Context
	to  io.Writer
}

func (w cancellableWriter) Write(data []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.to.Write(data)
}
