//go:build cuda

package auto

import (
	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cuda"
)

const hasGPUSupport = true

func cards() ([]backend.Card, error) { return cuda.Cards() }

func open(index int) (backend.Backend, error) { return cuda.New(index) }

func pool(indices []int) (backend.Backend, error) { return cuda.NewPool(indices...) }
