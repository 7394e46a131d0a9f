package cuda

import (
	"slices"

	"github.com/gnitro/gnitro/backend/cuda/internal/driver"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/tiles"
)

// nttPass takes the butterflies on index bits [low, low+stages). See kernels/ntt/ntt.cuh.
type nttPass struct{ low, stages, columnBits uint32 }

// planNTT lists the passes from bit 0 up. Those after the first share the remaining bits evenly, in
// pairs, and read at least four adjacent elements.
func planNTT(logSize int) []nttPass {
	low := min(logSize, tiles.NTTBits)
	passes := []nttPass{{stages: uint32(low)}}
	for left := ceilDiv(logSize-low, tiles.NTTBits-2); left > 0; left-- {
		stages := min(2*ceilDiv(logSize-low, 2*left), logSize-low)
		passes = append(passes, nttPass{uint32(low), uint32(stages), uint32(tiles.NTTBits - stages)})
		low += stages
	}
	return passes
}

// scales multiplies each coefficient by an entry for its tile and one for its place in the tile.
type scales struct{ tile, element driver.Pointer }

type domain[F comparable] struct {
	field            *field[F]
	size             int
	passes           []nttPass
	twiddles         driver.Pointer
	forward, inverse map[ops.Points]scales
	extension        scales
}

func (f *field[F]) NewDomain(n int) (ops.Domain[F], error) {
	logSize, err := ops.Log2(n)
	if err != nil {
		return nil, err
	}
	root, err := f.Root(uint64(n))
	if err != nil {
		return nil, err
	}
	d := &domain[F]{field: f, size: n, passes: planNTT(logSize)}
	return d, f.run(func(q *queue) {
		table := func(logSize int, scale, x *F) driver.Pointer {
			p := q.allocate(f.Bytes() << logSize)
			f.powers(q, p, logSize, scale, x)
			return p
		}
		// In bit-reversed order, the tile's number gives the low bits of a coefficient's degree.
		elementBits := min(logSize, tiles.NTTBits)
		tileBits := logSize - elementBits
		coset := func(scale, shift *F) scales {
			return scales{table(tileBits, scale, shift), table(elementBits, &f.One, f.Pow(new(F), shift, 1<<tileBits))}
		}
		overN := f.Inverse(new(F), f.SetUint64(new(F), uint64(n)))

		d.twiddles = table(max(logSize-1, 0), &f.One, &root)
		d.forward = map[ops.Points]scales{ops.OnCoset: coset(&f.One, &f.Shift)}
		d.extension = coset(overN, &f.Shift)
		d.inverse = map[ops.Points]scales{
			ops.OnRoots: {tile: table(tileBits, overN, &f.One)},
			ops.OnCoset: coset(overN, f.Inverse(new(F), &f.Shift)),
		}
	})
}

func (d *domain[F]) Evaluate(v ops.Vector[F], on ops.Points) error {
	return d.run(v, func(q *queue) { d.evaluate(q, v, d.forward[on]) })
}

func (d *domain[F]) Interpolate(v ops.Vector[F], on ops.Points) error {
	return d.run(v, func(q *queue) { d.interpolate(q, v, d.inverse[on]) })
}

// Extend leaves the 1/n to the coset's scales, which saves a product per element.
func (d *domain[F]) Extend(v ops.Vector[F]) error {
	return d.run(v, func(q *queue) {
		d.interpolate(q, v, scales{})
		d.evaluate(q, v, d.extension)
	})
}

func (d *domain[F]) run(v ops.Vector[F], work func(*queue)) error {
	if err := ops.HaveLength(d.size, v); err != nil {
		return err
	}
	return d.field.run(work)
}

func (d *domain[F]) evaluate(q *queue, v ops.Vector[F], coefficients scales) {
	for i, pass := range d.passes {
		d.launch(q, "_evaluate", v, pass, i == len(d.passes)-1, coefficients)
	}
}

func (d *domain[F]) interpolate(q *queue, v ops.Vector[F], coefficients scales) {
	for _, pass := range slices.Backward(d.passes) {
		d.launch(q, "_interpolate", v, pass, pass.low == 0, coefficients)
	}
}

func (d *domain[F]) launch(q *queue, kernel string, v ops.Vector[F], pass nttPass, last bool, coefficients scales) {
	var isLast uint32
	if last {
		isLast = 1
	}
	if pass.low > 0 {
		coefficients = scales{}
	}
	launchBlocks(q, d.field.kernel(kernel), ceilDiv(d.size, 1<<tiles.NTTBits), struct {
		data, twiddles driver.Pointer
		scales
		count, isLast uint32
		nttPass
	}{address(v), d.twiddles, coefficients, uint32(d.size), isLast, pass})
}
