package commands

import (
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/registry"
	"github.com/firesteel-operator/firesteel/adapters/internal/scheduled"
)

// Class is a set of types that behave alike.
type Class uint8

// The classes, which combine with |.
const (
	Applications Class = 1 << iota
	Clusters
	Schedules
	// Servers have a driver, but no end.
	Servers

	Everything = Applications | Clusters | Schedules | Servers
)

// Type is a kind of resource that the commands serve.
type Type struct {
	schema.GroupVersionKind
	Class  Class
	plural string
	// words are what kubectl takes for it, the shortest first.
	words []string
	kind  *kinds.Kind
	// schedules is nil for any other class.
	schedules *scheduled.Kind
}

// Types returns the registered kinds.
var Types = sync.OnceValue(func() (types []*Type) {
	for _, kind := range registry.Kinds {
		class := Applications
		if app, is := kind.New().(kinds.Application); !is {
			class = Clusters
		} else if app.Policy(kinds.Options{}).Server {
			class = Servers
		}
		types = append(types, newType(kind, class, nil))
	}
	for _, kind := range registry.Schedules {
		types = append(types, newType(kind.Kind, Schedules, kind))
	}
	return types
})

func newType(kind *kinds.Kind, class Class, schedules *scheduled.Kind) *Type {
	short := kind.ShortName()
	return &Type{kind.GroupVersionKind, class, kind.Plural(), []string{short, short + "s", strings.ToLower(kind.Kind), kind.Plural()}, kind, schedules}
}

// Called returns the types that a word names, as it would for kubectl.
func Called(word string) (called []*Type) {
	name, group, _ := strings.Cut(strings.ToLower(word), ".")
	for _, t := range Types() {
		if slices.Contains(t.words, name) && (group == "" || group == t.Group || group == t.Version+"."+t.Group) {
			called = append(called, t)
		}
	}
	return called
}

// typeOf returns nil for a kind that is not ours. The version does not matter.
func typeOf(kind schema.GroupKind) *Type {
	for _, t := range Types() {
		if t.GroupKind() == kind {
			return t
		}
	}
	return nil
}

// Word is the shortest that means this type wherever it is installed.
func (t *Type) Word() string { return t.unique(t.words[0]) }

// Title is the kind, with its group if the kind alone would mean another.
func (t *Type) Title() string { return t.unique(t.Kind) }

func (t *Type) unique(word string) string {
	if Called(word)[0] != t {
		return word + "." + t.Group
	}
	return word
}

func (t *Type) resource() schema.GroupVersionResource { return t.GroupVersion().WithResource(t.plural) }
