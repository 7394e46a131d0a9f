package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/gnitro/gnitro/internal/gnarkfile"
)

// lastRites is how long an interrupted command has to wipe and free what it holds. Steps that cannot
// be interrupted end with the process.
const lastRites = 100 * time.Millisecond

// Main runs the command with the process's arguments, and exits. Ctrl-C or SIGTERM ends it promptly,
// and leaves no partial file.
func Main() {
	signals, exit := make(chan os.Signal, 1), make(chan int, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() { exit <- Run(ctx, os.Args[1:], os.Stdout, os.Stderr) }()

	select {
	case code := <-exit:
		os.Exit(code)
	case s := <-signals:
		signal.Stop(signals)
		cancel()
		select {
		case <-exit:
		case <-time.After(lastRites):
		}
		gnarkfile.Abandon()
		dieOf(s)
	}
}

// dieOf lets a shell see the signal, so that Ctrl-C also ends the script that ran the command.
func dieOf(s os.Signal) {
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
		time.Sleep(time.Second)
	}
	os.Exit(exitFailure)
}
