// Package auto chooses a back end. With the cuda build tag the default is the first usable card.
// Without it, no GPU code is linked and the default is the CPU.
package auto

import (
	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cpu"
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

// Cards lists one card or more, or says why there is none.
func Cards() ([]backend.Card, error) { return cards() }

// CUDA is cuda.New for programs that build both with and without the tag. It never falls back.
func CUDA(index int) (backend.Backend, error) { return open(index) }
