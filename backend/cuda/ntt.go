package cuda

import (
	"slices"
	"sync"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/tiles"
)

// nttPass takes the butterflies on index bits [low, low+stages). See kernels/ntt/ntt.cuh.
type nttPass struct{ low, stages, columnBits uint32 }

// planNTT lists the passes from bit 0 up. Those after the first share the remaining bits evenly, in
// multiples of StepBits. Each keeps at least StepBits of its tile's bits for columns, so that it reads
// runs of adjacent elements.
func planNTT(logSize int, shape tiles.NTTShape) []nttPass {
	low, step := min(logSize, shape.TileBits), shape.StepBits
	passes := []nttPass{{stages: uint32(low)}}
	for left := ceilDiv(logSize-low, shape.TileBits-step); left > 0; left-- {
		stages := min(step*ceilDiv(logSize-low, step*left), logSize-low)
		passes = append(passes, nttPass{uint32(low), uint32(stages), uint32(shape.TileBits - stages)})
		low += stages
	}
	return passes
}

type domain[F comparable] struct {
	field                     *field[F]
	size                      int
	twiddles, inverseTwiddles driver.Pointer

	mutex  sync.Mutex
	scales map[scaling[F]]scales
	failed bool // The last operation failed, and may have left some of the scales unfinished.
}

func (f *field[F]) NewDomain(n int) (ops.Domain[F], error) {
	logSize, root, err := ops.DomainRoot(f.Field, n)
	if err != nil {
		return nil, err
	}
	d := &domain[F]{field: f, size: n, scales: map[scaling[F]]scales{}}
	return d, f.session.construct(ops.Urgent, func(q *queue) {
		half := max(logSize-1, 0)
		d.twiddles, d.inverseTwiddles = q.allocate(f.Bytes()<<half), q.allocate(f.Bytes()<<half)
		f.powers(q, d.twiddles, half, &f.One, &root, ops.BitReversed)
		f.powers(q, d.inverseTwiddles, half, &f.One, f.Inverse(new(F), &root), ops.BitReversed)
	})
}

func (d *domain[F]) Transform(rows ops.Rows[F], t ops.Transform[F]) error {
	return d.run(rows.Check(rows.Count, d.size), func(q *queue) {
		if t.Inverse {
			factors := d.scalesFor(q, scaling[F]{d.size, !t.In, t.Shift, true, true})
			d.butterflies(q, rows, d.size, t.In, d.inverseTwiddles, scales{}, factors)
		} else {
			factors := d.scalesFor(q, scaling[F]{n: d.size, order: t.In, shift: t.Shift})
			d.butterflies(q, rows, d.size, t.In, d.twiddles, factors, scales{})
		}
	})
}

// MoveToCoset leaves the 1/n to the coset's scales, which saves a product per element.
func (d *domain[F]) MoveToCoset(rows ops.Rows[F], shift F) error {
	return d.run(rows.Check(rows.Count, d.size), func(q *queue) {
		factors := d.scalesFor(q, scaling[F]{n: d.size, order: ops.BitReversed, shift: shift, overN: true})
		d.butterflies(q, rows, d.size, ops.Natural, d.inverseTwiddles, scales{}, scales{})
		d.butterflies(q, rows, d.size, ops.BitReversed, d.twiddles, factors, scales{})
	})
}

// Extend skips the top stages: on coefficients padded with zeros, all that they do is repeat them.
func (d *domain[F]) Extend(rows, coefficients ops.Rows[F], shift F) error {
	return d.run(ops.CheckExtend(d.size, rows, coefficients), func(q *queue) {
		d.field.repeat(q, rows, coefficients, d.scalesFor(q, scaling[F]{n: coefficients.Size, shift: shift}))
		d.butterflies(q, rows, coefficients.Size, ops.Natural, d.twiddles, scales{}, scales{})
	})
}

// run returns invalid, the result of checking the arguments, unless that is nil. It then calls work with
// the domain's scales locked.
func (d *domain[F]) run(invalid error, work func(*queue)) error {
	if invalid != nil {
		return invalid
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	err := d.field.run(func(q *queue) {
		if d.failed || len(d.scales) > maxScalings {
			for _, s := range d.scales {
				q.free(s.high, s.low)
			}
			clear(d.scales)
		}
		work(q)
	})
	d.failed = err != nil
	return err
}

func (d *domain[F]) scalesFor(q *queue, s scaling[F]) scales {
	if _, known := d.scales[s]; !known {
		d.scales[s] = d.field.newScales(q, s)
	}
	return d.scales[s]
}

// butterflies runs the stages within each n adjacent elements, in one launch a pass for all rows.
func (d *domain[F]) butterflies(
	q *queue, rows ops.Rows[F], n int, in ops.Order, twiddles driver.Pointer, onEntry, onExit scales,
) {
	shape := tiles.NTT(d.field.Bytes())
	kernel, passes := "_ntt_up", planNTT(log2(n), shape)
	if in == ops.Natural {
		kernel = "_ntt_down"
		slices.Reverse(passes)
	}
	span := 1 << shape.TileBits
	if rows.Stride > rows.Size {
		span = min(span, rows.Size)
	}
	for i, pass := range passes {
		arguments := struct {
			rows            layout
			twiddles        driver.Pointer
			onEntry, onExit scales
			isLast          uint32
			nttPass
		}{rows: layoutOf(rows), twiddles: twiddles, nttPass: pass}
		if i == 0 {
			arguments.onEntry = onEntry
		}
		if i == len(passes)-1 {
			arguments.onExit, arguments.isLast = onExit, 1
		}
		launchBlocks(q, d.field.kernel(kernel), ceilDiv(rows.Count*rows.Size, span), arguments)
	}
}
