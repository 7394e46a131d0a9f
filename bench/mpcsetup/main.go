// Mpcsetup times each step of phase 2 with gnark's mpcsetup and with the CPU back end, from files to files, and requires
// equal results. The circuit is Merkle paths on BN254 that fill a domain of 2^POWER points:
//
//	mpcsetup POWER
package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"strconv"
	"time"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark/backend/groth16/bn254/mpcsetup"
	cs "github.com/consensys/gnark/constraint/bn254"
	"github.com/consensys/gnark/logger"

	"github.com/gnitro/gnitro/backend/cpu"
	"github.com/gnitro/gnitro/internal/support/output"
	"github.com/gnitro/gnitro/internal/tools/workloads"
	"github.com/gnitro/gnitro/setup"
)

// leastPower has room for one Merkle path.
const leastPower = 14

var beacon = []byte("beacon")

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	power, err := strconv.Atoi(os.Args[len(os.Args)-1])
	if len(os.Args) != 2 || err != nil || power < leastPower {
		log.Fatalf("usage: mpcsetup POWER, from %d up", leastPower)
	}
	logger.Disable()
	folder, err := os.MkdirTemp("", "mpcsetup")
	check(err)
	check(os.Chdir(folder))
	ccs := compileMerkle(1 << power / compileMerkle(1).GetNbConstraints())
	write("phase1", randomPhase1(1<<power))
	fmt.Printf("%d constraints on a domain of 2^%d\n%-12s %10s %10s\n", ccs.GetNbConstraints(), power, "seconds", "gnark", "gnitro")
	compareSteps(context.Background(), ccs, setup.WithBackend(cpu.New()))
	check(os.RemoveAll(folder))
}

// compareSteps seals as a coordinator does, who has kept phase 1 and the evaluations in memory.
func compareSteps(ctx context.Context, ccs *cs.R1CS, onCPU setup.Option) {
	var (
		commons        mpcsetup.SrsCommons
		evaluations    *mpcsetup.Phase2Evaluations
		previous, next mpcsetup.Phase2
	)
	compare("initialise", func() {
		read("phase1", &commons)
		previous.Initialize(ccs, &commons)
		write("0.gnark", &previous)
	}, func() {
		check(setup.ReadPhase1(ctx, &commons, "phase1", 0, onCPU))
		var err error
		evaluations, err = setup.InitializePhase2(ctx, &previous, ccs, &commons, onCPU)
		check(err)
		check(setup.WritePhase2(ctx, "0", &previous, onCPU))
	})
	requireEqual("0.gnark", "0")

	compare("contribute", func() {
		read("0", &next)
		next.Contribute()
		write("1.gnark", &next)
	}, func() {
		check(setup.ReadPhase2(ctx, &next, "0", onCPU))
		check(setup.ContributePhase2(ctx, &next, onCPU))
		check(setup.WritePhase2(ctx, "1", &next, onCPU))
	})

	compare("verify", func() {
		read("1", &next)
		check(previous.Verify(&next))
	}, func() {
		check(setup.ReadPhase2(ctx, &next, "1.gnark", onCPU))
		check(setup.VerifyContribution(ctx, &previous, &next, onCPU))
	})

	compare("seal", func() {
		read("1", &next)
		pk, _ := next.Seal(&commons, evaluations, beacon)
		write("key.gnark", pk)
	}, func() {
		check(setup.ReadPhase2(ctx, &next, "1", onCPU))
		pk, _, err := setup.SealPhase2(ctx, &next, &commons, evaluations, beacon, onCPU)
		check(err)
		write("key", pk)
	})
	requireEqual("key.gnark", "key")
}

func compare(step string, gnark, ours func()) {
	fmt.Printf("%-12s", step)
	for _, work := range []func(){gnark, ours} {
		start := time.Now()
		work()
		fmt.Printf(" %10.2f", time.Since(start).Seconds())
	}
	fmt.Println()
}

func compileMerkle(paths int) *cs.R1CS {
	compiled, err := workloads.Merkle(ecc.BN254, paths, rand.NewChaCha8([32]byte{})).Compile()
	check(err)
	return compiled.System.(*cs.R1CS)
}

// randomPhase1 takes a small share of the time that a contribution with gnark would.
func randomPhase1(n int) *mpcsetup.SrsCommons {
	var tau, alpha, beta fr.Element
	powers := make(fr.Vector, 2*n-1)
	powers[0].SetOne()
	for i, tau := 1, tau.MustSetRandom(); i < len(powers); i++ {
		powers[i].Mul(&powers[i-1], tau)
	}
	timesAlpha, timesBeta := make(fr.Vector, n), make(fr.Vector, n)
	timesAlpha.ScalarMul(powers[:n], alpha.MustSetRandom())
	timesBeta.ScalarMul(powers[:n], beta.MustSetRandom())

	_, _, g1, g2 := bn254.Generators()
	var c mpcsetup.SrsCommons
	c.G1.Tau, c.G2.Tau = bn254.BatchScalarMultiplicationG1(&g1, powers), bn254.BatchScalarMultiplicationG2(&g2, powers[:n])
	c.G1.AlphaTau, c.G1.BetaTau = bn254.BatchScalarMultiplicationG1(&g1, timesAlpha), bn254.BatchScalarMultiplicationG1(&g1, timesBeta)
	c.G2.Beta = bn254.BatchScalarMultiplicationG2(&g2, timesBeta[:1])[0]
	return &c
}

func read(name string, object io.ReaderFrom) {
	content, err := os.ReadFile(name)
	check(err)
	_, err = object.ReadFrom(bytes.NewReader(content))
	check(err)
}

func write(name string, object io.WriterTo) {
	check(output.Write(output.File{Path: name, Content: object}))
}

func requireEqual(first, second string) {
	a, err := os.ReadFile(first)
	check(err)
	b, err := os.ReadFile(second)
	check(err)
	if !bytes.Equal(a, b) {
		log.Fatalf("%s and %s differ", first, second)
	}
}
