package cuda

import (
	"context"
	"sort"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/sparse"
	"github.com/gnitro/gnitro/internal/ops/tiles"
)

// matrix is either stored whole, or streamed from the host in bands.
type matrix[F comparable] struct {
	field         *field[F]
	rows, columns int
	coefficients  driver.Pointer
	bands         []band
	stored        bandStorage
	streamed      *sparse.Matrix[F]
}

// band is the rows [begin, end).
type band struct {
	begin, end int
	long       []uint32 // The rows of over tiles.LongRow terms, numbered from begin.
}

type bandStorage struct{ starts, terms, long driver.Pointer }

func newBand[F comparable](m *sparse.Matrix[F], begin, end int) band {
	b := band{begin: begin, end: end}
	for row := begin; row < end; row++ {
		if len(m.Row(row)) > tiles.LongRow {
			b.long = append(b.long, uint32(row-begin))
		}
	}
	return b
}

func (f *field[F]) NewMatrix(m *sparse.Matrix[F], placement ops.Placement) (ops.Matrix[F], error) {
	loaded := &matrix[F]{field: f, rows: m.Rows(), columns: m.Columns}
	if placement != ops.Streamed || m.Rows() == 0 {
		loaded.bands = []band{newBand(m, 0, m.Rows())}
		return loaded, f.session.construct(ops.Normal, func(q *queue) {
			loaded.coefficients = store(q, m.Coefficients)
			loaded.stored = bandStorage{store(q, m.Starts), store(q, m.Terms), store(q, loaded.bands[0].long)}
		})
	}
	for begin, rows := 0, 0; begin < m.Rows(); begin += rows {
		if rows = sort.Search(m.Rows()-begin, func(i int) bool {
			return sparse.BandBytes(i+1, int(m.Starts[begin+i+1]-m.Starts[begin])) > f.session.workspace.slotBytes
		}); rows == 0 {
			return nil, f.session.workspace.tooSmall("a row of a matrix")
		}
		loaded.bands = append(loaded.bands, newBand(m, begin, begin+rows))
	}
	loaded.streamed = m
	return loaded, f.session.construct(ops.Normal, func(q *queue) { loaded.coefficients = store(q, m.Coefficients) })
}

func (m *matrix[F]) Apply(ctx context.Context, z, v ops.Vector[F], batch int) error {
	if err := ops.CheckApply(m.rows, m.columns, z, v, batch); err != nil {
		return err
	}
	if m.streamed == nil {
		return m.field.run(func(q *queue) { m.multiply(q, m.bands[0], m.stored, z, v, batch) })
	}
	return m.field.session.eachChunk(ctx, ops.Urgent, len(m.bands), func(i int, in *slot) {
		b := m.bands[i]
		starts := m.streamed.Starts[b.begin : b.end+1]
		// The starts count from the whole matrix's first term, so the address of the band's terms is
		// moved back by the number of terms before the band.
		terms := storeInSlot(in, m.streamed.Terms[starts[0]:starts[len(starts)-1]]).Add(-int(starts[0]) * curve.SizeOf[sparse.Term]())
		m.multiply(in.queue, b, bandStorage{storeInSlot(in, starts), terms, storeInSlot(in, b.long)}, z, v, batch)
	})
}

// multiply also writes the zeros that follow the last band.
func (m *matrix[F]) multiply(q *queue, b band, storage bandStorage, z, v ops.Vector[F], batch int) {
	type product struct {
		z, v, coefficients, starts, terms driver.Pointer
		zStride, vStride                  uint32
	}
	p := product{
		address(z.Slice(b.begin, b.end)), address(v), m.coefficients, storage.starts, storage.terms,
		uint32(z.Len() / batch), uint32(v.Len() / batch),
	}
	count := b.end - b.begin
	if b.end == m.rows {
		count = z.Len()/batch - b.begin
	}
	launchBlocks(q, m.field.kernel("_long_rows"), batch*len(b.long), struct {
		product
		rows  driver.Pointer
		count uint32
	}{p, storage.long, uint32(len(b.long))})
	launch(q, m.field.kernel("_short_rows"), batch*count, struct {
		product
		rows, count, batch uint32
	}{p, uint32(b.end - b.begin), uint32(count), uint32(batch)})
}
