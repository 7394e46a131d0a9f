package service_test

import (
	"context"
	"log/slog"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/stretchr/testify/require"

	"github.com/gnitro/gnitro/backend"
	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/testing/testcircuits"
	"github.com/gnitro/gnitro/internal/tools/bench"
	"github.com/gnitro/gnitro/internal/tools/workloads"
	"github.com/gnitro/gnitro/service"
)

func TestTheBenchmarkProvesThroughTheService(t *testing.T) {
	log := newLogBuffer(t, "log")
	config := bench.Config{Backend: cpu.New(), Curve: ecc.BN254, Runs: 2, Clients: 3}
	config.Serve = func(ctx context.Context, folder string, b backend.Backend, ready func(string)) error {
		return service.Serve(ctx, service.ServerConfig{Data: folder, Config: service.Config{
			Circuits: folder, Listen: "127.0.0.1:0", Backends: []backend.Backend{b}, Ready: ready, Log: slog.New(slog.NewTextHandler(log, nil)),
		}})
	}
	full, _ := testcircuits.Satisfy(t, 3)
	workload := workloads.Compiled{System: testcircuits.Statement(testcircuits.Cubic).Compile(t), Witness: full}
	r, err := config.Service(t.Context(), "cubic", workload)
	require.NoError(t, err)
	require.Positive(t, min(r.MS, r.PerSecond, r.Library.MS, r.Library.PerSecond))
	require.Contains(t, log.String(), "msg=proved")

	config.AsCircom, config.Clients = true, 0
	r, err = config.Service(t.Context(), "cubic", workload)
	require.NoError(t, err)
	require.Positive(t, min(r.MS, r.Library.MS, r.StagesMS["upload"], r.StagesMS["prove"]))
	require.Contains(t, log.String(), "circuit.zkey")
}
