package stores

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
	"github.com/firesteel-operator/firesteel/ports"
)

// secrets keeps the secrets of each resource. Pods outlive an edit, so it also
// keeps those of the spec that was launched, and of the one before the last edit.
type secrets struct {
	pattern *regexp.Regexp
	options kinds.Options
	get     func(namespace, name string) (object kinds.Resource, found bool, err error)
	// kept maps a ports.Key to its *known. Only the resource's own reconcile changes an entry.
	kept sync.Map
}

type known struct {
	redactor *redact.Redactor
	// unlearnt stands in for all the rest, until a redactor is needed.
	unlearnt kinds.Resource

	uid                 string
	generation          int64
	labels, annotations map[string]string
	edited              bool

	metadata                    redact.Secrets
	current, previous, launched specSecrets
	// marker is the digest in status.launch.
	marker string
	// inherited is what it inherits now, pinned what its attempt did, and pin the digest of that in the status.
	inherited, pinned kinds.Inheritance
	pin               string
}

type specSecrets struct {
	redact.Secrets
	digest string
}

// Redact implements [ports.Redactor].
func (s *secrets) Redact(key ports.Key, text string) string { return s.redactor(key).Text(text) }

// Begin is the part of [Store.Begin] that concerns secrets.
func (s *secrets) Begin(ctx context.Context, key ports.Key) (_ context.Context, end func(error)) {
	return redact.NewContext(ctx, func() *redact.Redactor { return s.redactor(key) }), func(failure error) {
		// A deleted resource's secrets are needed until a reconcile has cleaned up after it. Those of one
		// that has ended are found again when it is read, and there may be tens of thousands of these.
		object, found, _ := s.get(key.Namespace, key.Name)
		if !found && failure == nil || found && kinds.Ended(object) && !s.last(key).edited {
			s.kept.Delete(key)
		}
	}
}

func (s *secrets) last(key ports.Key) *known {
	if entry, found := s.kept.Load(key); found {
		return entry.(*known)
	}
	return &known{}
}

func (s *secrets) redactor(key ports.Key) *redact.Redactor {
	if object, found, _ := s.get(key.Namespace, key.Name); found && !kube.IsAbridged(object) {
		return s.learn(object)
	}
	return cmp.Or(s.learnt(key).redactor, redact.New(s.pattern))
}

// remember keeps an object's secrets, since it may be gone by the time that something is redacted.
// Those of one that has ended are looked for only then: most of its reconciles have nothing to say.
func (s *secrets) remember(object kinds.Resource) {
	if kinds.Ended(object) {
		if _, had := s.kept.LoadOrStore(ports.Key(client.ObjectKeyFromObject(object)), &known{unlearnt: object}); !had {
			return
		}
	}
	s.learn(object)
}

// learnt is last, once it has caught up on what remember put off.
func (s *secrets) learnt(key ports.Key) *known {
	last := s.last(key)
	if last.unlearnt != nil {
		s.update(&known{}, last.unlearnt)
		return s.last(key)
	}
	return last
}

// learn returns the redactor of an object. It costs little unless that has changed.
func (s *secrets) learn(object kinds.Resource) *redact.Redactor {
	return s.update(s.learnt(ports.Key(client.ObjectKeyFromObject(object))), object)
}

func (s *secrets) update(last *known, object kinds.Resource) *redact.Redactor {
	key, marker := ports.Key(client.ObjectKeyFromObject(object)), ""
	inherited, pin := last.inherited, last.pin
	if summary := object.Summary(); !kinds.Ended(object) {
		marker, pin, inherited = summary.LaunchedSpec, summary.SecretDefaults, s.options.Inheritance(object)
	}
	sameSpec := last.redactor != nil && last.uid == string(object.GetUID()) && last.generation == object.GetGeneration()
	sameMetadata := maps.Equal(last.labels, object.GetLabels()) && maps.Equal(last.annotations, object.GetAnnotations())
	if sameSpec && sameMetadata && last.marker == marker && last.pin == pin && last.inherited.Digest == inherited.Digest {
		return last.redactor
	}

	next := *last
	next.uid, next.generation, next.marker = string(object.GetUID()), object.GetGeneration(), marker
	if !sameMetadata {
		next.labels, next.annotations = object.GetLabels(), object.GetAnnotations()
		next.metadata = redact.Find(metav1.ObjectMeta{Labels: next.labels, Annotations: next.annotations}, s.pattern)
	}
	if !sameSpec {
		next.current.Secrets, next.current.digest = redact.Find(object.EncodeSpec(), s.pattern), object.SpecDigest()
		if next.current.digest != last.current.digest && !last.current.Empty() {
			next.previous, next.edited = last.current, true
		}
	}
	for _, spec := range []specSecrets{last.current, next.current} {
		if spec.digest == marker && marker != "" {
			next.launched = spec
		}
	}
	next.inherited, next.pin = inherited, pin
	for _, defaults := range []kinds.Inheritance{last.inherited, inherited} {
		if defaults.Digest == pin {
			next.pinned = defaults
		}
	}
	specs := append([]redact.Secrets{next.current.Secrets, next.metadata, next.previous.Secrets}, inherited.Secrets...)
	if next.pinned.Digest != inherited.Digest {
		specs = append(specs, next.pinned.Secrets...)
	}
	if next.launched.digest != next.current.digest && next.launched.digest != next.previous.digest {
		specs = append(specs, next.launched.Secrets)
	}
	if next.redactor = redact.New(s.pattern, specs...); marker != "" && (marker != next.launched.digest || pin != "" && pin != next.pinned.Digest) {
		next.redactor = next.redactor.Incomplete() // It was edited before this process saw it.
	}
	s.kept.Store(key, &next)
	return next.redactor
}
