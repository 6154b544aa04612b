package specjson

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
)

// Sieve walks decoded JSON beside a schema, and reports and drops what does not fit. What it
// keeps lets later checks find more problems. The API server's own validator cannot stand in:
// it keeps nothing, gives no fix, and quotes values that may be secret.
type Sieve struct {
	Report *problem.Report
	// Manifest is set to check a resource as the API server does. Without it, unknown
	// fields and nulls pass, as they do inside an embedded type.
	Manifest Manifest

	refused bool
}

// Manifest is the file that a resource was read from.
type Manifest interface {
	// Written returns a single value as it is spelt there, or "".
	Written(at problem.Path) string
	// AdviceOnUnknown returns the fix for a field that its parent does not have.
	AdviceOnUnknown(name string, parent *Schema) string
	// AdviceOnList returns the fix for a list in a field that takes a string, or "" if it knows none.
	AdviceOnList(at problem.Path) string
}

// Keep returns nil for a value that it drops. It edits mappings and lists in place.
func (s *Sieve) Keep(value any, schema *Schema, at problem.Path) any {
	switch {
	case value == nil && s.Manifest == nil:
		return nil
	case schema.decoded != nil:
		return s.keepDecodable(value, schema.decoded, at)
	case schema.Open && schema.Type == "":
		return value
	case schema.Type == "object":
		return s.keepObject(value, schema, at)
	case schema.Type == "array":
		return s.keepList(value, schema, at)
	case schema.Type == "string":
		return s.keepString(value, schema, at)
	case schema.Type == "integer":
		return s.keepInteger(value, schema, at)
	}
	if _, isBool := value.(bool); !isBool {
		return s.refuse(at, value, "must be true or false", "write one of them, without quotes")
	}
	return value
}

func (s *Sieve) keepObject(value any, schema *Schema, at problem.Path) any {
	object, isObject := value.(map[string]any)
	if !isObject {
		return s.refuse(at, nil, "must be a mapping", "write key: value pairs below it")
	}
	if schema.Open {
		return object
	}
	for _, name := range schema.Required {
		if object[name] == nil {
			s.Report.Refuse(at.Child(name), "", "is required", "add it")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		switch field := cmp.Or(schema.Values, schema.Properties[name]); {
		case field == nil:
			s.unknown(name, schema, at.Child(name))
			object[name] = nil
		case object[name] != nil:
			object[name] = s.Keep(object[name], field, at.Child(name))
		case schema.Values != nil && s.Manifest != nil:
			s.Report.Warn(at.Child(name), "", "has no value, so Kubernetes drops it", `write "" for an empty one`)
		}
		if object[name] == nil {
			delete(object, name) // In a map, null would become a zero.
		}
	}
	return object
}

// unknown looks for advice only while findings are still shown.
func (s *Sieve) unknown(name string, parent *Schema, at problem.Path) {
	if s.Manifest != nil && !s.Report.Problems.Full() {
		s.Report.Refuse(at, "", "unknown field", s.Manifest.AdviceOnUnknown(name, parent))
	} else if s.Manifest == nil && !s.Report.Warnings.Full() {
		s.Report.Warn(at, "", "unknown field, ignored",
			problem.DidYouMean(name, slices.Sorted(maps.Keys(parent.Properties)), "remove it, or check its indentation"))
	}
}

func (s *Sieve) keepList(value any, schema *Schema, at problem.Path) any {
	items, isList := value.([]any)
	if !isList {
		return s.refuse(at, nil, "must be a list", `start each item with "- "`)
	}
	// A dropped item stays as null, so that later paths keep their index.
	for i, item := range items {
		items[i] = s.Keep(item, schema.Items, at.Index(i))
	}
	return items
}

func (s *Sieve) keepString(value any, schema *Schema, at problem.Path) any {
	known := strings.Join(schema.Enum, ", ")
	switch text := value.(type) {
	case string:
		if known != "" && !slices.Contains(schema.Enum, text) {
			return s.refuse(at, value, "not a known value", problem.DidYouMean(text, schema.Enum, "use one of "+known))
		}
		return text
	case map[string]any:
		return s.refuse(at, nil, "must be a string, not a mapping", "write the whole key on one line, and quote a value that has braces or \": \"")
	case []any:
		var fix string
		if s.Manifest != nil {
			fix = s.Manifest.AdviceOnList(at)
		}
		return s.refuse(at, nil, "must be a string, not a list", cmp.Or(fix, "write one value"))
	}
	if known != "" {
		return s.refuse(at, value, "not a known value", "use one of "+known)
	}
	s.refuse(at, value, "must be a string", "put it in quotes")
	// Carry on with what the author meant, which may have a problem of its own.
	return cmp.Or(s.written(at), fmt.Sprint(value))
}

func (s *Sieve) keepInteger(value any, schema *Schema, at problem.Path) any {
	number, isInteger := value.(int64)
	switch other := value.(type) {
	case float64:
		number, isInteger = int64(other), other == math.Trunc(other) && math.Abs(other) < 1<<53
	case json.Number:
		parsed, err := other.Int64()
		number, isInteger = parsed, err == nil
	}
	switch {
	case !isInteger:
		return s.refuse(at, value, "must be a whole number", "write one of at most 19 digits, without quotes or a unit")
	case schema.Minimum != nil && number < *schema.Minimum:
		return s.refuse(at, value, "too small", "use at least "+strconv.FormatInt(*schema.Minimum, 10))
	case schema.Maximum != nil && number > *schema.Maximum:
		return s.refuse(at, value, "too large", "use at most "+strconv.FormatInt(*schema.Maximum, 10))
	case schema.Format == "int32" && number != int64(int32(number)):
		return s.refuse(at, value, "must be a whole number of at most 2147483647", "write a smaller one")
	}
	if written := s.written(at); len(written) > 1 && written[0] == '0' && written[1] != 'x' && number > 7 {
		s.Report.Warn(at, written, fmt.Sprintf("is read as %d", number), "drop the leading zero")
	}
	return number
}

var sparkStyleSize = regexp.MustCompile(`(?i)^([0-9.]{1,20}) ?([kmgtp])i?b?$`)

func (s *Sieve) keepDecodable(value any, t reflect.Type, at problem.Path) any {
	raw := Encode(value)
	if t == reflect.TypeFor[resource.Quantity]() {
		text := strings.TrimSpace(strings.Trim(string(raw), `"`))
		if _, ok := Quantity(text); ok {
			return value
		}
		fix := "write it like 500m, 2 or 4Gi"
		if size := sparkStyleSize.FindStringSubmatch(text); size != nil {
			fix = "write " + size[1] + strings.ToUpper(size[2]) + "i"
		}
		return s.refuse(at, value, "not a Kubernetes quantity", fix)
	}
	switch {
	case json.Unmarshal(raw, reflect.New(t).Interface()) == nil:
		return value
	case t.Kind() == reflect.Int32:
		return s.refuse(at, value, "must be a whole number of at most 2147483647", "write one, without quotes")
	case t.Name() == "Time":
		return s.refuse(at, value, "not a timestamp", "write it like 2026-01-31T12:00:00Z")
	case t.Name() == "IntOrString":
		return s.refuse(at, value, "must be a name or a whole number of at most 2147483647", "write one of them")
	}
	return s.refuse(at, value, "not a valid "+t.Name(), "compare it with the Kubernetes API reference")
}

func (s *Sieve) refuse(at problem.Path, value any, reason, fix string) any {
	s.refused = true
	shown := s.written(at)
	if s.Manifest == nil && value != nil {
		// Whether a variable is secret shows in its name, which is not on the path.
		if shown = fmt.Sprint(value); strings.ContainsAny(shown, "{[") || len(at) > 0 && at[len(at)-1] == "value" {
			shown = ""
		}
	}
	s.Report.Refuse(at, shown, reason, fix)
	return nil
}

// written searches the file, which is worth it only while problems are still shown.
func (s *Sieve) written(at problem.Path) string {
	if s.Manifest == nil || s.Report.Problems.Full() {
		return ""
	}
	return s.Manifest.Written(at)
}
