package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kjson "sigs.k8s.io/json"
)

// watchJSON watches a custom resource. It stands in for client-go's watch, which goes over the
// text of each event many times, and so dominates the cost of a burst and of a restart.
func watchJSON(ctx context.Context, request *rest.Request, options *client.ListOptions, empty func() runtime.Object) (watch.Interface, error) {
	body, err := request.NamespaceIfScoped(options.Namespace, options.Namespace != "").
		VersionedParams(options.AsListOptions(), metav1.ParameterCodec).
		SetHeader("Accept", runtime.ContentTypeJSON).Stream(ctx)
	if err != nil {
		return nil, err
	}
	return watch.NewStreamWatcher(newEventDecoder(body, empty),
		apierrors.NewClientErrorReporter(http.StatusInternalServerError, http.MethodGet, "ClientWatchDecoding")), nil
}

// eventDecoder implements [watch.Decoder]. It decodes an event's object straight from the stream.
type eventDecoder struct {
	body   io.Closer
	stream kjson.Decoder
	empty  func() runtime.Object
}

func newEventDecoder(body io.ReadCloser, empty func() runtime.Object) *eventDecoder {
	return &eventDecoder{body: body, stream: kjson.NewDecoderCaseSensitivePreserveInts(body), empty: empty}
}

func (d *eventDecoder) Close() { _ = d.body.Close() }

// Decode returns the stream's errors unwrapped, because the watcher compares them with io.EOF.
func (d *eventDecoder) Decode() (watch.EventType, runtime.Object, error) {
	var event struct {
		kind   watch.EventType
		object runtime.Object
		early  json.RawMessage // an object that came before its type, as no API server sends it
	}
	if _, err := d.stream.Token(); err != nil {
		return "", nil, err
	}
	for d.stream.More() {
		key, err := d.stream.Token()
		switch {
		case err != nil:
		case key == "type":
			err = d.stream.Decode(&event.kind)
		case key == "object" && event.kind != "":
			event.object = d.objectFor(event.kind)
			err = d.stream.Decode(event.object)
		case key == "object":
			err = d.stream.Decode(&event.early)
		default:
			err = d.stream.Decode(&json.RawMessage{})
		}
		if err != nil {
			return "", nil, err
		}
	}
	if _, err := d.stream.Token(); err != nil {
		return "", nil, err
	}
	if event.object == nil {
		event.object = d.objectFor(event.kind)
		if err := kjson.UnmarshalCaseSensitivePreserveInts(event.early, event.object); err != nil {
			return "", nil, fmt.Errorf("decode the object of a watch event: %w", err)
		}
	}
	if event.kind != watch.Error {
		dropTypeMeta(event.object)
	}
	return event.kind, event.object, nil
}

func (d *eventDecoder) objectFor(kind watch.EventType) runtime.Object {
	if kind == watch.Error {
		return &metav1.Status{}
	}
	return d.empty()
}

// dropTypeMeta makes an object look like the client's other answers.
func dropTypeMeta(object runtime.Object) {
	object.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
}
