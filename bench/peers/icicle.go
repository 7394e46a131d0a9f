//go:build icicle

package main

import (
	"fmt"

	"github.com/consensys/gnark/backend/accelerated/icicle"
	// The package above this one would link ICICLE's libraries for all four curves.
	accelerated "github.com/consensys/gnark/backend/accelerated/icicle/groth16/bn254"
	"github.com/consensys/gnark/backend/groth16"
	native "github.com/consensys/gnark/backend/groth16/bn254"
	cs "github.com/consensys/gnark/constraint/bn254"
	"github.com/ingonyama-zk/icicle-gnark/v3/wrappers/golang/runtime"

	"github.com/gnitro/gnitro/internal/tools/bench"
	"github.com/gnitro/gnitro/internal/tools/workloads"
)

// loadICICLE finds the CUDA back end in $ICICLE_BACKEND_INSTALL_DIR.
func loadICICLE() (bench.Peer, error) {
	if status := runtime.LoadBackendFromEnvOrDefault(); status != runtime.Success {
		return bench.Peer{}, fmt.Errorf("load ICICLE's back end: %s", status.AsString())
	}
	config, err := icicle.NewConfig(icicle.WithPinKeysToGPU(true))
	if err != nil {
		return bench.Peer{}, err
	}
	device := runtime.CreateDevice(config.Backend.String(), config.DeviceID)
	if !runtime.IsDeviceAvailable(&device) {
		return bench.Peer{}, fmt.Errorf("ICICLE has no %s device: set ICICLE_BACKEND_INSTALL_DIR", config.Backend)
	}
	// gnark's top-level package does this too, to keep ICICLE's memory pool from shrinking.
	warmed := make(chan runtime.EIcicleError)
	runtime.RunOnDevice(&device, func(...any) {
		stream, status := runtime.CreateStream()
		if status == runtime.Success {
			status = runtime.WarmUpDevice(stream)
		}
		warmed <- status
	})
	if status := <-warmed; status != runtime.Success {
		return bench.Peer{}, fmt.Errorf("warm ICICLE up: %s", status.AsString())
	}

	return bench.Peer{
		Name: "gnark + ICICLE, key pinned, MSMs capped at 2^18 points a chunk",
		Load: func(w workloads.Compiled, pk groth16.ProvingKey) func() (groth16.Proof, error) {
			pinned := &accelerated.ProvingKey{ProvingKey: *pk.(*native.ProvingKey)}
			return func() (groth16.Proof, error) {
				return accelerated.Prove(w.System.(*cs.R1CS), pinned, w.Witness, config)
			}
		},
	}, nil
}
