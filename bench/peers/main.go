// Peers proves the same workloads, with the same keys, by gnitro, by gnark on the CPU and by gnark
// with ICICLE. It prints one JSON object per workload. scripts/build-peers builds it.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"os"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/logger"
	"golang.org/x/sync/errgroup"

	"github.com/gnitro/gnitro/backend/cuda"
	"github.com/gnitro/gnitro/internal/tools/bench"
	"github.com/gnitro/gnitro/internal/tools/workloads"
)

func main() {
	config := bench.Config{Gnark: true}
	flag.IntVar(&config.Runs, "runs", 9, "timed runs of gnitro")
	flag.IntVar(&config.PeerRuns, "peer-runs", 3, "timed runs of each other prover")
	flag.IntVar(&config.Clients, "clients", 4, "concurrent callers with which gnitro's proofs a second are counted")
	flag.Parse()
	if flag.NArg() == 0 || config.Runs < 1 || config.PeerRuns < 1 || config.Clients < 0 {
		log.Fatalf("usage: peers [FLAG...] WORKLOAD..., with one run or more, and workloads from %v", workloads.Names)
	}
	logger.Disable()
	if err := run(config, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(config bench.Config, names []string) (err error) {
	if config.Backend, err = cuda.New(0); err != nil {
		return err
	}
	icicle, err := loadICICLE()
	if err != nil {
		return err
	}
	config.Peers = []bench.Peer{icicle}

	// gnark's frontend uses one core, so all circuits are compiled at once, before anything is timed.
	compiled := make([]workloads.Compiled, len(names))
	var compiling errgroup.Group
	for i, name := range names {
		compiling.Go(func() error {
			w, err := workloads.New(name, ecc.BN254, 1)
			if err == nil {
				compiled[i], err = w.Compile()
			}
			return err
		})
	}
	if err := compiling.Wait(); err != nil {
		return err
	}
	for i, name := range names {
		result, err := config.Proof(context.Background(), name, compiled[i])
		if err != nil {
			return err
		}
		compiled[i] = workloads.Compiled{}
		result.HeapMiB, result.PeakHostMiB = 0, 0 // They would count the other workloads.
		if err := json.NewEncoder(os.Stdout).Encode(result); err != nil {
			return err
		}
	}
	return nil
}
