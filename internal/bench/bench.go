// Package bench times proofs, solving, MSMs and NTTs. Every run's result is checked, outside the timing.
package bench

import (
	"context"
	"slices"
	"time"

	"github.com/gnitro/gnitro/backend"
)

// Config is what all benchmarks share.
type Config struct {
	Backend backend.Backend
	// Runs is the number of timed runs, after one to warm up.
	Runs int
	// Gnark also times gnark, or gnark-crypto, on the CPU.
	Gnark bool
}

// Result is one benchmark's medians, in milliseconds.
type Result struct {
	Benchmark string  `json:"benchmark"`
	Backend   string  `json:"backend"`
	Device    string  `json:"device"`
	Runs      int     `json:"runs"`
	MS        float64 `json:"ms"`
	GnarkMS   float64 `json:"gnark_ms,omitempty"`

	// For proofs. Compiling, the setup and loading the key are timed once.
	Constraints  int                `json:"constraints,omitempty"`
	AfterSolveMS float64            `json:"after_solve_ms,omitempty"`
	StagesMS     map[string]float64 `json:"stages_ms,omitempty"`
	CompileMS    float64            `json:"compile_ms,omitempty"`
	SetupMS      float64            `json:"setup_ms,omitempty"`
	LoadMS       float64            `json:"load_ms,omitempty"`

	// SolverCompileMS is for solving, and is timed once.
	SolverCompileMS float64 `json:"solver_compile_ms,omitempty"`
}

func (c Config) result(name string) Result {
	return Result{Benchmark: name, Backend: c.Backend.Name(), Device: c.Backend.Device(), Runs: c.Runs}
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

func median(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func timed(work func() error) (float64, error) {
	start := time.Now()
	err := work()
	return milliseconds(time.Since(start)), err
}

// measure returns the median time of work. After each run, the warm-up too, it calls check.
func (c Config) measure(ctx context.Context, work, check func() error) (float64, error) {
	samples := make([]float64, 1+c.Runs)
	for i := range samples {
		err := ctx.Err()
		if err == nil {
			samples[i], err = timed(work)
		}
		if err == nil {
			err = check()
		}
		if err != nil {
			return 0, err
		}
	}
	return median(samples[1:]), nil
}
