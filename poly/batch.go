package poly

import (
	"errors"
	"math"

	"golang.org/x/sync/errgroup"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

// Batch is one or more rows of field elements on a device, all of one size. A row is a polynomial's
// coefficients or values, or the scalars of an MSM. Each operation works on all rows at once.
type Batch[F comparable] struct {
	object
	rows ops.Rows[F]
}

// NewBatch returns count rows of size zeros, fewer than 2^31 in all. Transforms need a size that is
// a power of two, and MSMs take any.
func NewBatch[F comparable](d *Device, count, size int) (b *Batch[F], err error) {
	err = use(d, func(f *field[F]) error {
		b, err = newBatch(d, f, count, size)
		return err
	})
	return b, err
}

func newBatch[F comparable](d *Device, f *field[F], count, size int) (*Batch[F], error) {
	if count < 1 || size < 0 || max(size, 1) > math.MaxInt32/count {
		return nil, sizeError("expected at least one row and fewer than 2^31 elements, found %d rows of %d", count, size)
	}
	v, err := f.Field.NewVector(count * size)
	if err != nil {
		return nil, err
	}
	return &Batch[F]{object{device: d}, ops.Rows[F]{Vector: v, Count: count, Size: size, Stride: size}}, nil
}

// Upload returns a new batch with a copy of the rows.
func Upload[F comparable](d *Device, rows ...[]F) (*Batch[F], error) {
	if len(rows) == 0 {
		return nil, sizeError("expected at least one row")
	}
	b, err := NewBatch[F](d, len(rows), len(rows[0]))
	if err != nil {
		return nil, err
	}
	if err := b.Upload(rows...); err != nil {
		return nil, errors.Join(err, b.Free())
	}
	return b, nil
}

// Count is the number of rows.
func (b *Batch[F]) Count() int { return orZero(b).rows.Count }

// Size is the number of elements in a row.
func (b *Batch[F]) Size() int { return orZero(b).rows.Size }

// Free waits for the calls that use it, then wipes and releases the batch. It may be called again.
func (b *Batch[F]) Free() error { return orZero(b).free(func() error { return b.rows.Vector.Free() }) }

func (b *Batch[F]) use(work func(*field[F]) error) error {
	b = orZero(b)
	return use(b.device, work, &b.object)
}

// Upload replaces the batch's content with Count rows of Size elements.
func (b *Batch[F]) Upload(rows ...[]F) error { return b.transfer(rows, b.Size(), upload) }

// UploadPadded is Upload for rows that may be shorter, and fills the rest of each with zeros.
func (b *Batch[F]) UploadPadded(rows ...[]F) error { return b.transfer(rows, 0, upload) }

// DownloadTo copies the batch into Count rows of Size elements.
func (b *Batch[F]) DownloadTo(rows ...[]F) error { return b.transfer(rows, b.Size(), download) }

// Download returns a copy of the rows.
func (b *Batch[F]) Download() ([][]F, error) {
	all, rows := make([]F, b.Count()*b.Size()), make([][]F, b.Count())
	for i := range rows {
		rows[i] = all[i*b.Size() : (i+1)*b.Size() : (i+1)*b.Size()]
	}
	if err := b.use(func(*field[F]) error { return b.rows.Vector.Download(all) }); err != nil {
		return nil, err
	}
	return rows, nil
}

const (
	// groupBytes of short rows are copied together, since starting a copy takes as long as moving tens of kilobytes.
	groupBytes = 256 << 10
	// maxCopiers is the number of cores that it takes to fill the bus from pageable memory.
	maxCopiers = 8
)

func (b *Batch[F]) transfer(rows [][]F, shortest int, move func(v ops.Vector[F], rows [][]F) error) error {
	return b.use(func(*field[F]) error {
		if len(rows) != b.Count() {
			return sizeError("expected %d rows, found %d", b.Count(), len(rows))
		}
		for i, row := range rows {
			if len(row) < shortest || len(row) > b.Size() {
				return sizeError("row %d has %d elements, and the batch's have %d", i, len(row), b.Size())
			}
		}
		var copiers errgroup.Group
		copiers.SetLimit(maxCopiers)
		together := max(groupBytes/curve.SizeOf[F]()/max(b.Size(), 1), 1)
		for begin := 0; begin < len(rows); begin += together {
			end := min(begin+together, len(rows))
			copiers.Go(func() error { return move(b.rows.Vector.Slice(begin*b.Size(), end*b.Size()), rows[begin:end]) })
		}
		return copiers.Wait()
	})
}

func upload[F comparable](v ops.Vector[F], rows [][]F) error {
	if len(rows) == 1 {
		if err := v.Slice(0, len(rows[0])).Upload(rows[0]); err != nil {
			return err
		}
		return clearFrom(v, len(rows[0]))
	}
	joined := make([]F, v.Len())
	defer clear(joined)
	for i, row := range rows {
		copy(joined[i*(v.Len()/len(rows)):], row)
	}
	return v.Upload(joined)
}

func download[F comparable](v ops.Vector[F], rows [][]F) error {
	if len(rows) == 1 {
		return v.Download(rows[0])
	}
	joined := make([]F, v.Len())
	defer clear(joined)
	err := v.Download(joined)
	for i := 0; i < len(rows) && err == nil; i++ {
		copy(rows[i], joined[i*len(rows[i]):])
	}
	return err
}

func clearFrom[F comparable](v ops.Vector[F], begin int) error {
	if begin == v.Len() {
		return nil
	}
	return v.Slice(begin, v.Len()).Clear()
}
