// Package bench times proofs, solving, MSMs and NTTs. Every run's result is checked, outside the timing.
package bench

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/consensys/gnark-crypto/ecc"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/support/parallel"
)

// Config is what all benchmarks share.
type Config struct {
	Backend backend.Backend
	Curve   ecc.ID
	// Runs is the number of timed runs, after one to warm up.
	Runs int
	// Gnark also times gnark, or gnark-crypto, on the CPU.
	Gnark bool
	// GnarkOnce is Gnark for a proof that takes it too long to repeat: one run, with no warm-up.
	GnarkOnce bool
	// Peers are other provers to time on the same circuit and key.
	Peers []Peer
	// PeerRuns, if positive, replaces Runs for the provers that a proof is compared with.
	PeerRuns int
	// NoTables keeps MSMs from precomputing.
	NoTables bool
	// Transform has the key transformed before proofs are timed, as it would be after some thousands.
	Transform bool
	// SelfCheck gives the prover the verifying key, so that it checks each proof within the timing.
	SelfCheck bool
	// DeviceMemory, if positive, is a budget within which proofs are also timed.
	DeviceMemory int
	// Cancel also times how long a cancelled proof takes to return.
	Cancel bool
	// Clients, if positive, is the number of concurrent callers with which proofs are also counted.
	Clients int
	// Save, if not empty, is a folder in which a proof benchmark leaves its files.
	Save string
	// Serve is for the service's benchmark.
	Serve Server
	// AsCircom has the service's benchmark make a .zkey of its workload, and post a .wtns file.
	AsCircom bool
}

// Result is one benchmark's medians, in milliseconds.
type Result struct {
	Benchmark string       `json:"benchmark"`
	Backend   string       `json:"backend"`
	Device    string       `json:"device"`
	Runs      int          `json:"runs"`
	MS        float64      `json:"ms"`
	GnarkMS   float64      `json:"gnark_ms,omitempty"`
	Peers     []PeerResult `json:"peers,omitempty"`

	// TablesMS is the time to build tables, which is not part of MS.
	TablesMS float64 `json:"tables_ms,omitempty"`
	// TransformMS is the time to transform the key, with its further tables and its check.
	TransformMS float64 `json:"transform_ms,omitempty"`

	// For NTTs: the time to copy the data once on the device, and its size.
	CopyMS float64 `json:"copy_ms,omitempty"`
	Bytes  int     `json:"bytes,omitempty"`

	// For proofs. The setup, loading the key and the first proof are timed once.
	Constraints  int                `json:"constraints,omitempty"`
	AfterSolveMS float64            `json:"after_solve_ms,omitempty"`
	StagesMS     map[string]float64 `json:"stages_ms,omitempty"`
	SetupMS      float64            `json:"setup_ms,omitempty"`
	LoadMS       float64            `json:"load_ms,omitempty"`
	FirstMS      float64            `json:"first_ms,omitempty"`
	PerSecond    float64            `json:"proofs_per_second,omitempty"`
	// Device memory is what the prover takes, before and with tables. Host memory is the live heap,
	// which includes the circuit and the key, and the process's peak, which includes compiling them.
	DeviceMiB           int `json:"device_mib,omitempty"`
	DeviceWithTablesMiB int `json:"device_with_tables_mib,omitempty"`
	HeapMiB             int `json:"heap_mib,omitempty"`
	PeakHostMiB         int `json:"peak_host_mib,omitempty"`

	// CancelMS is the longest that a proof took to return, of Runs that were cancelled at even intervals.
	CancelMS float64 `json:"cancel_ms,omitempty"`
	// Budgeted is the same proofs within a budget of device memory.
	Budgeted *Result `json:"budgeted,omitempty"`
	// Library is what the service is compared with.
	Library *Result `json:"library,omitempty"`

	// SolverCompileMS is for solving, and is timed once.
	SolverCompileMS float64 `json:"solver_compile_ms,omitempty"`

	// For proofs from an input.json, whose stage "solve" calculates the witness: how the generator runs, and the
	// time to compile it, which is timed once.
	Generator          string  `json:"generator,omitempty"`
	GeneratorCompileMS float64 `json:"generator_compile_ms,omitempty"`
}

func (c Config) result(name string) Result {
	return Result{Benchmark: name, Backend: c.Backend.Name(), Device: c.Backend.Device(), Runs: c.Runs}
}

// milliseconds rounds up to a microsecond, since a time of 0 stands for one that was not measured.
func milliseconds(d time.Duration) float64 {
	return float64((d + time.Microsecond - 1).Microseconds()) / 1000
}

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

var errWrong = errors.New("the benchmark computed a wrong result")

func random[F comparable](f *curve.Field[F], n int) []F {
	values := make([]F, n)
	parallel.Ranges(n, 1<<12, func(begin, end int) {
		for i := begin; i < end; i++ {
			f.SetPseudorandom(&values[i], rand.Uint64)
		}
	})
	return values
}
