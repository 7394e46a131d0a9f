package prepared

import "bytes"

// Rewrite returns a sound file with a changed directory or sections.
func Rewrite(data []byte, change func(stamp *int, gnark *string, sections map[string][]byte)) ([]byte, error) {
	f, err := Parse(data)
	if err != nil {
		return nil, err
	}
	d := &draft{f.directory, map[string][]byte{}}
	for name, s := range f.directory.Sections {
		d.sections[name] = bytes.Clone(f.body[s.Offset:][:s.Bytes])
	}
	change(&d.directory.Solver.Version, &d.directory.Solver.Gnark, d.sections)
	var file bytes.Buffer
	_, err = d.WriteTo(&file)
	return file.Bytes(), err
}

// Places returns where each section that is not empty starts in a file.
func Places(data []byte) (map[string]int, error) {
	d, body, err := split(data)
	places := map[string]int{}
	for name, s := range d.Sections {
		if s.Bytes > 0 {
			places[name] = len(data) - len(body) + s.Offset
		}
	}
	return places, err
}
