//go:build !cuda

package auto

import (
	"errors"

	"github.com/gnitro/gnitro/backend"
)

const hasGPUSupport = false

var errNoTag = errors.New("this program was built without GPU support: build it with -tags cuda")

func cards() ([]backend.Card, error) { return nil, errNoTag }

func open(int) (backend.Backend, error) { return nil, errNoTag }

func pool([]int) (backend.Backend, error) { return nil, errNoTag }
