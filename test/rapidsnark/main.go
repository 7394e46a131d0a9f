//go:build dynamic

// Rapidsnark proves through go-rapidsnark, which lib/lib_test.go links to gnitro's C library. So this process has
// two Go runtimes. It reads circuit.zkey and witness.wtns, and writes proof.json and public.json.
package main

import (
	"log"
	"os"
	"runtime"
	"strings"
	"sync"

	"github.com/iden3/go-rapidsnark/prover"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func read(name string) []byte {
	data, err := os.ReadFile(name)
	check(err)
	return data
}

// survivesFault needs this program's own handler of SIGSEGV, though the library has installed another.
func survivesFault(pointer *int) (recovered bool) {
	defer func() { recovered = recover() != nil }()
	return *pointer == 0
}

func main() {
	zkey, wtns := read("circuit.zkey"), read("witness.wtns")
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			for range 3 {
				_, err := prover.Groth16Prover(zkey, wtns)
				check(err)
				runtime.GC()
				if !survivesFault(nil) {
					log.Fatal("a nil pointer did not panic")
				}
			}
		})
	}
	callers.Wait()
	if _, _, err := prover.Groth16ProverRaw(zkey, zkey); err == nil || !strings.Contains(err.Error(), "it is a .zkey file") {
		log.Fatalf("a key in place of the witness gave the error %v", err)
	}
	proof, public, err := prover.Groth16ProverRaw(zkey, wtns)
	check(err)
	check(os.WriteFile("proof.json", []byte(proof), 0o600))
	check(os.WriteFile("public.json", []byte(public), 0o600))
}
