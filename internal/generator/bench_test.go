package generator_test

import (
	"io"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/internal/curve"
	"github.com/gnitro/gnitro/internal/generator"
)

// BenchmarkGenerator times the .wasm or graph $GNITRO_BENCH_GENERATOR on the input.json $GNITRO_BENCH_INPUT.
func BenchmarkGenerator(b *testing.B) {
	if os.Getenv("GNITRO_BENCH_GENERATOR") == "" {
		b.Skip("set GNITRO_BENCH_GENERATOR and GNITRO_BENCH_INPUT")
	}
	source, input := read(b, os.Getenv("GNITRO_BENCH_GENERATOR")), read(b, os.Getenv("GNITRO_BENCH_INPUT"))
	if open(b, source).Curve().ID == curve.BN254.ID {
		benchmark(b, curve.BN254.Fr, source, input)
	} else {
		benchmark(b, curve.BLS12381.Fr, source, input)
	}
}

func benchmark[F comparable](b *testing.B, f *curve.Field[F], source, input []byte) {
	shared := open(b, source)
	wires := sliceOf(f, shared.Wires())
	run := func(b *testing.B, g *generator.Generator, o generator.Options) generator.Method {
		method, err := generator.Calculate(b.Context(), g, input, wires, o)
		require.NoError(b, err)
		return method
	}
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			open(b, source)
		}
	})
	b.Run("once", func(b *testing.B) {
		for b.Loop() {
			run(b, open(b, source), generator.Options{})
		}
	})
	b.Run("wazero", func(b *testing.B) {
		if run(b, shared, generator.Options{Log: io.Discard}).Compiled {
			b.Skip("a graph does not run in wazero")
		}
		for b.Loop() {
			run(b, shared, generator.Options{Log: io.Discard})
		}
	})
	b.Run("compile", func(b *testing.B) {
		for b.Loop() {
			shared = open(b, source)
			require.NoError(b, shared.Compile(b.Context()))
		}
	})
	b.Run("load", func(b *testing.B) {
		require.NoError(b, shared.Compile(b.Context()))
		compiled := shared.Compiled()
		for b.Loop() {
			_, err := generator.Load(source, compiled)
			require.NoError(b, err)
		}
		b.ReportMetric(float64(len(compiled)), "program-bytes")
	})
	b.Run("compiled", func(b *testing.B) {
		require.NoError(b, shared.Compile(b.Context()))
		method := run(b, shared, generator.Options{})
		require.True(b, method.Compiled, method.Reason)
		for b.Loop() {
			run(b, shared, generator.Options{})
		}
	})
}
