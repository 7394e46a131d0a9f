package cpu

import (
	"math/bits"
	"runtime"
	"sync"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// eachRow spreads the rows over the cores.
func eachRow[F comparable](rows ops.Rows[F], work func(i int, row []F)) {
	parallel.Ranges(rows.Count, max(grain/rows.Size, 1), func(begin, end int) {
		for i := begin; i < end; i++ {
			work(i, elements(rows.Row(i)))
		}
	})
}

func (f *field[F]) Copy(to, from ops.Rows[F]) error {
	if err := ops.CheckCopy(to, from); err != nil {
		return err
	}
	eachRow(to, func(i int, row []F) { copy(row, elements(from.Row(i))) })
	return nil
}

func (f *field[F]) BitReverse(rows ops.Rows[F]) error {
	if err := rows.Check(rows.Count, rows.Size); err != nil {
		return err
	}
	unused := bits.LeadingZeros(uint(rows.Size)) + 1
	eachRow(rows, func(_ int, row []F) {
		parallel.Ranges(len(row), moveGrain, func(begin, end int) {
			for i := begin; i < end; i++ {
				if j := int(bits.Reverse(uint(i)) >> unused); i < j {
					row[i], row[j] = row[j], row[i]
				}
			}
		})
	})
	return nil
}

// domain keeps the FFT's tables for the field's own coset, and for the last other one.
type domain[F comparable] struct {
	field    *curve.Field[F]
	size     int
	standard curve.FFT[F]

	mutex      sync.Mutex
	otherShift F
	other      curve.FFT[F]
}

func (f *field[F]) NewDomain(n int) (ops.Domain[F], error) {
	if _, _, err := ops.DomainRoot(f.Field, n); err != nil {
		return nil, err
	}
	return &domain[F]{field: f.Field, size: n, standard: f.NewFFT(uint64(n), f.Shift)}, nil
}

func (d *domain[F]) fft(shift F) curve.FFT[F] {
	if shift == d.field.One || shift == d.field.Shift {
		return d.standard
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if shift != d.otherShift {
		d.otherShift, d.other = shift, d.field.NewFFT(uint64(d.size), shift)
	}
	return d.other
}

func (d *domain[F]) Transform(rows ops.Rows[F], t ops.Transform[F]) error {
	if err := rows.Check(rows.Count, d.size); err != nil {
		return err
	}
	fft, mode := d.fft(t.Shift), curve.FFTMode{
		Inverse: t.Inverse, FromBitReversed: t.In == ops.BitReversed, OnCoset: t.Shift != d.field.One,
		OneCore: rows.Count >= runtime.GOMAXPROCS(0),
	}
	eachRow(rows, func(_ int, row []F) { fft(row, mode) })
	return nil
}

func (d *domain[F]) MoveToCoset(rows ops.Rows[F], shift F) error {
	if err := d.Transform(rows, ops.Transform[F]{Inverse: true, In: ops.Natural, Shift: d.field.One}); err != nil {
		return err
	}
	return d.Transform(rows, ops.Transform[F]{In: ops.BitReversed, Shift: shift})
}

func (d *domain[F]) Extend(rows, coefficients ops.Rows[F], shift F) error {
	if err := ops.CheckExtend(d.size, rows, coefficients); err != nil {
		return err
	}
	eachRow(rows, func(i int, row []F) { clear(row[copy(row, elements(coefficients.Row(i))):]) })
	return d.Transform(rows, ops.Transform[F]{In: ops.Natural, Shift: shift})
}
