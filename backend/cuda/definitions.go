package cuda

import (
	"context"
	"errors"
	"slices"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/sparse"
)

// minQuotientsPerThread bounds the inversions of a small batch. One takes as many products as 60 quotients.
const minQuotientsPerThread = 4

// side has the layout of the kernels' Side.
type side struct{ coefficients, starts, terms driver.Pointer }

// definitions has all its batches in one array.
type definitions[F comparable] struct {
	field   *field[F]
	sides   [3]side
	columns int
	batches []sparse.Batch
	stored  driver.Pointer
}

func (f *field[F]) NewDefinitions(matrices [3]ops.Matrix[F], batches []sparse.Batch) (ops.Definitions[F], error) {
	d := &definitions[F]{field: f, batches: batches}
	for i, loaded := range matrices {
		m := loaded.(*matrix[F])
		if m.streamed != nil {
			return nil, errors.New("definitions need matrices that are on the card")
		}
		if err := sparse.CheckBatches(batches, m.rows, m.columns); err != nil {
			return nil, err
		}
		d.sides[i], d.columns = side{m.coefficients, m.stored.starts, m.stored.terms}, max(d.columns, m.columns)
	}
	var all []sparse.Definition
	for _, b := range batches {
		all = append(all, b.Definitions...)
	}
	return d, f.session.construct(ops.Urgent, func(q *queue) { d.stored = store(q, all) })
}

func (d *definitions[F]) Solve(_ context.Context, w ops.Vector[F]) error {
	if err := ops.HasAtLeast(w, d.columns); err != nil {
		return err
	}
	return d.field.run(func(q *queue) {
		stored := d.stored
		for _, b := range d.batches {
			switch count := len(b.Definitions); b.Side {
			case sparse.InA, sparse.InB:
				d.solveQuotients(q, address(w), b.Side, stored, count)
			case sparse.InC:
				d.solveProducts(q, address(w), stored, count)
			case sparse.SumsOfA, sparse.SumsOfB:
				summed, _ := b.Side.Summed()
				d.solveRunningSums(q, address(w), d.sides[summed], stored, count)
			}
			stored = stored.Add(len(b.Definitions) * sparse.DefinitionBytes)
		}
	})
}

func (d *definitions[F]) solveProducts(q *queue, wires, stored driver.Pointer, count int) {
	launch(q, d.field.kernel("_solve_products"), count, struct {
		wires       driver.Pointer
		sides       [3]side
		definitions driver.Pointer
		count       uint32
	}{wires, d.sides, stored, uint32(count)})
}

func (d *definitions[F]) solveRunningSums(q *queue, wires driver.Pointer, summed side, stored driver.Pointer, count int) {
	launch(q, d.field.kernel("_solve_summands"), count, struct {
		wires       driver.Pointer
		summed      side
		definitions driver.Pointer
		count       uint32
	}{wires, summed, stored, uint32(count)})
	launchBlocks(q, d.field.kernel("_add_up_summands"), 1, struct {
		wires, definitions driver.Pointer
		count              uint32
	}{wires, stored, uint32(count)})
}

func (d *definitions[F]) solveQuotients(q *queue, wires driver.Pointer, unknown sparse.Side, stored driver.Pointer, count int) {
	sides := d.sides
	if unknown == sparse.InB {
		slices.Reverse(sides[:2])
	}
	kernel := d.field.kernel("_solve_quotients")
	threads := min(ceilDiv(count, minQuotientsPerThread), q.resident(kernel))
	launch(q, kernel, threads, struct {
		wires          driver.Pointer
		sides          [3]side
		definitions    driver.Pointer
		count, threads uint32
	}{wires, sides, stored, uint32(count), uint32(threads)})
}
