package worker

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/gnitro/gnitro/internal/ops"
)

var (
	// proofSeconds are the bounds of a histogram, from a small circuit on a card to a large one on the CPU.
	proofSeconds = []float64{0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300}
	// stageSeconds start lower, since a stage is a part of that.
	stageSeconds = append([]float64{0.0005, 0.001, 0.0025}, proofSeconds...)
)

// The stages of a job that are not the prover's.
const (
	stageReceive = "receive"
	stageQueue   = "queue"
	stageFetch   = "fetch"
	stageRecord  = "record"
)

func (c *Consumer) observeStage(stage string, took time.Duration) {
	name := fmt.Sprintf(`gnitro_stage_seconds{circuit=%q,stage=%q}`, c.circuit.Name, stage)
	c.metrics.GetOrCreatePrometheusHistogramExt(name, stageSeconds).Update(max(took, 0).Seconds())
}

// WriteDeviceMemory writes the metrics of the workers that have a card.
func WriteDeviceMemory(to io.Writer, workers []*Worker) {
	cards := slices.DeleteFunc(slices.Clone(workers), func(w *Worker) bool { return w.Backend.Name() == "cpu" || w.Loss() != nil })
	if len(cards) == 0 {
		return
	}
	metrics.WriteMetadataIfNeeded(to, "gnitro_device_memory_used_bytes", "gauge")
	for _, w := range cards {
		used := w.usedMemory()
		for _, circuit := range slices.Sorted(maps.Keys(used)) {
			fmt.Fprintf(to, "gnitro_device_memory_used_bytes{worker=\"%d\",circuit=%q} %d\n", w.number, circuit, used[circuit])
		}
	}
	metrics.WriteMetadataIfNeeded(to, "gnitro_device_memory_free_bytes", "gauge")
	for _, w := range cards {
		if free, err := w.freeMemory(); err == nil {
			fmt.Fprintf(to, "gnitro_device_memory_free_bytes{worker=\"%d\",device=%q} %d\n", w.number, w.Backend.Device(), free)
		}
	}
}

// usedMemory maps each circuit's name to the bytes that its keys hold, the retired ones too.
func (w *Worker) usedMemory() map[string]int {
	used := map[string]int{}
	for key := range w.consumers.Range {
		c := key.(*Consumer)
		used[c.circuit.Name] += c.prover.Info().DeviceBytes
	}
	return used
}

// freeMemory is what further keys and tables may take.
func (w *Worker) freeMemory() (total int, err error) {
	provider, err := ops.ProviderOf(w.Backend)
	if err != nil {
		return 0, err
	}
	for _, card := range provider.Processors() {
		free, err := card.UsableMemory()
		if err != nil {
			return 0, err
		}
		total += max(free, 0)
	}
	return total, nil
}
