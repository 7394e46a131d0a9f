package prover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/provingkey"
	"github.com/gnitro/gnitro/internal/stages"
)

// device is a circuit and key on a back end, with the vectors of one proof at a time.
type device[F, G1, G2 comparable] struct {
	session *ops.Session[F, G1, G2]
	tables  *tables

	turn      chan struct{} // Full while a proof uses what follows.
	wires     ops.Vector[F]
	quotient  quotient[F]
	a, k, z   ops.Bases[F, G1]
	b         ops.Bases[F, G2]
	knowledge []ops.Bases[F, G1]

	buffers    buffers[F]
	committers []*committer[F, G1]
}

// committer makes a commitment in the middle of solving. It needs no turn on the device.
type committer[F, G1 comparable] struct {
	mutex  sync.Mutex
	buffer []F
	values ops.Vector[F]
	basis  ops.Bases[F, G1]
}

func (c *committer[F, G1]) commit(committed func([]F)) (commitment G1, err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	committed(c.buffer)
	if err := c.values.Upload(c.buffer); err != nil {
		return commitment, err
	}
	return c.basis.MSM(c.values)
}

func newDevice[F, G1, G2 comparable](
	c *curve.Curve[F, G1, G2], config config, matrices circuit.Matrices[F], k *provingkey.Key[G1, G2],
) (*device[F, G1, G2], error) {
	s, err := ops.Open(config.backend, c)
	if err != nil {
		return nil, err
	}
	d := &device[F, G1, G2]{session: s, turn: make(chan struct{}, 1), buffers: newBuffers(s.Field, matrices[0].Columns)}
	if err := d.load(c.Fr, matrices, k); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	d.tables = newTables(func(ctx context.Context) error { return d.buildTables(ctx, config.tableMemory) })
	return d, nil
}

func (d *device[F, G1, G2]) close() error {
	d.tables.stop()
	return d.session.Close()
}

func (d *device[F, G1, G2]) load(f *curve.Field[F], matrices circuit.Matrices[F], k *provingkey.Key[G1, G2]) (err error) {
	s := d.session
	if d.wires, err = s.Field.NewVector(matrices[0].Columns); err != nil {
		return err
	}
	if d.quotient, err = newQuotient(f, s.Field, matrices, k.DomainSize); err != nil {
		return err
	}
	if d.b, err = s.G2.NewBases(k.B.Points, ops.Use{Scalars: k.B.Wires}); err != nil {
		return err
	}
	loadG1 := func(p provingkey.WirePoints[G1], priority ops.Priority) (bases ops.Bases[F, G1]) {
		if err == nil {
			bases, err = s.G1.NewBases(p.Points, ops.Use{Scalars: p.Wires, Priority: priority})
		}
		return bases
	}
	d.a, d.k, d.z = loadG1(k.A, ops.Normal), loadG1(k.K, ops.Normal), loadG1(provingkey.WirePoints[G1]{Points: k.Z}, ops.Normal)
	for _, c := range k.Commitments {
		d.knowledge = append(d.knowledge, loadG1(c.Knowledge, ops.Normal))
		own := &committer[F, G1]{basis: loadG1(provingkey.WirePoints[G1]{Points: c.Basis.Points}, ops.Urgent)}
		if err == nil {
			own.values, err = s.Field.NewVector(len(c.Basis.Points))
		}
		if err == nil {
			own.buffer, err = s.Field.NewUploadBuffer(len(c.Basis.Points))
		}
		d.committers = append(d.committers, own)
	}
	return err
}

// sums are the MSMs of a proof.
type sums[G1, G2 comparable] struct {
	a, k, z   G1
	b         G2
	knowledge []G1
}

// sums runs the MSMs over the wires beside the quotient, and then the quotient's own.
func (d *device[F, G1, G2]) sums(ctx context.Context, wires []F, log *transcript) (*sums[G1, G2], error) {
	select {
	case d.turn <- struct{}{}:
		defer func() { <-d.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if err := stages.Run(ctx, "upload", func() error { return d.wires.Upload(wires) }); err != nil {
		return nil, err
	}
	s := &sums[G1, G2]{knowledge: make([]G1, len(d.knowledge))}
	var group errgroup.Group
	group.Go(func() error {
		if err := stages.Run(ctx, stageQuotient, func() error { return d.quotient.compute(d.wires, log) }); err != nil {
			return err
		}
		return msm(ctx, stageZ, &s.z, d.z, d.quotient.result(), log)
	})
	group.Go(func() error { return msm(ctx, stageB, &s.b, d.b, d.wires, log) })
	group.Go(func() error { return msm(ctx, stageA, &s.a, d.a, d.wires, log) })
	group.Go(func() error { return msm(ctx, stageK, &s.k, d.k, d.wires, log) })
	group.Go(func() (err error) {
		for i, bases := range d.knowledge {
			err = cmp.Or(err, msm(ctx, stageKnowledge, &s.knowledge[i], bases, d.wires, log))
		}
		return err
	})
	return s, group.Wait()
}

func msm[F, P comparable](
	ctx context.Context, stage string, sum *P, bases ops.Bases[F, P], scalars ops.Vector[F], log *transcript,
) error {
	return stages.Run(ctx, stage, func() (err error) {
		if *sum, err = bases.MSM(scalars); err != nil {
			return fmt.Errorf("%s: %w", stage, err)
		}
		record(log, stage, *sum)
		return nil
	})
}
