//go:build cluster

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// The operator's default parallelism, and how many events it writes at once while reconciles wait.
const replayWorkers, eventWriters = 50, 2

// quotedVersion is a precondition in a merge patch or a JSON patch.
var quotedVersion = regexp.MustCompile(`(resourceVersion"(?::|,"value":)")\d+`)

// measureReplay runs the burst with no operator: what one sent for one application is sent for each.
func measureReplay(t cluster.TB, o options, f figures) {
	p := startPlane(t, "")
	r := newReplayer(t, p)
	run := func(count int, f figures) {
		b, start := p.newBatch(t, apacheDialect), time.Now()
		require.NoError(t, r.burst(b, count))
		awaitBurst(t, b, start, count, f)
		awaitIdle(t)
		countRequests(t, p, b, f)
	}
	run(o.burst/10, figures{}) // warms the control plane up, as is done for an operator
	run(o.burst, f)
}

type replayer struct {
	script     script
	connection *http.Client
	server     string
}

func newReplayer(t cluster.TB, p *plane) replayer {
	connection, err := rest.HTTPClientFor(p.account.Config)
	require.NoError(t, err)
	return replayer{script: record(t, p), connection: connection, server: strings.TrimSuffix(p.account.Config.Host, "/")}
}

func (r replayer) lifeOf(b *batch, application *unstructured.Unstructured) *life {
	return &life{replayer: r, version: application.GetResourceVersion(), renames: []string{
		r.script.namespace, b.Name, r.script.name, application.GetName(), r.script.uid, string(application.GetUID()),
	}}
}

func (r replayer) burst(b *batch, count int) error {
	if len(b.Name) != len(r.script.namespace) {
		return errors.New("namespaces of different lengths cannot replace each other inside protobuf")
	}
	limited, cancel := context.WithTimeout(context.Background(), cluster.Patience+time.Duration(count)*time.Second)
	defer cancel()
	lives, ctx := errgroup.WithContext(limited)
	// As in the operator, a driver's end never waits behind launches, and nothing waits for an event.
	l := lanes{launching: make(chan struct{}, replayWorkers), working: make(chan struct{}, replayWorkers), events: make(chan struct{}, eventWriters), aside: lives.Go}
	err := inParallel(count, func(i int) error {
		application, err := b.submit(i)
		if err == nil {
			lives.Go(func() error { return r.live(ctx, b, application, l) })
		}
		return err
	})
	return errors.Join(err, lives.Wait())
}

// lanes limits what is sent at once.
type lanes struct {
	launching, working, events chan struct{}
	aside                      func(func() error)
}

// live sends one application's requests, each once its driver has come as far as in the recording.
func (r replayer) live(ctx context.Context, b *batch, application *unstructured.Unstructured, in lanes) error {
	l := r.lifeOf(b, application)
	pass := func(after milestone) error {
		select {
		case <-b.reached(after, application.GetName()):
		case <-ctx.Done():
			return ctx.Err()
		}
		if after == submitted {
			defer occupy(in.launching)()
		}
		defer occupy(in.working)()
		for _, e := range r.script.exchanges {
			switch {
			case e.after != after:
			case strings.Contains(e.uri, "/events"):
				apart := life{replayer: r, renames: slices.Clone(l.renames)}
				in.aside(func() error {
					defer occupy(in.events)()
					return apart.send(ctx, e)
				})
			default:
				if err := l.send(ctx, e); err != nil {
					return err
				}
			}
		}
		return nil
	}
	for _, after := range []milestone{submitted, driverRuns, driverEnded} {
		if err := pass(after); err != nil {
			return err
		}
	}
	return nil
}

func occupy(slots chan struct{}) (leave func()) {
	slots <- struct{}{}
	return func() { <-slots }
}

// life is what one application's requests have in place of the recorded names, UIDs and version.
type life struct {
	replayer

	renames []string // old and new, in pairs
	version string
}

func (l *life) send(ctx context.Context, e exchange) error {
	rename := func(text string) string {
		for pair := range slices.Chunk(l.renames, 2) {
			text = strings.ReplaceAll(text, pair[0], pair[1])
		}
		return text
	}
	body := rename(string(e.body))
	ofApplication := e.method == http.MethodPatch && strings.Contains(e.uri, "/sparkapplications/")
	if ofApplication {
		body = quotedVersion.ReplaceAllString(body, "${1}"+l.version)
	}
	request, err := http.NewRequestWithContext(ctx, e.method, l.server+rename(e.uri), strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", e.contentType)
	request.Header.Set("Accept", e.accept)
	response, err := l.connection.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode != e.code {
		return fmt.Errorf("%s %s got %d in the recording, but now %s: %q", e.method, request.URL, e.code, response.Status, answer)
	}
	if e.uid != "" {
		l.renames = append(l.renames, e.uid, ownUID(response.Header, answer))
	}
	if ofApplication {
		var stored metav1.PartialObjectMetadata
		err = json.Unmarshal(answer, &stored)
		l.version = stored.ResourceVersion
	}
	return err
}
