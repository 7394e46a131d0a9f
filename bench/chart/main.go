// Chart draws the output of bench/peers:
//
//	go run ./chart ../docs/proofs.json ../docs/proofs.svg
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"image/color"
	"io"
	"log"
	"os"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gnitro/gnitro/internal/tools/bench"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: chart RESULTS.json CHART.svg")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(from, to string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	results, err := read(file)
	if err != nil {
		return fmt.Errorf("%s: %w", from, err)
	}
	p, err := chart(results)
	if err != nil {
		return err
	}
	return p.Save(24*vg.Centimeter, 13*vg.Centimeter, to)
}

func read(r io.Reader) (results []bench.Result, err error) {
	for decoder := json.NewDecoder(r); decoder.More(); {
		var result bench.Result
		if err := decoder.Decode(&result); err != nil {
			return nil, err
		}
		if result.MS <= 0 || result.GnarkMS <= 0 || len(result.Peers) != 1 || result.Peers[0].MS <= 0 {
			return nil, fmt.Errorf("%q lacks the time of gnitro, of gnark or of its one peer", result.Benchmark)
		}
		results = append(results, result)
	}
	if len(results) == 0 {
		return nil, errors.New("there is no result")
	}
	return results, nil
}

func chart(results []bench.Result) (*plot.Plot, error) {
	slices.Reverse(results) // The first goes on top.
	p := plot.New()
	p.Title.Text = "Whole proof, key loaded, with gnitro on " + results[0].Device
	p.X.Label.Text, p.X.Scale, p.X.Tick.Marker = "milliseconds", plot.LogScale{}, plot.LogTicks{Prec: -1}
	p.Legend.Left, p.Legend.Padding, p.Legend.YOffs = true, 3, 6
	p.Add(plotter.NewGrid())

	var names []string
	for _, r := range results {
		names = append(names, strings.TrimPrefix(r.Benchmark, "proof "))
	}
	for _, series := range []struct {
		name  string
		style draw.GlyphStyle
		ms    func(bench.Result) float64
	}{
		{"gnitro", glyph(draw.CircleGlyph{}, 0, 114, 178), func(r bench.Result) float64 { return r.MS }},
		{results[0].Peers[0].Name, glyph(draw.BoxGlyph{}, 213, 94, 0), func(r bench.Result) float64 { return r.Peers[0].MS }},
		{"gnark on the CPU", glyph(draw.PyramidGlyph{}, 110, 110, 110), func(r bench.Result) float64 { return r.GnarkMS }},
	} {
		var points plotter.XYs
		for row, r := range results {
			points = append(points, plotter.XY{X: series.ms(r), Y: float64(row)})
		}
		scatter, err := plotter.NewScatter(points)
		if err != nil {
			return nil, err
		}
		scatter.GlyphStyle = series.style
		p.Add(scatter)
		p.Legend.Add(series.name, scatter)
	}
	p.NominalY(names...)
	p.X.Min, p.X.Max = p.X.Min/2, p.X.Max*2
	p.Y.Min, p.Y.Max = -1.9, p.Y.Max+0.4 // Room for the legend.
	return p, nil
}

func glyph(shape draw.GlyphDrawer, red, green, blue uint8) draw.GlyphStyle {
	return draw.GlyphStyle{Shape: shape, Radius: 4, Color: color.RGBA{R: red, G: green, B: blue, A: 255}}
}
