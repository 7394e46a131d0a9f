package cuda

import (
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/ops/msmplan"
)

type group[F, P comparable] struct {
	*curve.Group[F, P]
	field *field[F]
}

// groupShape is all that launching a group's kernels takes.
type groupShape struct {
	name, scalarName string
	msmplan.Group
}

func (g *group[F, P]) shape() groupShape {
	return groupShape{g.Name, g.field.Name, msmplan.Group{
		CoordinateBytes: curve.SizeOf[P]() / 2, Lanes: g.Degree(), HasEdwardsForm: g.HasEdwardsForm,
	}}
}

func (g groupShape) kernel(name string) kernelName { return kernelName{g.name, name} }

func (g groupShape) scalarKernel(name string) kernelName { return kernelName{g.scalarName, name} }

// scalars lets only a resident set merge equal scalars: a workspace has no memory to spare for that.
func (g *group[F, P]) scalars(use ops.Use) msmplan.Scalars {
	return msmplan.Scalars{Bits: g.field.Modulus.BitLen(), MayNegate: !use.AnyOrder, MayRepeat: use.Repeats && use.Placement == ops.Resident}
}
