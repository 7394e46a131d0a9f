package auto

import (
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/ops"
	"github.com/gnitro/gnitro/internal/tenancy"
)

// unavailable stands for a back end that was demanded and cannot be had, since Choose returns no error.
type unavailable struct{ why error }

func (unavailable) Name() string                                   { return "cuda" }
func (unavailable) Device() string                                 { return "none" }
func (u unavailable) Open(curve.FieldInfo) (ops.AnySession, error) { return nil, u.why }
func (u unavailable) Processors() []ops.Processor                  { return []ops.Processor{u} }
func (unavailable) DeviceMemory() *tenancy.Room                    { return nil }
func (unavailable) SetMemoryLimit(int)                             {}
