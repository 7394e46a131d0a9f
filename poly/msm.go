package poly

import (
	"context"
	"errors"
	"sync"

	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/support/arguments"
)

// MSM returns the sum of scalars[i]·points[i], and leaves nothing on the device. The points must be
// on their curve, and need not be in its subgroup.
func MSM[F, P comparable](d *Device, points []P, scalars []F) (sum P, err error) {
	err = use(d, func(f *field[F]) (err error) {
		if err := checkScalars(len(points), len(scalars)); err != nil {
			return err
		}
		set, err := loadPoints(f, points)
		if err != nil {
			return err
		}
		sum, err = hostMSM(f, set, scalars)
		return errors.Join(err, set.Free())
	})
	return sum, err
}

// Bases is a set of points that stays on a device, with the working memory of an MSM.
type Bases[F, P comparable] struct {
	object
	count int
	set   ops.Bases[F, P]

	precomputing sync.Mutex
}

// NewBases loads points, which are as for MSM, and must stay unchanged until Free.
func NewBases[F, P comparable](d *Device, points []P) (b *Bases[F, P], err error) {
	err = use(d, func(f *field[F]) error {
		set, err := loadPoints(f, points)
		if err == nil {
			b = &Bases[F, P]{object: object{device: d}, count: len(points), set: set}
		}
		return err
	})
	return b, err
}

// Len is the number of points.
func (b *Bases[F, P]) Len() int { return orZero(b).count }

// Free waits for the calls that use it, then releases the set. It may be called again.
func (b *Bases[F, P]) Free() error { return orZero(b).free(func() error { return b.set.Free() }) }

// Precompute builds tables of the points' multiples, which make later MSMs on a card faster. MSMs
// may run meanwhile, and an error leaves the set usable. The CPU builds none.
func (b *Bases[F, P]) Precompute(ctx context.Context) error {
	if err := arguments.CheckContext(ctx); err != nil {
		return err
	}
	b = orZero(b)
	b.precomputing.Lock()
	defer b.precomputing.Unlock()
	return use(b.device, func(f *field[F]) error {
		free, err := f.FreeMemory()
		if err != nil {
			return err
		}
		budget := min(b.device.tableMemory, free)
		if budget < 0 {
			budget = free / 2
		}
		_, err = b.set.Precompute(ctx, budget)
		return err
	}, &b.object)
}

// MSM returns the sum of scalars[i] times the i-th point.
func (b *Bases[F, P]) MSM(scalars []F) (sum P, err error) {
	b = orZero(b)
	err = use(b.device, func(f *field[F]) (err error) {
		if err = checkScalars(b.count, len(scalars)); err == nil {
			sum, err = hostMSM(f, b.set, scalars)
		}
		return err
	}, &b.object)
	return sum, err
}

// BatchMSM is MSM for each row of scalars that are already on the device.
func (b *Bases[F, P]) BatchMSM(scalars *Batch[F]) ([]P, error) {
	if scalars == nil {
		return nil, errors.New("the batch of scalars is nil")
	}
	b = orZero(b)
	sums := make([]P, scalars.Count())
	if err := use(b.device, func(*field[F]) error {
		err := checkScalars(b.count, scalars.Size())
		for i := 0; i < len(sums) && err == nil; i++ {
			sums[i], err = b.set.MSM(context.Background(), scalars.rows.Row(i))
		}
		return err
	}, &b.object, &scalars.object); err != nil {
		return nil, err
	}
	return sums, nil
}

func checkScalars(points, scalars int) error {
	if points != scalars {
		return sizeError("expected a scalar for each of %d points, found %d", points, scalars)
	}
	return nil
}

func loadPoints[F, P comparable](f *field[F], points []P) (ops.Bases[F, P], error) {
	group, err := ops.GroupOf[P](f.FieldSession)
	if err != nil {
		return nil, err
	}
	return group.NewBases(points, ops.Use{AnyOrder: true})
}

func hostMSM[F, P comparable](f *field[F], set ops.Bases[F, P], scalars []F) (sum P, err error) {
	v, err := f.Field.NewVector(len(scalars))
	if err != nil {
		return sum, err
	}
	if err = v.Upload(scalars); err == nil {
		sum, err = set.MSM(context.Background(), v)
	}
	return sum, errors.Join(err, v.Free())
}
