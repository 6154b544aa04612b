//go:build cluster

package main

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// exchange is one request of the operator, and what of its answer later requests may quote.
type exchange struct {
	method, uri, contentType, accept string
	body                             []byte
	code                             int
	uid                              string
	// after is how far the driver had come when the request was made.
	after milestone
}

// script is all that the operator asked in the life of one application.
type script struct {
	namespace, name, uid string
	exchanges            []exchange
}

var uidPattern = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// ownUID finds an object's UID in protobuf, where it precedes those of its owners. The JSON of a
// custom resource is in alphabetical order instead, but the application's UID is known from the start.
func ownUID(header http.Header, answer []byte) string {
	if !strings.Contains(header.Get("Content-Type"), "protobuf") {
		return ""
	}
	return string(uidPattern.Find(answer))
}

// record runs one application under the operator, behind a proxy that notes its requests.
func record(t cluster.TB, p *plane) (s script) {
	b := p.newBatch(t, apacheDialect)
	var oneAtATime sync.Mutex
	var exchanges []exchange
	recorded := p.account.Through(t, func(w http.ResponseWriter, r *http.Request, proxy http.Handler) {
		if !strings.Contains(r.URL.Path, "/namespaces/"+b.Name+"/") {
			proxy.ServeHTTP(w, r)
			return
		}
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		exchanges = append(exchanges, forward(proxy, w, r, b.driverProgress(jobName(0))))
	})
	operator := p.StartOperator(t, cluster.OperatorOptions{Identity: recorded})
	defer operator.Kill()

	application := b.runOne(t, finished)
	awaitIdle(t)
	oneAtATime.Lock()
	defer oneAtATime.Unlock()
	return script{namespace: b.Name, name: application.GetName(), uid: string(application.GetUID()), exchanges: slices.Clone(exchanges)}
}

func forward(proxy http.Handler, w http.ResponseWriter, r *http.Request, after milestone) exchange {
	var body bytes.Buffer
	r.Body = io.NopCloser(io.TeeReader(r.Body, &body))
	answer := httptest.NewRecorder()
	proxy.ServeHTTP(answer, r)
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = w.Write(answer.Body.Bytes()) // an operator that has gone fails the wait for its application
	e := exchange{
		method: r.Method, uri: r.URL.RequestURI(), contentType: r.Header.Get("Content-Type"), accept: r.Header.Get("Accept"),
		body: body.Bytes(), code: answer.Code, after: after,
	}
	if r.Method == http.MethodPost {
		e.uid = ownUID(answer.Header(), answer.Body.Bytes())
	}
	return e
}

func (b *batch) driverProgress(name string) milestone {
	for _, m := range []milestone{driverEnded, driverRuns} {
		select {
		case <-b.reached(m, name):
			return m
		default:
		}
	}
	return submitted
}
