package api

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// handler returns an error only before it has answered.
type handler func(http.ResponseWriter, *http.Request) error

// route is one method on one path.
type route struct {
	method, path string
	handle       handler
	parameters   query
}

// query is the parameters that a route takes.
type query []parameter

// parameter is a query parameter with the values that it may have.
type parameter struct {
	name   string
	values []string
}

// newRouter passes every error to fail, including those for an unknown path, method or query.
func newRouter(routes []route, fail func(http.ResponseWriter, *http.Request, error)) http.Handler {
	mux := http.NewServeMux()
	register := func(pattern string, handle handler) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Cache-Control", "no-store")
			if err := handle(w, r); err != nil {
				fail(w, r, err)
			}
		})
	}
	methods, known := map[string][]string{}, []string{}
	for _, route := range routes {
		register(route.method+" "+route.path, route.serve)
		known = append(known, route.method+" "+route.path)
		if methods[route.path] = append(methods[route.path], route.method); route.method == http.MethodGet {
			methods[route.path] = append(methods[route.path], http.MethodHead)
		}
	}
	for path, allowed := range methods {
		register(path, func(w http.ResponseWriter, r *http.Request) error {
			w.Header().Set("Allow", strings.Join(allowed, ", "))
			return &problem{
				http.StatusMethodNotAllowed, "method_not_allowed", fmt.Sprintf("%s takes %s, and not %.20s", path, strings.Join(allowed, ", "), r.Method),
			}
		})
	}
	register("/", func(http.ResponseWriter, *http.Request) error {
		return &problem{http.StatusNotFound, "not_found", "there is no such route: the routes are " + strings.Join(known, ", ")}
	})
	return mux
}

func (route route) serve(w http.ResponseWriter, r *http.Request) error {
	if err := route.parameters.check(r.URL.RawQuery); err != nil {
		return err
	}
	return route.handle(w, r)
}

// check refuses a query that has anything but these parameters, each once, with one of its values.
func (q query) check(raw string) error {
	seen := map[string]bool{}
	for pair := range strings.SplitSeq(raw, "&") {
		if pair == "" {
			continue
		}
		rawName, rawValue, _ := strings.Cut(pair, "=")
		name, errName := url.QueryUnescape(rawName)
		value, errValue := url.QueryUnescape(rawValue)
		i := slices.IndexFunc(q, func(p parameter) bool { return p.name == name })
		switch {
		case errName != nil || i < 0:
			return q.refuse(rawName, "is unknown")
		case seen[name]:
			return q.refuse(name, "is given twice")
		case errValue != nil || !slices.Contains(q[i].values, value):
			return q.refuse(name, fmt.Sprintf("cannot be %.100q", rawValue))
		}
		seen[name] = true
	}
	return nil
}

func (q query) refuse(name, fault string) error {
	var each []string
	for _, p := range q {
		each = append(each, fmt.Sprintf("%s, as one of %s", p.name, strings.Join(p.values, ", ")))
	}
	accepted := "no parameters"
	if len(q) > 0 {
		accepted = "only " + strings.Join(each, "; and ")
	}
	return &problem{http.StatusBadRequest, "bad_request", fmt.Sprintf("the query parameter %.100q %s: this route takes %s", name, fault, accepted)}
}
