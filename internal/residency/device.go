package residency

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/circuit"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/groth16"
	"github.com/gnitro/gnitro/internal/groth16/provingkey"
	"github.com/gnitro/gnitro/internal/ops"
)

// device is the loadedKey of a curve.
type device[F, G1, G2 comparable] struct {
	groth16.Device[F, G1, G2]
	committers []*committer[F, G1]

	matrices []ops.Matrix[F]
	// definitions are those of the solver's tail, or nil before a proof has needed them.
	definitions ops.Definitions[F]

	session *ops.Session[F, G1, G2]
	layout  ops.Layout
	tables  tables
	batch   batchVectors[F]

	transformation transformation
	// z and k are the original sets, by whose tables the transformation judges the size of its own.
	z, k tabledSet
}

// pointSet is some of a key's points on a device.
type pointSet[F, P comparable] struct {
	ops.Bases[F, P]
	load func() (ops.Bases[F, P], error)
}

func (s *pointSet[F, P]) reload() (err error) {
	if s.Bases != nil {
		err = s.Free()
	}
	if err == nil {
		s.Bases, err = s.load()
	}
	return err
}

// addSet must be called in the order of the layout's sets. It loads nothing yet.
func addSet[F, P comparable](t *tables, layout *ops.Layout, on ops.Group[F, P], points []P, use ops.Use) *pointSet[F, P] {
	use.Placement, use.Batch = layout.Sets[len(t.sets)], t.batch
	s := &pointSet[F, P]{load: func() (ops.Bases[F, P], error) { return on.NewBases(points, use) }}
	t.sets = append(t.sets, s)
	return s
}

// addWireSet is addSet for points whose scalars are wires.
func addWireSet[F, P comparable](
	t *tables, layout *ops.Layout, on ops.Group[F, P], host *curve.Group[F, P], set provingkey.WirePoints[P], repeats bool,
) groth16.WirePoints[F, P] {
	return groth16.NewWirePoints(addSet(t, layout, on, set.Points, ops.Use{Scalars: set.Wires, Repeats: repeats}), host, set.Wires)
}

// committer makes a commitment in the middle of solving. It has a vector of its own, so it runs beside other proofs.
type committer[F, G1 comparable] struct {
	mutex  sync.Mutex
	values ops.Vector[F]
	basis  *pointSet[F, G1]
}

func (c *committer[F, G1]) commit(ctx context.Context, values []F) (commitment G1, err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if err := c.values.Upload(values); err != nil {
		return commitment, err
	}
	return c.basis.MSM(ctx, c.values)
}

// loadDevice stays within so many bytes, and leaves nothing behind if it fails.
func (k *Key[F, G1, G2]) loadDevice(ctx context.Context, on ops.Processor, bytes int) (*device[F, G1, G2], error) {
	matrices, err := k.source.Matrices()
	if err != nil {
		return nil, err
	}
	d := &device[F, G1, G2]{layout: on.Layout(k.shape, bytes)}
	if d.session, err = ops.Open(on, k.source.Curve); err != nil {
		return nil, err
	}
	d.tables.budget = func(held int) (int, error) {
		free, err := d.session.FreeMemory()
		free += held
		budget := min(k.config.TableMemory, free)
		if budget < 0 {
			budget = free / 2
		}
		return max(min(budget, k.config.DeviceMemory-d.layout.Bytes)-held, 0), err
	}
	if d.isResident() {
		d.tables.batch = k.batchSize(on)
	}
	if err := d.load(ctx, &k.source, k.shape, matrices); err != nil {
		if failure := d.Close(); failure != nil && !errors.Is(err, backend.ErrDeviceLost) {
			return nil, fmt.Errorf("%w, after: %v", failure, err) //nolint:errorlint // The first is no reason to try again.
		}
		return nil, err
	}
	if d.isResident() && d.CanTransform() {
		d.transformation.run = func(ctx context.Context, proofs int) error { return k.transform(ctx, on, d, proofs) }
		d.transformation.patience = proofsBeforeTransform(k.shape, k.shape.K)
	}
	return d, nil
}

func (d *device[F, G1, G2]) load(
	ctx context.Context, source *Source[F, G1, G2], shape ops.KeyShape, matrices circuit.Matrices[F],
) (err error) {
	s, t, l, key := d.session, &d.tables, &d.layout, source.Key
	if err := s.Reserve(l.SlotBytes); err != nil {
		return err
	}
	if d.Vectors, err = groth16.NewVectors(s.Field, 1, shape.Wires, key.DomainSize); err != nil {
		return err
	}
	rows := &groth16.Rows[F]{Host: source.Curve.Fr, Field: s.Field, DomainSize: key.DomainSize}
	if err := d.loadRows(ctx, rows, matrices); err != nil {
		return err
	}
	d.matrices = rows.Matrices
	if d.Quotient, err = source.Quotient(rows); err != nil {
		return err
	}
	d.Z = addSet(t, l, s.G1, key.Z, ops.Use{Scalars: d.Quotient.Order()})
	d.z = t.sets[len(t.sets)-1]
	g1, g2 := source.Curve.G1, source.Curve.G2
	d.B = addWireSet(t, l, s.G2, g2, key.B, shape.Repeats(shape.B))
	d.A = addWireSet(t, l, s.G1, g1, key.A, shape.Repeats(shape.A))
	d.K = addWireSet(t, l, s.G1, g1, key.K, shape.Repeats(shape.K))
	d.k = t.sets[len(t.sets)-1]
	for _, c := range key.Commitments {
		own := &committer[F, G1]{basis: addSet(t, l, s.G1, c.Basis.Points, ops.Use{Priority: ops.Urgent})}
		if own.values, err = s.Field.NewVector(len(c.Basis.Points)); err != nil {
			return err
		}
		d.committers = append(d.committers, own)
		d.Knowledge = append(d.Knowledge, addWireSet(t, l, s.G1, g1, c.Knowledge, false))
	}
	d.batch.field, d.batch.shape, d.batch.most = s.Field, shape, t.batch
	t.sets = append(t.sets, &d.batch)
	for _, set := range t.sets {
		if err := set.reload(); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// loadRows leaves out a matrix that is nil.
func (d *device[F, G1, G2]) loadRows(ctx context.Context, rows *groth16.Rows[F], matrices circuit.Matrices[F]) (err error) {
	if rows.Domain, err = rows.Field.NewDomain(rows.DomainSize); err != nil {
		return err
	}
	for i, m := range matrices {
		if m == nil {
			continue
		}
		loaded, err := rows.Field.NewMatrix(m, d.layout.Matrices[i])
		if err != nil {
			return err
		}
		rows.Matrices = append(rows.Matrices, loaded)
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (d *device[F, G1, G2]) Bytes() int { return d.layout.Bytes + int(d.tables.bytes.Load()) }

func (d *device[F, G1, G2]) isResident() bool { return d.layout.SlotBytes == 0 }

func (d *device[F, G1, G2]) HasTables() bool { return d.tables.exist() }

// countProofs takes those that one call has summed.
func (d *device[F, G1, G2]) countProofs(count int) {
	if d.tables.countProof(); d.tables.built() != nil {
		d.transformation.countProofs(count)
	}
}

func (d *device[F, G1, G2]) DropTables() error {
	if free := d.transformation.stop(); free != nil {
		d.SetTransformed(nil)
		if err := free(); err != nil {
			return err
		}
	}
	return d.tables.drop()
}

func (d *device[F, G1, G2]) Close() error {
	d.transformation.stop()
	d.tables.stop()
	return d.session.Close()
}
