package prover

// Cached returns the provers that Prove keeps.
func Cached() (provers []*Prover) {
	cache.Lock()
	defer cache.Unlock()
	for _, e := range cache.entries {
		p, _ := e.load()
		provers = append(provers, p)
	}
	return provers
}
