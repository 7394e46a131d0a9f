package circomfile

// LastPoint returns the bytes of the last point of H, which is near the end of the file. It depends on δ, so no two
// setups share it, and it is never the point at infinity, whose bytes are zeros.
func (k *Key) LastPoint() []byte { return k.h[len(k.h)-len(k.alpha1):] }
