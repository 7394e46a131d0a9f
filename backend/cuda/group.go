package cuda

import "github.com/gnitro/gnitro/internal/curve"

type group[F, P comparable] struct {
	*curve.Group[F, P]
	field *field[F]
}

// groupShape is all that launching a group's kernels takes.
type groupShape struct {
	name            string
	coordinateBytes int
	lanes           int // Threads per point.
}

func (g *group[F, P]) shape() groupShape {
	return groupShape{g.Name, curve.SizeOf[P]() / 2, g.Degree()}
}

func (g groupShape) kernel(name string) kernelName { return kernelName{g.name, name} }

func (g groupShape) xyzzBytes() int { return 4 * g.coordinateBytes }

// gainsFromRounds tells where batched affine additions pay, which is over Fp2 alone. They read each
// point twice, at random, and each thread inverts, which over Fp2 costs no more than over Fp.
func (g groupShape) gainsFromRounds() bool { return g.lanes == 2 }
