package solver

// maxReports bounds the calls of Callbacks.Solved in one solve.
const maxReports = 256

// progress follows the wires that are final, from the first on.
type progress struct {
	done []bool // By task.
	// open is the place in byWire of the first task that is not done.
	open     int
	reported int
}

func (p *progress) reset() {
	clear(p.done)
	p.open, p.reported = 0, 0
}

// reportProgress needs the run's mutex, which also keeps the counts growing.
func (r *run[F]) reportProgress(done int) {
	p := &r.progress
	if r.callbacks.Solved == nil {
		return
	}
	p.done[done] = true
	for p.open < len(r.byWire) && p.done[r.byWire[p.open]] {
		p.open++
	}
	if p.open == len(r.byWire) {
		return // The caller learns of that from the solve's end.
	}
	if count := int(r.tasks[r.byWire[p.open]].firstWire); count-p.reported > r.Wires/maxReports {
		p.reported = count
		r.callbacks.Solved(count)
	}
}
