// Coldstart is gnark's side of the start-up figures, on the folder that `prove bench proof --save` writes:
//
//	coldstart read FOLDER     times ReadFrom on the compressed key
//	coldstart prove FOLDER    goes from the dump to a proof on disk
package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/logger"

	_ "github.com/gnitro/gnitro/stdhints"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func open(name string) io.Reader {
	file, err := os.Open(name)
	check(err)
	return bufio.NewReaderSize(file, 1<<20)
}

func read(name string, object io.ReaderFrom) {
	_, err := object.ReadFrom(open(name))
	check(err)
}

func main() {
	if len(os.Args) != 3 || os.Args[1] != "read" && os.Args[1] != "prove" {
		log.Fatal("usage: coldstart read|prove FOLDER")
	}
	logger.Disable()
	check(os.Chdir(os.Args[2]))
	start, pk := time.Now(), groth16.NewProvingKey(ecc.BN254)
	if os.Args[1] == "read" {
		read("compressed.pk", pk)
	} else {
		prove(pk)
	}
	fmt.Printf("gnark: %s in %.2f s\n", os.Args[1], time.Since(start).Seconds())
}

func prove(pk groth16.ProvingKey) {
	ccs := groth16.NewCS(ecc.BN254)
	full, err := witness.New(ecc.BN254.ScalarField())
	check(err)
	read("circuit.r1cs", ccs)
	read("witness.bin", full)
	check(pk.ReadDump(open("circuit.pk")))
	proof, err := groth16.Prove(ccs, pk, full)
	check(err)
	file, err := os.Create("gnark.proof")
	check(err)
	_, err = proof.WriteTo(file)
	check(err)
	check(file.Close())
}
