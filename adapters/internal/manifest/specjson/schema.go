package specjson

import (
	"encoding/json"
	"maps"
	"reflect"
	"strings"
	"sync"
)

// Schema is the part of OpenAPI that our CRDs use. A test fails if they use more.
type Schema struct {
	Type       string             `json:"type"`
	Format     string             `json:"format"`
	Properties map[string]*Schema `json:"properties"`
	Values     *Schema            `json:"additionalProperties"`
	Items      *Schema            `json:"items"`
	Required   []string           `json:"required"`
	Enum       []string           `json:"enum"`
	Minimum    *int64             `json:"minimum"`
	Maximum    *int64             `json:"maximum"`
	// Open marks an embedded Kubernetes type, which the renderers check.
	Open bool `json:"x-kubernetes-preserve-unknown-fields"`

	// decoded is set in place of Type where only decoding tells whether a value fits.
	decoded reflect.Type
}

var schemas sync.Map // reflect.Type to *Schema

func schemaOf(t reflect.Type) *Schema {
	schema, found := schemas.Load(t)
	if !found {
		schema, _ = schemas.LoadOrStore(t, schemasOfTypes{}.of(t))
	}
	return schema.(*Schema)
}

// schemasOfTypes describes Go types, each once, since they may contain themselves.
type schemasOfTypes map[reflect.Type]*Schema

func (known schemasOfTypes) of(t reflect.Type) *Schema {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if known[t] != nil {
		return known[t]
	}
	s := &Schema{}
	known[t] = s
	switch kind := t.Kind(); {
	case reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()):
		s.decoded = t
	case kind == reflect.Struct:
		s.Type, s.Properties = "object", known.fieldsOf(t)
	case kind == reflect.Map:
		s.Type, s.Values = "object", known.of(t.Elem())
	case kind == reflect.Slice && t.Elem().Kind() != reflect.Uint8:
		s.Type, s.Items = "array", known.of(t.Elem())
	case kind == reflect.String:
		s.Type = "string"
	case kind == reflect.Bool:
		s.Type = "boolean"
	case kind == reflect.Int64:
		s.Type = "integer"
	default:
		s.decoded = t
	}
	return s
}

func (known schemasOfTypes) fieldsOf(t reflect.Type) map[string]*Schema {
	fields := map[string]*Schema{}
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			maps.Copy(fields, known.of(field.Type).Properties)
		case name != "" && name != "-":
			fields[name] = known.of(field.Type)
		}
	}
	return fields
}
