package bench

import (
	"sync"
	"time"

	"github.com/gnitro/gnitro/internal/support/stages"
)

// stopwatch collects the stages of consecutive proofs.
type stopwatch struct {
	mutex      sync.Mutex
	solved     time.Time
	afterSolve []float64
	stages     map[string][]float64
}

func (s *stopwatch) observe(stage string, took time.Duration) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if stage == stages.Solve {
		s.solved = time.Now()
	}
	if s.stages != nil {
		s.stages[stage] = append(s.stages[stage], milliseconds(took))
	}
}

// lap ends a proof. The first is the warm-up, and is not counted.
func (s *stopwatch) lap() {
	if s.stages == nil {
		s.stages = map[string][]float64{}
		return
	}
	s.afterSolve = append(s.afterSolve, milliseconds(time.Since(s.solved)))
}

func (s *stopwatch) medians() (stages map[string]float64, afterSolve float64) {
	stages = map[string]float64{}
	for stage, samples := range s.stages {
		stages[stage] = median(samples)
	}
	return stages, median(s.afterSolve)
}
