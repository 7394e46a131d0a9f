package bench

import "syscall"

func peakResidentMiB() int {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only on bad arguments.
	return int(usage.Maxrss >> 10)
}
