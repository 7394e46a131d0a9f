package prover

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/groth16/provingkey"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/support/stages"
)

// device is a circuit and key on one processor, with the vectors of one proof at a time.
type device[F, G1, G2 comparable] struct {
	tables  tables
	session *ops.Session[F, G1, G2]
	layout  provingkey.Layout

	wires      ops.Vector[F]
	quotient   quotient[F]
	a, k, z    *set[F, G1]
	b          *set[F, G2]
	knowledge  []*set[F, G1]
	committers []*committer[F, G1]
}

// set is a key's points on a device.
type set[F, P comparable] struct {
	ops.Bases[F, P]
	load func() (ops.Bases[F, P], error)
}

func (s *set[F, P]) reload() (err error) {
	if s.Bases != nil {
		err = s.Free()
	}
	if err == nil {
		s.Bases, err = s.load()
	}
	return err
}

// addSet must be called in the order of the layout's sets. It loads nothing yet.
func addSet[F, P comparable](
	t *tables, layout *provingkey.Layout, on ops.Group[F, P], points []P, use ops.Use,
) *set[F, P] {
	use.Placement = layout.Sets[len(t.sets)]
	s := &set[F, P]{load: func() (ops.Bases[F, P], error) { return on.NewBases(points, use) }}
	t.sets = append(t.sets, s)
	return s
}

// committer makes a commitment in the middle of solving. It needs no turn on the device.
type committer[F, G1 comparable] struct {
	mutex  sync.Mutex
	values ops.Vector[F]
	basis  *set[F, G1]
}

func (c *committer[F, G1]) commit(ctx context.Context, values []F) (commitment G1, err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if err := c.values.Upload(values); err != nil {
		return commitment, err
	}
	return c.basis.MSM(ctx, c.values)
}

func (d *device[F, G1, G2]) load(ctx context.Context, f *curve.Field[F], matrices circuit.Matrices[F], k *provingkey.Key[G1, G2]) (err error) {
	s, t, l := d.session, &d.tables, &d.layout
	if err := s.Reserve(l.SlotBytes); err != nil {
		return err
	}
	if d.wires, err = s.Field.NewVector(matrices[0].Columns); err != nil {
		return err
	}
	if d.quotient, err = newQuotient(ctx, f, s.Field, matrices, l.Matrices, k.DomainSize); err != nil {
		return err
	}
	d.z = addSet(t, l, s.G1, k.Z, ops.Use{Scalars: d.quotient.order})
	d.b = addSet(t, l, s.G2, k.B.Points, ops.Use{Scalars: k.B.Wires})
	d.a = addSet(t, l, s.G1, k.A.Points, ops.Use{Scalars: k.A.Wires})
	d.k = addSet(t, l, s.G1, k.K.Points, ops.Use{Scalars: k.K.Wires})
	for _, c := range k.Commitments {
		own := &committer[F, G1]{basis: addSet(t, l, s.G1, c.Basis.Points, ops.Use{Priority: ops.Urgent})}
		if own.values, err = s.Field.NewVector(len(c.Basis.Points)); err != nil {
			return err
		}
		d.committers = append(d.committers, own)
		d.knowledge = append(d.knowledge, addSet(t, l, s.G1, c.Knowledge.Points, ops.Use{Scalars: c.Knowledge.Wires}))
	}
	for _, set := range t.sets {
		if err := cmp.Or(set.reload(), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (d *device[F, G1, G2]) Bytes() int { return d.layout.Bytes + int(d.tables.bytes.Load()) }

func (d *device[F, G1, G2]) HasTables() bool { return d.tables.exist() }

func (d *device[F, G1, G2]) DropTables() error { return d.tables.drop() }

func (d *device[F, G1, G2]) Close() error {
	d.tables.stop()
	return d.session.Close()
}

// sums are the MSMs of a proof.
type sums[G1, G2 comparable] struct {
	a, k, z   G1
	b         G2
	knowledge []G1
}

// sums runs the MSMs over the wires beside the quotient, and then the quotient's own. It calls
// satisfied, beside that work, once all rows are known to hold.
func (d *device[F, G1, G2]) sums(ctx context.Context, wires []F, satisfied func(), log *transcript) (*sums[G1, G2], error) {
	if err := stages.Run(ctx, "upload", func() error { return d.wires.Upload(wires) }); err != nil {
		return nil, err
	}
	s := &sums[G1, G2]{knowledge: make([]G1, len(d.knowledge))}
	var group errgroup.Group
	group.Go(func() error {
		if err := stages.Run(ctx, stageQuotient, func() error {
			if err := d.quotient.evaluateRows(ctx, d.wires, log); err != nil {
				return err
			}
			group.Go(func() error { satisfied(); return nil })
			return d.quotient.divide(log)
		}); err != nil {
			return err
		}
		return d.z.sum(ctx, stageZ, &s.z, d.quotient.result(), log)
	})
	group.Go(func() error { return d.b.sum(ctx, stageB, &s.b, d.wires, log) })
	group.Go(func() error { return d.a.sum(ctx, stageA, &s.a, d.wires, log) })
	group.Go(func() error { return d.k.sum(ctx, stageK, &s.k, d.wires, log) })
	group.Go(func() (err error) {
		for i, set := range d.knowledge {
			err = cmp.Or(err, set.sum(ctx, stageKnowledge, &s.knowledge[i], d.wires, log))
		}
		return err
	})
	err := group.Wait()
	if err == nil {
		d.tables.proved()
	}
	return s, err
}

func (s *set[F, P]) sum(ctx context.Context, stage string, sum *P, scalars ops.Vector[F], log *transcript) error {
	return stages.Run(ctx, stage, func() (err error) {
		if *sum, err = s.MSM(ctx, scalars); err != nil {
			return fmt.Errorf("%s: %w", stage, err)
		}
		record(log, stage, *sum)
		return nil
	})
}
