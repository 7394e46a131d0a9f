package cli

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gnitro/gnitro/internal/support/output"
)

// Main runs the command with the process's arguments, and exits. Ctrl-C or SIGTERM ends it at once,
// and leaves no partial file. A server or a worker first finishes its jobs, unless it gets a second.
func Main() {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	var drains atomic.Bool
	ctx, drain := context.WithCancel(context.WithValue(context.Background(), drainsKey{}, &drains))
	defer drain()
	go func() { os.Exit(Run(ctx, commandLine(os.Args), os.Stdout, os.Stderr)) }()

	s := <-signals
	if drains.Load() {
		drain()
		s = <-signals
	}
	// Ending the process frees the card sooner than waiting for its kernels would.
	signal.Stop(signals)
	output.Abandon()
	dieOf(s)
}

type drainsKey struct{}

// drainOnSignal has Main cancel ctx at the first signal, and not end the process.
func drainOnSignal(ctx context.Context) {
	if drains, ok := ctx.Value(drainsKey{}).(*atomic.Bool); ok {
		drains.Store(true)
	}
}

// dieOf lets a shell see the signal, so that Ctrl-C also ends the script that ran the command.
func dieOf(s os.Signal) {
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
		time.Sleep(time.Second)
	}
	os.Exit(exitFailure)
}
