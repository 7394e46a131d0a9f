package prepared

// Generator is a circom circuit's witness generator. A file with one is still of version 2: a release that does
// not know its sections ignores them, and proves from a .wtns.
type Generator struct {
	// Source is the .wasm or the graph.
	Source []byte
	// Program is the compiled form, which has its own version. Where it is nil, Declined says why.
	Program  []byte
	Declined string
}

const (
	sourceSection  = "generator.source"
	programSection = "generator.program"
)

func (d *draft) putGenerator(g *Generator) {
	d.sections[sourceSection], d.directory.GeneratorDeclined = g.Source, g.Declined
	if g.Program != nil {
		d.sections[programSection] = g.Program
	}
}

// Generator returns the file's in place, or nil if it has none.
func (f *File) Generator() (*Generator, error) {
	if _, present := f.directory.Sections[sourceSection]; !present || !f.IsCircom() {
		return nil, nil
	}
	r := &reader{File: f}
	g := &Generator{Source: view[byte](r, sourceSection), Declined: f.directory.GeneratorDeclined}
	if _, present := f.directory.Sections[programSection]; present {
		g.Program = view[byte](r, programSection)
	}
	if r.err != nil {
		return nil, r.err
	}
	return g, nil
}
