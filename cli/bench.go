package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/spf13/cobra"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/format"
	"github.com/gnitro/gnitro/internal/tools/bench"
	"github.com/gnitro/gnitro/internal/tools/workloads"
)

// benchmark is one measurement whose argument has been parsed.
type benchmark func(*console, bench.Config) (bench.Result, error)

const ownField = "scalars"

func benchCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "bench", Short: "Time proofs, solving, MSMs or NTTs, with every result checked", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return usagef("choose a benchmark: proof, circom, fullprove, service, solve, msm or ntt")
		},
	}
	flags := command.PersistentFlags()
	backends := addBackendFlags(flags)
	var config bench.Config
	flags.IntVar(&config.Runs, "runs", 5, "timed runs after the warm-up, of which the median is reported")
	flags.BoolVar(&config.Gnark, "gnark", false, "also time gnark on the CPU")
	flags.BoolVar(&config.NoTables, "no-tables", false, "precompute nothing for MSMs")
	curveName := addChoice(flags, "curve", "to measure on", curve.Names()...)

	add := func(use, short string, parse func(string) (benchmark, error)) *cobra.Command {
		sub := &cobra.Command{Use: use, Short: short, Args: cobra.MinimumNArgs(1)}
		sub.RunE = action(func(c *console, args []string) (err error) {
			if config.Runs < 1 || config.Clients < 0 {
				return usagef("--runs must be at least 1, and --clients at least 0")
			}
			if config.Curve, err = ecc.IDFromString(*curveName); err != nil {
				return err
			}
			benchmarks := make([]benchmark, len(args))
			for i, arg := range args {
				if benchmarks[i], err = parse(arg); err != nil {
					return usageError{err}
				}
			}
			switch sub.Name() {
			case "solve":
				config.Backend = cpu.New()
			case "proof", "circom", "fullprove": // It times proofs both with and without the budget.
				config.DeviceMemory = int(*backends.memory)
				config.Backend, err = backends.openUnlimited(c)
			default:
				config.Backend, err = backends.open(c)
			}
			if err != nil {
				return err
			}
			return runBenchmarks(c, benchmarks, config)
		})
		command.AddCommand(sub)
		return sub
	}

	proof := add("proof WORKLOAD...", "Time whole proofs", onWorkload(bench.Config.Proof))
	proof.Long = proof.Short + ". The workloads are:\n\n  " + strings.Join(workloads.Names, "\n  ")
	proof.Flags().BoolVar(&config.GnarkOnce, "gnark-once", false, "also time one proof by gnark, with no warm-up")
	proof.Flags().BoolVar(&config.SelfCheck, "self-check", false, "have the prover check each proof against the verifying key, within the timing")
	proof.Flags().BoolVar(&config.Transform, "transform", false, "transform the key for a quotient of four NTTs, as thousands of proofs would")
	circom := add("circom WORKLOAD...", "Time proofs from a .zkey and a .wtns that are made of a merkle workload", onWorkload(bench.Config.Circom))
	var files benchFiles
	fullProve := add("fullprove INPUT.json...", "Time proofs from a circom circuit's inputs, with the key loaded", files.parse)
	requirePath(fullProve, &files.keyPath, "key", "a .zkey or a prepared file")
	fullProve.Flags().Var(&files.generatorPath, "generator", generatorUsage+" (required unless the prepared file has one)")
	fullProve.PreRunE = func(*cobra.Command, []string) error {
		if flags.Changed("curve") || config.Gnark {
			return usagef("the key has its own curve, and gnark cannot prove with it: leave out --curve and --gnark")
		}
		return nil
	}
	for _, sub := range []*cobra.Command{proof, circom, fullProve} {
		sub.Flags().IntVar(&config.Clients, "clients", 0, "also count proofs a second with this many concurrent callers")
		sub.Flags().BoolVar(&config.Cancel, "cancel", false, "also cancel proofs, and report the longest wait")
	}
	for _, sub := range []*cobra.Command{proof, circom} {
		sub.Flags().StringVar(&config.Save, "save", "", "new `folder` to write the circuit, keys and witness to")
	}

	config.Serve = serveForBench
	served := add("service WORKLOAD...", "Time proofs over HTTP beside the library's", onWorkload(bench.Config.Service))
	served.Flags().IntVar(&config.Clients, "clients", 0, "also count proofs a second with this many concurrent clients")
	served.Flags().BoolVar(&config.AsCircom, "circom", false, "serve a .zkey that is made of a merkle workload, and post its .wtns")

	add("solve WORKLOAD...", "Time our solver and gnark's on the same workloads", onWorkload(bench.Config.Solve))

	var group, scalars, transform, field *string
	var batch *int
	msm := add("msm LOG2_SIZE...", "Time an MSM with its data on the device", func(arg string) (benchmark, error) {
		size, err := parseLogSize(arg)
		return func(c *console, config bench.Config) (bench.Result, error) {
			return config.MSM(c.ctx, size, *group, *scalars)
		}, err
	})
	group = addChoice(msm.Flags(), "group", "of the points", bench.Groups...)
	scalars = addChoice(msm.Flags(), "scalars", "small makes half of them 0, 1 or a byte", bench.Scalars...)

	ntt := add("ntt LOG2_SIZE...", "Time an NTT with its data on the device", func(arg string) (benchmark, error) {
		size, err := parseLogSize(arg)
		if err == nil && (*batch < 1 || *batch > math.MaxInt32>>size) {
			err = fmt.Errorf("--batch must be from 1 to %d at that size", math.MaxInt32>>size)
		}
		name := *field
		if name == ownField {
			name = *curveName
		} else if flags.Changed("curve") {
			err = fmt.Errorf("--field %s has no curve, so leave out --curve", name)
		}
		return func(c *console, config bench.Config) (bench.Result, error) {
			return config.NTT(c.ctx, name, size, *batch, *transform)
		}, err
	})
	transform = addChoice(ntt.Flags(), "transform", "forward is bit-reversed in, natural out", bench.Transforms...)
	fields := []string{ownField}
	for _, f := range curve.FieldsWithoutCurve {
		fields = append(fields, f.Name)
	}
	field = addChoice(ntt.Flags(), "field", "the curve's scalars, or a field with no curve", fields...)
	batch = ntt.Flags().Int("batch", 1, "number of transforms done together")
	return command
}

// onWorkload parses a workload's name, and compiles it when its turn comes.
func onWorkload(
	measure func(bench.Config, context.Context, string, workloads.Compiled) (bench.Result, error),
) func(string) (benchmark, error) {
	return func(name string) (benchmark, error) {
		return func(c *console, config bench.Config) (bench.Result, error) {
			w, err := workloads.New(name, config.Curve, 1)
			var compiled workloads.Compiled
			if err == nil {
				compiled, err = w.Compile()
			}
			if err != nil {
				return bench.Result{Benchmark: name}, err
			}
			if config.Curve != ecc.BN254 {
				return measure(config, c.ctx, name+" on "+config.Curve.String(), compiled)
			}
			return measure(config, c.ctx, name, compiled)
		}, workloads.Check(name)
	}
}

// benchFiles are a circom key and its generator, which are read once for all inputs.
type benchFiles struct {
	keyPath, generatorPath path

	key       *format.Bundle
	generator *format.Generator
}

func (b *benchFiles) parse(inputPath string) (benchmark, error) {
	return func(c *console, config bench.Config) (bench.Result, error) {
		failed := bench.Result{Benchmark: "fullprove"}
		if err := b.read(c); err != nil {
			return failed, err
		}
		input, err := c.open(path(inputPath), "inputs")
		if err != nil {
			return failed, err
		}
		r, err := config.FullProve(c.ctx, b.key, b.generator, input)
		if err != nil {
			return failed, err
		}
		return r, nil
	}, nil
}

func (b *benchFiles) read(c *console) error {
	if b.generator != nil {
		return nil
	}
	f, err := c.open(b.keyPath, "key")
	if err != nil {
		return err
	}
	if b.key, err = f.Bundle(); err != nil {
		return err
	}
	if b.key.Toolchain != format.Circom {
		return f.Blame(format.ErrGeneratorForGnark)
	}
	if b.generator, err = c.findGenerator(b.generatorPath, f, b.key.Circuit); err == nil && b.generator == nil {
		return usagef("%s holds no witness generator, so --generator is required", b.keyPath)
	}
	return err
}

func parseLogSize(arg string) (int, error) {
	const largest = 28
	logSize, err := strconv.Atoi(strings.TrimPrefix(arg, "2^"))
	if err != nil || logSize < 0 || logSize > largest {
		return 0, fmt.Errorf("expected log2 of a size, from 0 to %d, found %q", largest, arg)
	}
	return logSize, nil
}

func runBenchmarks(c *console, benchmarks []benchmark, config bench.Config) error {
	c.object = nil // Each benchmark has an object of its own.
	for _, run := range benchmarks {
		_, stop := c.showProgress(c.ctx, "bench")
		r, err := run(c, config)
		stop()
		if err != nil {
			return fmt.Errorf("%s: %w", r.Benchmark, err)
		}
		if !c.json {
			printResult(c, r)
		} else if err := json.NewEncoder(c.stdout).Encode(r); err != nil {
			return err
		}
	}
	return nil
}

func printResult(c *console, r bench.Result) {
	c.result("%s: %.3f ms, median of %d on %s", r.Benchmark, r.MS, r.Runs, r.Device)
	line := func(label string, ms float64) {
		if ms > 0 {
			c.result("  %-22s %12.3f ms", label, ms)
		}
	}
	line("gnark on the CPU", r.GnarkMS)
	if r.CopyMS > 0 {
		c.result("  %-22s %12.3f ms, %.0f GB/s read and written", "a copy of the data", r.CopyMS, 2e-6*float64(r.Bytes)/r.CopyMS)
	}
	line("after solving", r.AfterSolveMS)
	for _, stage := range slices.Sorted(maps.Keys(r.StagesMS)) {
		line(stage, r.StagesMS[stage])
	}
	line("setup (once)", r.SetupMS)
	line("load (once)", r.LoadMS)
	line("first proof (once)", r.FirstMS)
	line("tables (once)", r.TablesMS)
	line("transform (once)", r.TransformMS)
	line("cancelling (worst)", r.CancelMS)
	line("compile solver (once)", r.SolverCompileMS)
	line("compile generator", r.GeneratorCompileMS)
	if r.Generator != "" {
		c.result("  generator: %s", r.Generator)
	}
	if r.PerSecond > 0 {
		c.result("  %.2f proofs a second with concurrent callers", r.PerSecond)
	}
	if r.HeapMiB > 0 {
		c.result("  device %d MiB, %d with tables; heap %d MiB, process peak %d", r.DeviceMiB, r.DeviceWithTablesMiB, r.HeapMiB, r.PeakHostMiB)
	}
	if r.Library != nil {
		c.result("  %.2f times the library's proof", r.MS/r.Library.MS)
	}
	for _, other := range []*bench.Result{r.Budgeted, r.Library} {
		if other != nil {
			printResult(c, *other)
		}
	}
}
