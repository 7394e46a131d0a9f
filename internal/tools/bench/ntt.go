package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

// Transforms are the choices of an NTT. The first is the default.
var Transforms = []string{"forward", "coset", "inverse", "inverse-coset"}

// NTT times a batch of transforms of 2^logSize elements on the device, and a plain copy of the same
// data, which shows the memory's bandwidth. field names a field with no curve, or a curve for its scalars.
func (c Config) NTT(ctx context.Context, field string, logSize, batch int, transform string) (Result, error) {
	return named(field).ntt(ctx, c, field, logSize, batch, transform)
}

func nttOn[F comparable](
	ctx context.Context, c Config, f *curve.Field[F], name string, logSize, batch int, kind string,
) (r Result, err error) {
	r = c.result(fmt.Sprintf("ntt %s 2^%d %s", name, logSize, kind))
	if batch > 1 {
		r.Benchmark += fmt.Sprintf(", batch of %d", batch)
	}
	session, err := ops.OpenField(c.Backend, f)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	n := 1 << logSize
	domain, err := session.Field.NewDomain(n)
	if err != nil {
		return r, err
	}
	var rows [2]ops.Rows[F]
	for i := range rows {
		rows[i] = ops.Rows[F]{Count: batch, Size: n, Stride: n}
		if rows[i].Vector, err = session.Field.NewVector(batch * n); err != nil {
			return r, err
		}
	}
	inverse := strings.HasPrefix(kind, "inverse")
	mode := curve.FFTMode{Inverse: inverse, FromBitReversed: !inverse, OnCoset: strings.HasSuffix(kind, "coset")}
	t := ops.Transform[F]{Inverse: inverse, In: ops.Order(mode.FromBitReversed), Shift: f.One}
	if mode.OnCoset {
		t.Shift = f.Shift
	}

	// Each run transforms the last one's output, so the card stays busy and one comparison at the
	// end holds all of them, and the copy, to the host's FFT.
	want, fft := random(f, batch*n), f.NewFFT(uint64(n), f.Shift)
	err = rows[0].Vector.Upload(want)
	measure := func(work func() error) (ms float64) {
		if err == nil {
			ms, err = c.measure(ctx, work, func() error { return nil })
		}
		return ms
	}
	r.MS = measure(func() error { return domain.Transform(rows[0], t) })
	r.CopyMS, r.Bytes = measure(func() error { return session.Field.Copy(rows[1], rows[0]) }), batch*n*f.Bytes()
	hostMS := measure(func() error {
		for row := range slices.Chunk(want, n) {
			fft(row, mode)
		}
		return nil
	})
	if err != nil {
		return r, err
	}
	got := make([]F, len(want))
	if err := rows[1].Vector.Download(got); err != nil {
		return r, err
	}
	if !slices.Equal(got, want) {
		return r, errWrong
	}
	if c.Gnark && f.FromGnark {
		r.GnarkMS = hostMS
	}
	return r, nil
}
