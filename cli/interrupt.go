package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/gnitro/gnitro/internal/gnarkfile"
)

// Main runs the command with the process's arguments, and exits. Ctrl-C or SIGTERM ends it at once,
// and leaves no partial file.
func Main() {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	go func() { os.Exit(Run(context.Background(), os.Args[1:], os.Stdout, os.Stderr)) }()

	// Ending the process frees the card sooner than waiting for its kernels would.
	s := <-signals
	signal.Stop(signals)
	gnarkfile.Abandon()
	dieOf(s)
}

// dieOf lets a shell see the signal, so that Ctrl-C also ends the script that ran the command.
func dieOf(s os.Signal) {
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
		time.Sleep(time.Second)
	}
	os.Exit(exitFailure)
}
