package api

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// route is one method on one path.
type route struct {
	method, path string
	handle       func(http.ResponseWriter, *http.Request) error
	// parameter is the zero value for a route that takes no query.
	parameter parameter
}

// parameter is a query parameter with the values that it may have.
type parameter struct {
	name   string
	values []string
}

// newRouter passes every error to fail, including those for an unknown path, method or query.
func newRouter(routes []route, fail func(http.ResponseWriter, *http.Request, error)) http.Handler {
	mux := http.NewServeMux()
	register := func(pattern string, handle func(http.ResponseWriter, *http.Request) error) {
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
	if err := route.parameter.check(r.URL.RawQuery); err != nil {
		return err
	}
	return route.handle(w, r)
}

// check refuses a query that has anything but this parameter, once, with one of its values.
func (p parameter) check(query string) error {
	seen := false
	for pair := range strings.SplitSeq(query, "&") {
		if pair == "" {
			continue
		}
		rawName, rawValue, _ := strings.Cut(pair, "=")
		name, errName := url.QueryUnescape(rawName)
		value, errValue := url.QueryUnescape(rawValue)
		switch {
		case errName != nil || name == "" || name != p.name:
			return p.refuse(rawName, "is unknown")
		case seen:
			return p.refuse(name, "is given twice")
		case errValue != nil || !slices.Contains(p.values, value):
			return p.refuse(name, fmt.Sprintf("cannot be %.100q", rawValue))
		}
		seen = true
	}
	return nil
}

func (p parameter) refuse(name, fault string) error {
	accepted := "no parameters"
	if p.name != "" {
		accepted = fmt.Sprintf("only %s, as one of %s", p.name, strings.Join(p.values, ", "))
	}
	return &problem{http.StatusBadRequest, "bad_request", fmt.Sprintf("the query parameter %.100q %s: this route takes %s", name, fault, accepted)}
}
