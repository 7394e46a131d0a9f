package cuda

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

// NewPool returns a back end on the cards with the given indices, or with none, on all that open.
// A prover loads its key on each, and gives every proof to one that is free. Setups and package poly
// use the first.
func NewPool(indices ...int) (backend.Backend, error) {
	named := len(indices) > 0
	if !named {
		cards, err := Cards()
		if err != nil {
			return nil, err
		}
		for _, c := range cards {
			indices = append(indices, c.Index)
		}
	}
	p := &pool{}
	var failure error
	for i, index := range indices {
		if slices.Contains(indices[:i], index) {
			return nil, fmt.Errorf("CUDA device %d is named twice", index)
		}
		b, err := New(index)
		if failure = cmp.Or(failure, err); err == nil {
			p.cards = append(p.cards, b.(*card))
		}
	}
	if failure != nil && (named || len(p.cards) == 0) {
		return nil, failure
	}
	return p, nil
}

type pool struct{ cards []ops.Processor }

func (*pool) Name() string { return "cuda" }

func (p *pool) Device() string {
	var names []string
	for _, c := range p.cards {
		names = append(names, c.Device())
	}
	return strings.Join(names, " + ")
}

func (p *pool) Open(f curve.FieldInfo) (ops.AnySession, error) { return p.cards[0].Open(f) }

func (p *pool) Processors() []ops.Processor { return p.cards }
