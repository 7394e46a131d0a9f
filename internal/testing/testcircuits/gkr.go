package testcircuits

import (
	"reflect"

	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/std/gkrapi"
	"github.com/consensys/gnark/std/gkrapi/gkr"
)

// GKR cubes x twice in a GKR circuit. Package gkrapi changed its functions and types in v0.15, so this file calls
// them by reflection, and compiles against every supported gnark.
func GKR(api frontend.API, x, y frontend.Variable) error {
	if create := reflect.ValueOf(gkrapi.New); create.Type().NumIn() == 0 {
		cubeBesideConstraints(api, call[*gkrapi.API](create), x, y)
	} else {
		cubeInBlueprint(api, call[*gkrapi.API](create, api), x, y)
	}
	return nil
}

// cubeInBlueprint is for gnark v0.15 and later, whose blueprint keeps state.
func cubeInBlueprint(api frontend.API, inner *gkrapi.API, x, y frontend.Variable) {
	type values = map[gkr.Variable]frontend.Variable
	in := call[gkr.Variable](method(inner, "NewInput"))
	out := inner.Mul(inner.Mul(in, in), in)
	compiled := call[any](method(inner, "Compile"), "MIMC")
	for range 2 {
		results := call[values](method(compiled, "AddInstance"), values{in: x})
		api.AssertIsEqual(y, api.Add(results[out], x, 5))
	}
}

// cubeBesideConstraints is for gnark v0.14, which keeps the circuit in a member of the system.
func cubeBesideConstraints(api frontend.API, inner *gkrapi.API, x, y frontend.Variable) {
	in := call[gkr.Variable](method(inner, "Import"), []frontend.Variable{x, x})
	out := inner.Mul(inner.Mul(in, in), in)
	solution := call[any](method(inner, "Solve"), api)
	for _, cube := range call[[]frontend.Variable](method(solution, "Export"), out) {
		api.AssertIsEqual(y, api.Add(cube, x, 5))
	}
	call[any](method(solution, "Verify"), "MIMC")
}

func method[T any](receiver T, name string) reflect.Value {
	return reflect.ValueOf(receiver).MethodByName(name)
}

// call returns a function's first result. It panics with the function's error, which the frontend then returns.
func call[Result any](function reflect.Value, arguments ...any) Result {
	var in []reflect.Value
	for _, argument := range arguments {
		in = append(in, reflect.ValueOf(argument))
	}
	out := function.Call(in)
	if err, failed := out[len(out)-1].Interface().(error); failed {
		panic(err)
	}
	result, _ := out[0].Interface().(Result)
	return result
}
