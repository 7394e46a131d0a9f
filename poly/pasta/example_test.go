package pasta_test

import (
	"fmt"
	"log"

	"github.com/gnitro/gnitro/poly"
	"github.com/gnitro/gnitro/poly/pasta"
)

// A polynomial goes from the bytes of halo2's coefficients to its values on halo2's extended domain.
func Example() {
	coefficients := make([]pasta.Fp, 2)
	for i, encoded := range [][32]byte{{10}, {1}} { // 10 + X.
		if err := coefficients[i].SetLittleEndian(encoded[:]); err != nil {
			log.Fatal(err)
		}
	}

	d, err := poly.Open()
	if err != nil {
		log.Fatal(err)
	}
	b, err := poly.NewBatch[pasta.Fp](d, 1, 8)
	if err != nil {
		log.Fatal(err)
	}
	if err := b.UploadPadded(coefficients); err != nil {
		log.Fatal(err)
	}
	zeta := pasta.Zeta[pasta.Fp]()
	if err := b.ExtendInPlace(poly.Extension[pasta.Fp]{Blowup: 4, Shift: &zeta}); err != nil {
		log.Fatal(err)
	}
	rows, err := b.Download()
	if err != nil {
		log.Fatal(err)
	}
	if err := d.Close(); err != nil {
		log.Fatal(err)
	}

	// The first point is ζ.
	fmt.Println(new(pasta.Fp).Sub(&rows[0][0], &zeta))
	// Output: 10
}
