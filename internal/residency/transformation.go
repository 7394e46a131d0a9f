package residency

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/gnitro/gnitro/internal/ops"
)

// This file decides when a key is transformed, and transform.go does it.

// Costs are in products of the base field, for each bit of a scalar.
const (
	// multiplicationCost is that of a scalar times a point: a doubling of 7, and an addition of 16 every four bits.
	multiplicationCost = 11
	// msmPointCost is that of a point in an MSM with tables: an addition of 10 every twenty bits.
	msmPointCost = 0.5
)

// proofsBeforeTransform is the number of proofs that would have saved as many products as the transform takes, for a K'
// of so many points. However many proofs follow, that wait wastes at most twice what the best choice would have.
//
// The two NTTs that a proof saves have n·log n butterflies of one product each. The transform has as many, each with
// a multiplication of a point, so that on BN254 it pays after about 3,000 proofs whatever n. But each point that K' has
// beyond K's costs every proof, and with too many of those, as where most wires are committed, it never pays.
func proofsBeforeTransform(s ops.KeyShape, points int) int {
	butterflies := float64(s.Domain) * math.Log2(float64(s.Domain))
	// This turns a cost into products of the scalar field. A product's time grows with the square of the width.
	weight := float64(s.Curve.Scalar.Modulus.BitLen()) * math.Pow(float64(s.Curve.Base.Bytes())/float64(s.Curve.Scalar.Bytes()), 2)
	saving := butterflies - float64(points-s.K)*msmPointCost*weight
	if saving < 1 {
		return math.MaxInt
	}
	return int((butterflies + float64(s.Terms[2])) * multiplicationCost * weight / saving)
}

// notDue is the error of a transform that has counted the points of K', and found that it pays only after so many proofs.
type notDue int

func (n notDue) Error() string {
	return fmt.Sprintf("transforming the key pays only after %d proofs", int(n))
}

// transformation is the state of a device's transform. It does nothing while run is nil.
type transformation struct {
	// run transforms a key that has made so many proofs, and leaves nothing behind if it fails.
	run func(ctx context.Context, proofs int) error
	// free releases what run has loaded, or is nil. While a building runs, it alone may use this.
	free func() error
	// patience is the least number of proofs before an attempt.
	patience int

	mutex       sync.Mutex
	proofs, due int
	building    *building // Nil while one is due.
}

// countProofs takes those that were made with tables.
func (t *transformation) countProofs(count int) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.proofs += count
	if t.retireFailure(); t.run != nil && t.proofs >= max(t.due, t.patience) {
		t.startLocked(t.proofs)
	}
}

// start does not ask whether the transform pays.
func (t *transformation) start() *building {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.retireFailure()
	return t.startLocked(math.MaxInt)
}

func (t *transformation) startLocked(proofs int) *building {
	if t.building == nil {
		t.building = startBuilding(func(ctx context.Context) error { return t.run(ctx, proofs) })
	}
	return t.building
}

// retireFailure doubles the count at which the next attempt is due, so that attempts which always fail waste little.
func (t *transformation) retireFailure() {
	if b := t.building; b != nil && b.isDone() && b.err != nil {
		b.cancel()
		t.building, t.due = nil, 2*t.proofs
		if due := new(notDue); errors.As(b.err, due) {
			t.due = int(*due)
		}
	}
}

// stop starts the count again. It returns the function that frees the transformed points, or nil if there are none.
func (t *transformation) stop() (free func() error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if b := t.building; b != nil {
		b.cancel()
		<-b.done
	}
	free, t.free = t.free, nil
	t.building, t.proofs = nil, 0
	return free
}

type transformKey struct{}

// WithTransform returns a context in which Key.Precompute also transforms the key, whether or not that pays.
// It is for benchmarks and tests.
func WithTransform(ctx context.Context) context.Context {
	return context.WithValue(ctx, transformKey{}, true)
}

// transformIfAsked follows the building of a replica's tables.
func (r *replica[F, G1, G2]) transformIfAsked(ctx context.Context) error {
	if ctx.Value(transformKey{}) == nil {
		return nil
	}
	var b *building
	if err := r.use(ctx, func(d *device[F, G1, G2]) error {
		if d.transformation.run == nil || d.tables.built() == nil {
			return errors.New("only a key of gnark's that is resident on a card and has tables can be transformed")
		}
		b = d.transformation.start()
		return nil
	}); err != nil {
		return err
	}
	return b.wait(ctx)
}
