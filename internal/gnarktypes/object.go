package gnarktypes

import "reflect"

// object is one of gnark's per-curve structs. They have the same members on every curve, which Go's
// type parameters cannot reach, so members go by name. Slices are shared, never copied.
type object struct{ reflect.Value }

// open takes a pointer to the struct.
func open[T any](pointer T) object { return object{reflect.ValueOf(pointer).Elem()} }

func (o object) member(name string) object { return object{o.FieldByName(name)} }

// unexported is member for one that reflection would refuse to read or set.
func (o object) unexported(name string) object {
	hidden := o.FieldByName(name)
	return object{reflect.NewAt(hidden.Type(), hidden.Addr().UnsafePointer()).Elem()}
}

// get reads a member whose type converts to T.
func get[T any](o object, name string) (value T) {
	open(&value).assign(o.member(name))
	return value
}

func set[T any](o object, name string, value T) { o.member(name).assign(open(&value)) }

// assign also converts between slices whose elements convert, such as lists of Pedersen keys.
func (o object) assign(from object) {
	if from.CanConvert(o.Type()) {
		o.Set(from.Convert(o.Type()))
		return
	}
	o.Grow(from.Len())
	o.SetLen(from.Len())
	for i := range from.Len() {
		object{o.Index(i)}.assign(object{from.Index(i)})
	}
}
