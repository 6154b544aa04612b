// Package setup turns Kueue's manifests into the queues of a fake cluster.
package setup

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/findings"
)

// Setup is one arrangement of queues to run a workload under.
type Setup struct {
	Name   string
	Queues queues.Setup
	// PodPriorities gives the value of each PriorityClass; the key "" is the global default.
	PodPriorities map[string]int32
	flavors       map[string]flavorSpec
}

// Takes reports whether a document belongs to a set-up.
func Takes(doc manifest.Document) bool {
	group, _, _ := strings.Cut(doc.APIVersion, "/")
	return strings.HasSuffix(group, "kueue.x-k8s.io") || group == "scheduling.k8s.io" && doc.Kind == "PriorityClass"
}

// Build reads layers of documents. An object replaces the one of the same kind and name in an earlier layer.
func Build(name string, found *findings.List, layers ...[]manifest.Document) *Setup {
	b := builder{found: found, Setup: &Setup{
		Name: name, Queues: queues.Setup{PriorityClasses: map[string]int32{}},
		PodPriorities: map[string]int32{}, flavors: map[string]flavorSpec{},
	}}
	docs := merge(found, layers)
	// Flavors and the configuration go first, since queues depend on them.
	for _, doc := range docs {
		switch doc.Kind {
		case "Configuration":
			b.configuration(doc)
		case "ResourceFlavor":
			b.flavors[doc.Name], _ = decodeSpec[flavorSpec](&b, doc)
			b.Queues.Flavors = append(b.Queues.Flavors, queues.Flavor{Name: doc.Name, NodeLabels: b.flavors[doc.Name].NodeLabels})
		}
	}
	for _, doc := range docs {
		switch doc.Kind {
		case "ResourceFlavor", "Configuration":
		case "ClusterQueue":
			b.clusterQueue(doc)
		case "Cohort":
			b.cohort(doc)
		case "LocalQueue":
			b.localQueue(doc)
		case "WorkloadPriorityClass", "PriorityClass":
			b.priorityClass(doc)
		default:
			b.ignore(doc, "")
		}
	}
	b.refuseCycles(docs)
	return b.Setup
}

// merge sorts by kind and name, so that the order of the files does not change the result.
func merge(found *findings.List, layers [][]manifest.Document) []manifest.Document {
	merged := map[string]manifest.Document{}
	for _, layer := range layers {
		own := map[string]manifest.Document{}
		for _, doc := range layer {
			key := doc.Kind + " " + doc.Name
			if doc.Kind == "LocalQueue" {
				key += " " + doc.Namespace
			}
			if first, repeated := own[key]; repeated {
				found.Refuse("%s: is also at %s:%d; keep one, or pass the other with --compare", findings.At(doc, ""), first.File, first.Line(""))
			}
			if own[key] = doc; doc.Name == "" && doc.Kind != "Configuration" {
				found.Refuse("%s: is missing", findings.At(doc, "metadata.name"))
			}
		}
		// A LocalQueue with no namespace stands in all of them, so it replaces its namesakes.
		maps.DeleteFunc(merged, func(_ string, earlier manifest.Document) bool {
			_, replaced := own["LocalQueue "+earlier.Name+" "]
			return earlier.Kind == "LocalQueue" && replaced
		})
		maps.Copy(merged, own)
	}
	var docs []manifest.Document
	for _, key := range slices.Sorted(maps.Keys(merged)) {
		docs = append(docs, merged[key])
	}
	return docs
}

type builder struct {
	*Setup
	found *findings.List
}

func (b *builder) ignore(doc manifest.Document, paths ...string) {
	for _, path := range paths {
		b.found.Warn("%s: the model ignores this", findings.At(doc, path))
	}
}

func decode[T any](b *builder, doc manifest.Document) (T, bool) {
	var object T
	unknown, ok := b.found.Decode(doc, &object)
	b.ignore(doc, unknown...)
	return object, ok
}

func decodeSpec[T any](b *builder, doc manifest.Document) (T, bool) {
	object, ok := decode[withSpec[T]](b, doc)
	return object.Spec, ok
}

func (b *builder) localQueue(doc manifest.Document) {
	spec, ok := decodeSpec[localQueueSpec](b, doc)
	if ok && spec.ClusterQueue == "" {
		b.found.Refuse("%s: is missing", findings.At(doc, "spec.clusterQueue"))
	}
	if b.stopped(doc, spec.StopPolicy) {
		b.ignore(doc, "spec.stopPolicy")
	}
	b.Queues.LocalQueues = append(b.Queues.LocalQueues, queues.LocalQueue{Namespace: doc.Namespace, Name: doc.Name, ClusterQueue: spec.ClusterQueue})
}

func (b *builder) priorityClass(doc manifest.Document) {
	class, ok := decode[priorityClass](b, doc)
	switch {
	case !ok:
	case class.Value == nil:
		b.found.Refuse("%s: is missing", findings.At(doc, "value"))
	case doc.Kind == "WorkloadPriorityClass":
		b.Queues.PriorityClasses[doc.Name] = *class.Value
	default:
		b.PodPriorities[doc.Name] = *class.Value
		if lowest, set := b.PodPriorities[""]; class.GlobalDefault && (!set || *class.Value < lowest) {
			b.PodPriorities[""] = *class.Value
		}
	}
}

func (b *builder) configuration(doc manifest.Document) {
	config, ok := decode[configuration](b, doc)
	// In v1beta1 a section must say that it is enabled.
	enabled := func(flag *bool) bool { return ok && *cmp.Or(flag, new(!strings.HasSuffix(doc.APIVersion, "v1beta1"))) }
	if fair := config.FairSharing; fair != nil && enabled(fair.Enable) {
		b.fairSharing(doc, fair.PreemptionStrategies)
	}
	wait := config.WaitForPodsReady
	if wait == nil || !enabled(wait.Enable) {
		return
	}
	strategy := wait.RequeuingStrategy
	b.Queues.PodsReady = queues.PodsReady{
		Timeout:      5 * time.Minute,
		BackoffBase:  time.Duration(max(0, strategy.BackoffBaseSeconds)) * time.Second,
		BackoffMax:   time.Duration(max(0, strategy.BackoffMaxSeconds)) * time.Second,
		BackoffLimit: strategy.BackoffLimitCount,
		KeepPlace:    b.found.OneOf(doc, "waitForPodsReady.requeuingStrategy.timestamp", strategy.Timestamp, "Eviction", "Creation") == "Creation",
	}
	if wait.Timeout != nil {
		b.Queues.PodsReady.Timeout = wait.Timeout.Duration
	}
}

// ReadsTemplates reports whether a pod's template can change its flavor or its priority.
func (s *Setup) ReadsTemplates() bool {
	for _, flavor := range s.flavors {
		if len(flavor.NodeLabels)+len(flavor.NodeTaints) > 0 {
			return true
		}
	}
	return len(s.PodPriorities) > 0
}

// Avoided lists the flavors that a pod cannot use, for an untolerated taint or a label that it rules out.
func (s *Setup) Avoided(pod *corev1.PodSpec) []string {
	var avoided []string
	for _, flavor := range s.Queues.Flavors {
		if spec := s.flavors[flavor.Name]; !spec.tolerated(pod) || !spec.selected(pod) {
			avoided = append(avoided, flavor.Name)
		}
	}
	return avoided
}

func (f flavorSpec) tolerated(pod *corev1.PodSpec) bool {
	return !slices.ContainsFunc(f.NodeTaints, func(taint corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule &&
			!slices.ContainsFunc(slices.Concat(pod.Tolerations, f.Tolerations), func(t corev1.Toleration) bool {
				return t.ToleratesTaint(klog.Logger{}, &taint, true)
			})
	})
}

// selected judges, as Kueue does, only by the label keys that the flavor has.
func (f flavorSpec) selected(pod *corev1.PodSpec) bool {
	for key, value := range f.NodeLabels {
		if wanted, set := pod.NodeSelector[key]; set && wanted != value {
			return false
		}
	}
	required := cmp.Or(cmp.Or(pod.Affinity, &corev1.Affinity{}).NodeAffinity, &corev1.NodeAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution
	if required == nil || len(required.NodeSelectorTerms) == 0 {
		return true
	}
	node := &corev1.Node{}
	node.Labels = f.NodeLabels
	return slices.ContainsFunc(required.NodeSelectorTerms, func(term corev1.NodeSelectorTerm) bool {
		relevant := slices.DeleteFunc(slices.Clone(term.MatchExpressions), func(r corev1.NodeSelectorRequirement) bool {
			_, has := f.NodeLabels[r.Key]
			return !has
		})
		matches, err := nodeaffinity.NewLazyErrorNodeSelector(&corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: relevant}},
		}).Match(node)
		return len(relevant) == 0 || matches && err == nil
	})
}
