package circomfile

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/consensys/gnark-crypto/ecc"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/groth16/provingkey"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// ProvingKey returns the points, most of them in place.
func ProvingKey[G1, G2 comparable](k *Key) *provingkey.Key[G1, G2] {
	return &provingkey.Key[G1, G2]{
		DomainSize: k.Domain, Alpha: curve.View[G1](k.alpha1)[0], Beta: curve.View[G2](k.beta2)[0], Delta: curve.View[G2](k.delta2)[0],
		A: finite(curve.View[G1](k.a), 0), B: finite(curve.View[G2](k.b), 0), K: finite(curve.View[G1](k.c), k.Circuit.Public),
		Z: curve.View[G1](k.h),
	}
}

// Copying the finite points pays once one point in so many is at infinity.
const worthCopying = 32

// finite leaves out the points at infinity, where there are enough to pay for the copy.
func finite[P comparable](points []P, firstWire int) provingkey.WirePoints[P] {
	var infinity P
	var total atomic.Int64
	lists := make([][]uint32, (len(points)+grain-1)/grain)
	parallel.Ranges(len(points), grain, func(begin, end int) {
		wires := make([]uint32, 0, end-begin)
		for i := begin; i < end; i++ {
			if points[i] != infinity {
				wires = append(wires, uint32(firstWire+i))
			}
		}
		lists[begin/grain] = wires
		total.Add(int64(len(wires)))
	})
	if len(points)-int(total.Load()) < len(points)/worthCopying+1 {
		wires := make([]uint32, len(points))
		for i := range wires {
			wires[i] = uint32(firstWire + i)
		}
		return provingkey.WirePoints[P]{Points: points, Wires: wires}
	}
	kept := provingkey.WirePoints[P]{Points: make([]P, total.Load()), Wires: slices.Concat(lists...)}
	parallel.Ranges(len(kept.Points), grain, func(begin, end int) {
		for i := begin; i < end; i++ {
			kept.Points[i] = points[int(kept.Wires[i])-firstWire]
		}
	})
	return kept
}

// CheckPoints requires every point that a proof uses to be on its curve and in the subgroup.
func (k *Key) CheckPoints(ctx context.Context, b backend.Backend) error {
	if k.Circuit.Curve.ID == ecc.BN254 {
		return checkPoints(ctx, k, curve.BN254, b)
	}
	return checkPoints(ctx, k, curve.BLS12381, b)
}

func checkPoints[F, G1, G2 comparable](ctx context.Context, k *Key, on *curve.Curve[F, G1, G2], b backend.Backend) error {
	first := []provingkey.List[G1]{{Name: "A", Points: curve.View[G1](k.a)}, {Name: "C", Points: curve.View[G1](k.c)}, {Name: "H", Points: curve.View[G1](k.h)}}
	if err := ops.With(b, on, func(session *ops.Session[F, G1, G2]) error {
		return provingkey.CheckPoints(ctx, session, first, []provingkey.List[G2]{{Name: "B", Points: curve.View[G2](k.b)}})
	}); err != nil {
		return fmt.Errorf("check the key: %w", err)
	}
	return nil
}
