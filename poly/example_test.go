package poly_test

import (
	"context"
	"fmt"

	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark-crypto/field/goldilocks"
	"github.com/consensys/gnark-crypto/field/koalabear"

	"github.com/gnitro/gnitro/poly"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func elements(values ...uint64) (row []fr.Element) {
	for _, v := range values {
		row = append(row, fr.NewElement(v))
	}
	return row
}

func show(b *poly.Batch[fr.Element]) {
	for _, row := range must(b.Download()) {
		fmt.Println(fr.Vector(row))
	}
}

func ExampleOpen() {
	d := must(poly.Open()) // On a card if the program is built with -tags cuda and finds one.
	defer d.Close()

	b := must(poly.Upload(d, elements(1, 2), elements(3, 4)))
	fmt.Println(b.Count(), "rows of", b.Size())
	show(b)
	check(b.Free()) // Close would too.
	// Output:
	// 2 rows of 2
	// [1,2]
	// [3,4]
}

func ExampleNewBatch() {
	d := must(poly.Open())
	defer d.Close()

	b, row := must(poly.NewBatch[fr.Element](d, 1, 2)), make([]fr.Element, 2)
	for i := range uint64(2) { // Neither side allocates again.
		check(b.Upload(elements(7, i)))
		check(b.NTT(poly.Transform[fr.Element]{}))
		check(b.DownloadTo(row))
		fmt.Println(fr.Vector(row))
	}
	// Output:
	// [7,7]
	// [8,6]
}

func ExampleMSM() {
	d := must(poly.Open())
	defer d.Close()

	_, _, _, g := bn254.Generators()
	sum := must(poly.MSM(d, []bn254.G2Affine{g, g}, elements(1, 1)))
	fmt.Println(sum == *g.Double(&g))
	// Output: true
}

func ExampleNewBases() {
	d := must(poly.Open())
	defer d.Close()

	_, _, g, _ := bn254.Generators()
	points := bn254.BatchScalarMultiplicationG1(&g, elements(1, 10, 100))
	bases := must(poly.NewBases[fr.Element](d, points))
	check(bases.Precompute(context.Background()))

	fmt.Println(must(bases.MSM(elements(0, 10, 0))) == points[2])
	check(bases.Free())
	// Output: true
}

// Commit to polynomials that are given by their values, with no trip to the host in between.
func ExampleBases_BatchMSM() {
	d := must(poly.Open())
	defer d.Close()

	_, _, g, _ := bn254.Generators()
	powers := bn254.BatchScalarMultiplicationG1(&g, elements(1, 10))
	bases := must(poly.NewBases[fr.Element](d, powers))

	b := must(poly.Upload(d, elements(1, 1), elements(2, 2))) // The constants 1 and 2.
	check(b.InverseNTT(poly.Transform[fr.Element]{}))
	commitments := must(bases.BatchMSM(b))
	fmt.Println(commitments[0] == g, commitments[1] == *g.Double(&g))
	// Output: true true
}

func ExampleBatch_NTT() {
	d := must(poly.Open())
	defer d.Close()

	// 10 + X, at 3 and at -3.
	b := must(poly.Upload(d, []goldilocks.Element{goldilocks.NewElement(10), goldilocks.NewElement(1)}))
	shift := goldilocks.NewElement(3)
	check(b.NTT(poly.Transform[goldilocks.Element]{Shift: &shift}))
	fmt.Println(goldilocks.Vector(must(b.Download())[0]))
	// Output: [13,7]
}

func ExampleBatch_InverseNTT() {
	d := must(poly.Open())
	defer d.Close()

	// The round trip permutes nothing when the values stay in bit-reversed order.
	b := must(poly.Upload(d, elements(1, 2, 3, 4)))
	check(b.NTT(poly.Transform[fr.Element]{Out: poly.BitReversed}))
	check(b.InverseNTT(poly.Transform[fr.Element]{In: poly.BitReversed}))
	show(b)
	// Output: [1,2,3,4]
}

func ExampleBatch_BitReverse() {
	d := must(poly.Open())
	defer d.Close()

	b := must(poly.Upload(d, elements(0, 1, 2, 3, 4, 5, 6, 7), elements(0, 0, 0, 0, 1, 1, 1, 1)))
	check(b.BitReverse())
	show(b)
	// Output:
	// [0,4,2,6,1,5,3,7]
	// [0,1,0,1,0,1,0,1]
}

func ExampleBatch_ExtendTo() {
	d := must(poly.Open())
	defer d.Close()

	// With no shift, the first half of the bit-reversed extension holds the values that it came from.
	values := must(poly.Upload(d, []koalabear.Element{koalabear.NewElement(5), koalabear.NewElement(9)}))
	wide := must(poly.NewBatch[koalabear.Element](d, 1, 4))
	check(values.ExtendTo(wide, poly.Extension[koalabear.Element]{Blowup: 2, From: poly.Evaluations, Out: poly.BitReversed}))
	fmt.Println(koalabear.Vector(must(wide.Download())[0][:2]))
	// Output: [5,9]
}

func ExampleBatch_ExtendInPlace() {
	d := must(poly.Open())
	defer d.Close()

	b := must(poly.NewBatch[fr.Element](d, 1, 4))
	check(b.UploadPadded(elements(10, 1))) // 10 + X
	shift := fr.NewElement(3)
	check(b.ExtendInPlace(poly.Extension[fr.Element]{Blowup: 2, Shift: &shift}))
	values := must(b.Download())[0]
	fmt.Println(values[0].String(), values[2].String()) // At 3 and at -3.
	// Output: 13 7
}

func ExampleProduct() {
	d := must(poly.Open())
	defer d.Close()

	onePlusX := poly.HostFactor(poly.Coefficients, elements(1, 1))
	atPlusAndMinusOne := must(poly.Upload(d, elements(2, 0))).Factors(poly.Evaluations) // 1 + X again.
	show(must(poly.Product(d, 4, onePlusX, onePlusX, atPlusAndMinusOne)))

	_, err := poly.Product(d, 2, onePlusX, onePlusX)
	fmt.Println(err)
	// Output:
	// [1,3,3,1]
	// wrong size: a product of degree 2 overflows a domain of 2
}
