package circom_test

import (
	"context"
	_ "embed"
	"fmt"
	"log"

	"github.com/gnitro/gnitro/circom"
	"github.com/gnitro/gnitro/prover"
)

// A .zkey serves as this prepared file does. Its circuit says that x³ + x + 5 is the public input.
//
//go:embed testdata/version2.gnitro
var key []byte

func ExampleProve() {
	ctx := context.Background()
	p, err := prover.OpenBytes(ctx, key)
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close()

	// The content of a .wtns file serves as this array of all wires does.
	_, public, err := circom.Prove(ctx, p, []byte(`[1, 35, 3, 9, 27]`))
	fmt.Printf("%s %v\n", public, err)
	// Output:
	// [
	//  "35"
	// ] <nil>
}
