package render

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
)

// The limits of one resource, which docs/limits.md lists. Within them, all work is linear.
const (
	maxSpecBytes    = 3 << 20
	maxValues       = 25_000
	maxDepth        = 100
	maxKeyBytes     = 1024
	maxPlaceholders = 5000
	// An empty container is one value, but kilobytes in each copy of its pod.
	maxContainers = 1000
	// MaxObjects is the most objects that an attempt has beside its driver.
	MaxObjects = 1000
	// Each object gets the driver's labels.
	maxLabelCopies     = 100_000
	maxLabelCopiesSize = 8 << 20
	// etcd stores 1.5 MiB, and Kueue needs room for its status.
	maxWorkloadBytes = 1 << 20
)

// WithinLimits refuses a spec that is too large to work on. It must come before all else.
func WithinLimits(spec json.RawMessage, version Field, conf map[string]string, report *problem.Report) bool {
	size := meter{report: report, containers: map[string]int{}}
	specjson.Walk(spec, specField(), size.add)
	// This setting is JSON that becomes an object.
	if text, found := conf[submit.KeyPodGroupJSON]; found && !size.refused {
		specjson.Walk([]byte(text), problem.Conf(submit.KeyPodGroupJSON), size.add)
	}
	if len(version.Value) > validation.LabelValueMaxLength {
		size.refuse(version.At, "has %d characters, and the limit is %d, because it becomes a label value",
			len(version.Value), validation.LabelValueMaxLength)
	}
	if !size.refused {
		size.countPlaceholders(conf)
	}
	return !size.refused
}

// meter adds up the size of a spec.
type meter struct {
	report  *problem.Report
	refused bool

	total amount
	// before holds the total at the start of each field on the current path.
	before []amount
	// containers counts by the spec's own fields, each of which has at most one pod.
	containers map[string]int
}

var containerLists = []string{"containers", "initContainers", "ephemeralContainers", "sidecars"}

type amount struct{ values, bytes int }

func (m *meter) add(at problem.Path, value json.Token) bool {
	for m.before = m.before[:min(len(m.before), len(at)-1)]; len(m.before) < len(at); {
		m.before = append(m.before, m.total)
	}
	key := at[len(at)-1]
	text, _ := value.(string)
	number, _ := value.(json.Number)
	m.total = amount{m.total.values + 1, m.total.bytes + len(key) + len(text) + len(number)}
	if len(at) > 3 && slices.Contains(containerLists, at[len(at)-2]) {
		if m.containers[at[1]]++; m.containers[at[1]] > maxContainers {
			m.refuse(at[:len(at)-1], "takes the pod past the limit of %d containers", maxContainers)
			return false
		}
	}
	switch {
	case len(key) > maxKeyBytes:
		m.refuse(at, "this key has %d bytes, and the limit is %d", len(key), maxKeyBytes)
	case len(at) > maxDepth:
		m.refuse(at[:6], "nested deeper than the limit of %d levels", maxDepth)
	case m.total.values > maxValues:
		m.refuse(m.bulk(at, func(a amount) int { return a.values }), "takes the spec past the limit of %d values", maxValues)
	case m.total.bytes > maxSpecBytes:
		m.refuse(m.bulk(at, func(a amount) int { return a.bytes }), "takes the spec past the limit of %d MiB", maxSpecBytes>>20)
	}
	return !m.refused
}

// bulk returns the innermost field on the path that holds most of the total.
func (m *meter) bulk(at problem.Path, of func(amount) int) problem.Path {
	length := len(at)
	for length > 1 && of(m.before[length-1]) > of(m.total)/2 {
		length--
	}
	return at[:length]
}

// countPlaceholders bounds what substitution can add, since each stands for a name of limited length.
func (m *meter) countPlaceholders(conf map[string]string) {
	total, most, culprit := 0, 0, ""
	for key, value := range conf {
		count := submit.Placeholders(value)
		if total += count; count > most || count == most && key < culprit {
			most, culprit = count, key
		}
	}
	if total > maxPlaceholders {
		m.refuse(problem.Conf(culprit), "the settings have %d placeholders such as {{APP_ID}}, and the limit is %d", total, maxPlaceholders)
	}
}

func (m *meter) refuse(at problem.Path, format string, figures ...any) {
	m.refused = true
	m.report.Refuse(slices.Clone(at), "", fmt.Sprintf(format, figures...), "shorten it")
}

// Readable refuses a spec that the API server holds, but that does not fit our types.
func Readable(unreadable string, report *problem.Report) bool {
	if unreadable != "" {
		report.Refuse(specField(), "", "cannot be read: "+unreadable, "")
	}
	return unreadable == ""
}

func (r *rendering) withinLimits() bool {
	return Readable(r.job.Unreadable, &r.report) && WithinLimits(r.job.Spec, r.job.SparkVersion, r.job.Conf, &r.report)
}

// oversized is the result for a spec past a limit. It keeps what the rules need
// of an attempt that already runs, so that the limit does not disturb it.
func (r *rendering) oversized() *Attempt {
	return &Attempt{DynamicAllocation: DynamicAllocation(r.job.Conf), Demand: Queue(r.job.Labels, &problem.Report{})}
}

// objectsFit must come before the objects are made and given the driver's labels.
func (r *rendering) objectsFit(built submit.Output) bool {
	counts := map[string]int{"sparkConf": len(built.Claims) + len(built.Before) + len(built.After)}
	for _, configMap := range r.job.ConfigMaps {
		counts[configMap.At[1]]++
	}
	for _, endpoint := range r.job.Endpoints {
		counts[endpoint.List[1]] += 2
	}
	objects, largest := 0, ""
	for _, field := range slices.Sorted(maps.Keys(counts)) {
		if objects += counts[field]; counts[field] > counts[largest] {
			largest = field
		}
	}
	labels, size := len(built.Pod.Labels), 0
	for key, value := range built.Pod.Labels {
		size += len(key) + len(value)
	}
	switch {
	case objects > MaxObjects:
		r.report.Refuse(specField(largest), "", fmt.Sprintf("the application would have %d objects, and the limit is %d", objects, MaxObjects), "merge or remove some")
	case objects*labels > maxLabelCopies || objects*size > maxLabelCopiesSize:
		r.report.Refuse(specField(largest), "", fmt.Sprintf("%d objects would each get the driver's %d labels of %d bytes, and the limit is %d copies and %d MiB",
			objects, labels, size, maxLabelCopies, maxLabelCopiesSize>>20), "give the driver fewer labels, or merge objects")
	default:
		return true
	}
	return false
}

// CheckWorkloadSize refuses pod sets that no Workload could hold. at names each set's template.
func CheckWorkloadSize(templates map[string]corev1.PodTemplateSpec, at func(set string) problem.Path, report *problem.Report) {
	total, most, largest := 0, 0, ""
	for _, set := range slices.Sorted(maps.Keys(templates)) {
		size := len(specjson.Encode(templates[set]))
		if total += size; size > most {
			most, largest = size, set
		}
	}
	if total > maxWorkloadBytes {
		report.Refuse(at(largest), "", fmt.Sprintf("the pods take %d bytes in Kueue's Workload, and the limit is %d MiB", total, maxWorkloadBytes>>20),
			"shorten the annotations, selectors and affinities of the "+largest)
	}
}
