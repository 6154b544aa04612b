package kube

import (
	"encoding/json"
	"fmt"
	"io"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	kjson "sigs.k8s.io/json"
)

// eventDecoder implements [watch.Decoder]. It stands in for client-go's, which ends
// the watch at an object that it cannot decode, and again after each new list.
type eventDecoder struct {
	body   io.Closer
	stream kjson.Decoder
	decode objectDecoder
}

func newEventDecoder(body io.ReadCloser, decode objectDecoder) *eventDecoder {
	return &eventDecoder{body: body, stream: kjson.NewDecoderCaseSensitivePreserveInts(body), decode: decode}
}

func (d *eventDecoder) Close() { _ = d.body.Close() }

// Decode returns the stream's errors unwrapped, because the watcher compares them with io.EOF.
func (d *eventDecoder) Decode() (kind watch.EventType, object runtime.Object, err error) {
	// Taken field by field, the event adds no level to an object that is nested as deeply as JSON allows.
	var raw json.RawMessage
	if err := eachField(d.stream, func(name string) error {
		switch name {
		case "type":
			return d.stream.Decode(&kind)
		case "object":
			return d.stream.Decode(&raw)
		}
		return d.stream.Decode(&json.RawMessage{})
	}); err != nil {
		return "", nil, err
	}
	if kind == watch.Error {
		object = &metav1.Status{}
		err = kjson.UnmarshalCaseSensitivePreserveInts(raw, object)
	} else {
		object, err = d.decode(raw)
	}
	if err != nil {
		return "", nil, fmt.Errorf("decode the object of a watch event: %w", err)
	}
	return kind, object, nil
}
