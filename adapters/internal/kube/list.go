package kube

import (
	"encoding/json"
	"fmt"
	"io"

	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	kjson "sigs.k8s.io/json"
)

// decodeList reads a list item by item. Decoded whole, as client-go does, it would be in memory
// twice before anything is trimmed, and one item that is malformed or deeply nested would fail it.
func decodeList(body io.Reader, decode objectDecoder) (*metainternal.List, error) {
	list, stream := &metainternal.List{}, kjson.NewDecoderCaseSensitivePreserveInts(body)
	var raw json.RawMessage
	item := func() error {
		if err := stream.Decode(&raw); err != nil {
			return err
		}
		object, err := decode(raw)
		list.Items = append(list.Items, object)
		return err
	}
	err := eachField(stream, func(name string) error {
		switch name {
		case "metadata":
			return stream.Decode(&list.ListMeta)
		case "items":
			return eachMember(stream, item)
		}
		return stream.Decode(&raw)
	})
	if err != nil {
		return nil, fmt.Errorf("read a list: %w", err)
	}
	return list, nil
}

// eachMember calls read for each member of the array or object that comes next. Null has none.
func eachMember(stream kjson.Decoder, read func() error) error {
	if opening, err := stream.Token(); err != nil || opening == nil {
		return err
	}
	for stream.More() {
		if err := read(); err != nil {
			return err
		}
	}
	_, err := stream.Token()
	return err
}

// eachField calls read with the stream at the value of each field of the object that comes next.
func eachField(stream kjson.Decoder, read func(name string) error) error {
	return eachMember(stream, func() error {
		key, err := stream.Token()
		if err != nil {
			return err
		}
		name, _ := key.(string)
		return read(name)
	})
}
