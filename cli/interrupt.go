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

// Main runs the command with the process's arguments, and exits. Ctrl-C, SIGTERM or SIGHUP ends it at once, and leaves
// no partial file. A server or a worker first finishes its jobs, and a contribution first wipes its secrets, unless it
// gets a second signal.
func Main() { os.Exit(runUntilSignal()) }

// runUntilSignal returns the exit code, unless the process dies of a signal first.
func runUntilSignal() int {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	var chosen atomic.Int32
	ctx, cancel := context.WithCancel(context.WithValue(context.Background(), reactionKey{}, &chosen))
	defer cancel()
	returned := make(chan int, 1)
	go func() { returned <- Run(ctx, commandLine(os.Args), os.Stdout, os.Stderr) }()

	var s os.Signal
	select {
	case code := <-returned:
		return code
	case s = <-signals:
	}
	if r := reaction(chosen.Load()); r != dieAtOnce {
		cancel()
		select {
		case code := <-returned:
			if r == cancelAndExit {
				return code
			}
		case s = <-signals:
		}
	}
	signal.Stop(signals)
	output.Abandon()
	dieOf(s)
	return exitFailure
}

// reaction is what Main does at the first signal.
type reaction int32

const (
	// dieAtOnce is the default. Ending the process frees the card sooner than waiting for its kernels would.
	dieAtOnce reaction = iota
	// cancelAndDie cancels the command's context, and dies of the signal once the command has returned.
	cancelAndDie
	// cancelAndExit cancels it too, and exits with the command's own code. A signal is the normal way to stop a server.
	cancelAndExit
)

type reactionKey struct{}

// onSignal chooses the reaction, for a command that Main runs.
func onSignal(ctx context.Context, r reaction) {
	if chosen, ok := ctx.Value(reactionKey{}).(*atomic.Int32); ok {
		chosen.Store(int32(r))
	}
}

// dieOf lets a shell see the signal, so that Ctrl-C also ends the script that ran the command. It returns only
// where a process cannot send itself that signal, as on Windows.
func dieOf(s os.Signal) {
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
		time.Sleep(time.Second)
	}
}
