//go:build cluster

package cluster

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"

	"k8s.io/client-go/rest"
)

// Interceptor answers a request, by itself or by handing it to the API server.
type Interceptor func(w http.ResponseWriter, r *http.Request, server http.Handler)

// Through returns the same identity, with all its requests led through intercept until the test ends.
func (i Identity) Through(t TB, intercept Interceptor) Identity {
	t.Helper()
	target, err := url.Parse(i.Config.Host)
	must(t, err, "parse the API server's address")
	server := httputil.NewSingleHostReverseProxy(target)
	server.Transport, err = rest.TransportFor(i.Config)
	must(t, err, "make a transport for "+i.Name)
	server.ErrorLog = log.New(io.Discard, "", 0) // Every operator that stops breaks off its watches.

	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { intercept(w, r, server) }))
	t.Cleanup(proxy.Close)
	return newIdentity(t, i.Name, &rest.Config{Host: proxy.URL})
}
