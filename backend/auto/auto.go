// Package auto chooses a back end. With the cuda build tag the default is the first usable card.
// Without it, no GPU code is linked and the default is the CPU.
package auto

import (
	"cmp"
	"fmt"
	"math"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/ops"
)

// Choice is the default back end.
type Choice struct {
	Backend backend.Backend
	// WhyCPU says why no card is used, and is nil where one is.
	WhyCPU error
}

// Choose returns the first card that opens, and the CPU only where there is none. A card that fails
// later on gives errors, not a change of back end.
func Choose() Choice {
	cards, err := Cards()
	for _, card := range cards {
		var b backend.Backend
		if b, err = CUDA(card.Index); err == nil {
			return Choice{Backend: b}
		}
	}
	return Choice{Backend: cpu.New(), WhyCPU: err}
}

// ChooseAll is Choose with a back end for each card that opens.
func ChooseAll() (all []backend.Backend, whyCPU error) {
	cards, err := Cards()
	for _, card := range cards {
		var b backend.Backend
		if b, err = CUDA(card.Index); err == nil {
			all = append(all, b)
		}
	}
	if len(all) == 0 {
		return []backend.Backend{cpu.New()}, err
	}
	return all, nil
}

// Cards lists one card or more, or says why there is none.
func Cards() ([]backend.Card, error) { return cards() }

// CUDA is cuda.New for programs that build both with and without the tag. It never falls back.
func CUDA(index int) (backend.Backend, error) { return open(index) }

// Pool is cuda.NewPool for programs that build both with and without the tag. It never falls back.
func Pool(indices ...int) (backend.Backend, error) { return pool(indices) }

// SetMemoryLimit bounds all that gnitro allocates on each of b's cards, as if they were that small.
// The driver's own context comes on top. With 0 there is no limit, and the CPU never has one. Keys
// that are loaded already give way as others need the space.
func SetMemoryLimit(b backend.Backend, bytes int) error {
	provider, err := ops.ProviderOf(b)
	if err != nil {
		return err
	}
	if bytes < 0 {
		return fmt.Errorf("a memory limit of %d bytes is negative", bytes)
	}
	for _, p := range provider.Processors() {
		p.SetMemoryLimit(cmp.Or(bytes, math.MaxInt))
	}
	return nil
}
