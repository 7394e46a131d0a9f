package cpu

import (
	"sync"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

func (g *group[F, P]) Decode(points []P, encoded []byte, e curve.Encoding, check bool) error {
	size, count, err := ops.CheckDecode(points, encoded, e)
	if err != nil {
		return err
	}
	var mutex sync.Mutex
	first := curve.BadPoint{Index: count}
	parallel.Ranges(count, pointGrain, func(begin, end int) {
		p := new(P)
		for i := begin; i < end; i++ {
			if points != nil {
				p = &points[i]
			}
			if fault := g.Group.Decode(p, encoded[i*size:][:size], e, check); fault != curve.Sound {
				mutex.Lock()
				defer mutex.Unlock()
				if i < first.Index {
					first = curve.BadPoint{Index: i, Fault: fault}
				}
				return
			}
		}
	})
	if first.Index < count {
		return &first
	}
	return nil
}
