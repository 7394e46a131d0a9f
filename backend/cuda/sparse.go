package cuda

import (
	"cmp"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/sparse"
	"github.com/gnitro/gnitro/internal/tiles"
)

type matrix[F comparable] struct {
	field                       *field[F]
	rows, columns, longRowCount int
	storage                     matrixStorage
	longRows                    driver.Pointer
}

type matrixStorage struct{ coefficients, starts, terms driver.Pointer }

func (f *field[F]) NewMatrix(m *sparse.Matrix[F]) (ops.Matrix[F], error) {
	var long []uint32
	for row := range m.Rows() {
		if len(m.Row(row)) > tiles.LongRow {
			long = append(long, uint32(row))
		}
	}
	loaded := &matrix[F]{field: f, rows: m.Rows(), columns: m.Columns, longRowCount: len(long)}
	return loaded, f.session.run(ops.Normal, func(q *queue) {
		loaded.storage = matrixStorage{store(q, m.Coefficients), store(q, m.Starts), store(q, m.Terms)}
		loaded.longRows = store(q, long)
	})
}

func (m *matrix[F]) Apply(z, v ops.Vector[F]) error {
	if err := cmp.Or(ops.Holds(z, m.rows), ops.Holds(v, m.columns)); err != nil {
		return err
	}
	type product struct {
		z, v driver.Pointer
		matrixStorage
	}
	p := product{address(z), address(v), m.storage}
	return m.field.run(func(q *queue) {
		launchBlocks(q, m.field.kernel("_long_rows"), m.longRowCount, struct {
			product
			rows driver.Pointer
		}{p, m.longRows})
		launch(q, m.field.kernel("_short_rows"), z.Len(), struct {
			product
			rows, count uint32
		}{p, uint32(m.rows), uint32(z.Len())})
	})
}
