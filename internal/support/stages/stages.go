// Package stages carries a stopwatch in a context, for the CLI's report and the benchmarks.
package stages

import (
	"context"
	"sync/atomic"
	"time"
)

// Solve is the stage that finds the wires, commitments included.
const Solve = "solve"

// Observer hears of each stage as it ends. Stages overlap, so it must be safe for concurrent use.
type Observer func(stage string, took time.Duration)

type (
	key         struct{}
	progressKey struct{}
	countKey    struct{}
)

// WatchProgress returns a context in which Progress calls watch, from any goroutine.
func WatchProgress(ctx context.Context, watch func(fraction float64)) context.Context {
	return context.WithValue(ctx, progressKey{}, watch)
}

// Progress tells how much of a long stage is done.
func Progress(ctx context.Context, fraction float64) {
	if watch, ok := ctx.Value(progressKey{}).(func(float64)); ok {
		watch(fraction)
	}
}

type count struct {
	done  atomic.Int64
	total int
}

// Count returns a context in which Advance tells progress, as a share of total.
func Count(ctx context.Context, total int) context.Context {
	return context.WithValue(ctx, countKey{}, &count{total: max(total, 1)})
}

// Advance adds to the work that is done, from any goroutine.
func Advance(ctx context.Context, work int) {
	if c, ok := ctx.Value(countKey{}).(*count); ok {
		Progress(ctx, min(float64(c.done.Add(int64(work)))/float64(c.total), 1))
	}
}

// Observe returns a context whose stages are reported to o.
func Observe(ctx context.Context, o Observer) context.Context {
	return context.WithValue(ctx, key{}, o)
}

// Run runs a stage unless the context is done, and reports it if it succeeds.
func Run(ctx context.Context, stage string, work func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	start := time.Now()
	if err := work(); err != nil {
		return err
	}
	Report(ctx, stage, time.Since(start))
	return nil
}

// Report tells the context's observer of a stage, if it has one.
func Report(ctx context.Context, stage string, took time.Duration) {
	if observe, ok := ctx.Value(key{}).(Observer); ok {
		observe(stage, took)
	}
}
