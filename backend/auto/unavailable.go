package auto

import (
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
)

// unavailable stands for a back end that was demanded and cannot be had, since Choose returns no error.
type unavailable struct {
	ops.Processor // The CPU, for what needs no session.
	why           error
}

func newUnavailable(why error) []Choice {
	return []Choice{{Backend: &unavailable{cpu.New().(ops.Processor), why}}}
}

func (*unavailable) Name() string                                   { return "cuda" }
func (*unavailable) Device() string                                 { return "none" }
func (u *unavailable) Open(curve.FieldInfo) (ops.AnySession, error) { return nil, u.why }
func (u *unavailable) Processors() []ops.Processor                  { return []ops.Processor{u} }
