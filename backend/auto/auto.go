// Package auto chooses a back end. With the cuda build tag the default is the first usable card.
// Without it, no GPU code is linked and the default is the CPU.
//
// The environment variable GNITRO_BACKEND changes the default: "cpu" uses no card, "cuda" never falls
// back to the CPU, and "auto" is the same as none.
package auto

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"sync"

	"github.com/consensys/gnark/logger"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/ops"
)

const variable = "GNITRO_BACKEND"

// Choice is the default back end.
type Choice struct {
	Backend backend.Backend
	// WhyCPU says why no card is used, and is nil where one is.
	WhyCPU error
	// FellBack is set where the program has GPU support and was free to use it, but found no usable card.
	FellBack bool
}

// Choose returns the first card that opens, and the CPU only where there is none. It says so once, through
// gnark's logger. A card that fails later on gives errors, not a change of back end. Where GNITRO_BACKEND
// cannot be obeyed, every use of the back end fails with the reason.
func Choose() Choice { return chooseDefault(1)[0] }

// ChooseAll is Choose with a back end for each card that opens.
func ChooseAll() (all []backend.Backend, whyCPU error) {
	choices := chooseDefault(math.MaxInt)
	for _, c := range choices {
		all = append(all, c.Backend)
	}
	return all, choices[0].WhyCPU
}

var warnOfFallback sync.Once

func chooseDefault(mostCards int) []Choice {
	name, err := Preferred()
	if err != nil {
		return newUnavailable(err)
	}
	choices, err := Select(name, mostCards)
	if err != nil {
		return newUnavailable(fmt.Errorf("%s is %s, and %w", variable, name, err))
	}
	if first := choices[0]; first.FellBack {
		warnOfFallback.Do(func() {
			log := logger.Logger()
			log.Warn().Msgf("gnitro is using the CPU: %v. %s=cpu silences this, and %[2]s=cuda makes it an error", first.WhyCPU, variable)
		})
	}
	return choices
}

// Preferred returns "auto", "cpu" or "cuda", as GNITRO_BACKEND says.
func Preferred() (string, error) {
	switch name := strings.ToLower(strings.TrimSpace(os.Getenv(variable))); name {
	case "":
		return "auto", nil
	case "auto", "cpu", "cuda":
		return name, nil
	default:
		return "", fmt.Errorf("%s is %q: choose from auto, cpu, cuda", variable, name)
	}
}

// Select is for programs with a flag of their own. It takes "auto", "cpu" or "cuda" in place of
// GNITRO_BACKEND, and logs nothing. It returns the CPU alone, or from one to mostCards cards.
func Select(name string, mostCards int) (choices []Choice, err error) {
	switch {
	case name == "cpu":
		return []Choice{{Backend: cpu.New(), WhyCPU: errors.New("the CPU was asked for")}}, nil
	case name != "auto" && name != "cuda":
		return nil, fmt.Errorf("there is no back end %q: choose from auto, cpu, cuda", name)
	}
	cards, err := Cards()
	for _, card := range cards {
		var b backend.Backend
		if b, err = CUDA(card.Index); err == nil {
			if choices = append(choices, Choice{Backend: b}); len(choices) >= mostCards {
				break
			}
		}
	}
	switch {
	case len(choices) > 0:
		return choices, nil
	case name == "cuda":
		return nil, err
	}
	return []Choice{{Backend: cpu.New(), WhyCPU: err, FellBack: hasGPUSupport}}, nil
}

// Cards lists one card or more, or says why there is none.
func Cards() ([]backend.Card, error) { return cards() }

// CUDA is cuda.New for programs that build both with and without the tag. It never falls back.
func CUDA(index int) (backend.Backend, error) { return open(index) }

// Pool is cuda.NewPool for programs that build both with and without the tag. It never falls back.
func Pool(indices ...int) (backend.Backend, error) { return pool(indices) }

// SetMemoryLimit bounds all that gnitro allocates on each of b's cards, as if they were that small.
// The driver's own context comes on top. The CPU never has a limit. Keys that are loaded already are
// evicted as others need the space.
//
// Here 0 means no limit. In prover.WithDeviceMemory it is a budget of no bytes.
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
