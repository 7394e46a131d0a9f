// Export writes a circuit and a witness as the files that the prove command reads:
//
//	go run ./examples/export FOLDER
package main

import (
	"bytes"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/consensys/gnark/logger"

	"github.com/gnitro/gnitro/examples/internal/cubic"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: export FOLDER")
	}
	logger.Disable()
	ccs, witness, err := cubic.Build()
	if err != nil {
		log.Fatal(err)
	}
	hinted, err := cubic.BuildHinted() // For examples/hints.
	if err != nil {
		log.Fatal(err)
	}
	for name, object := range map[string]io.WriterTo{"circuit.r1cs": ccs, "hinted.r1cs": hinted, "witness.bin": witness} {
		var content bytes.Buffer
		if _, err := object.WriteTo(&content); err != nil {
			log.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(os.Args[1], name), content.Bytes(), 0o600); err != nil {
			log.Fatal(err)
		}
	}
}
