package input

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/registry"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/findings"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/setup"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/workload"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

// maxPods bounds the pods of one job, since the fake cluster makes each of them.
const maxPods = 10_001

// resource reads a resource of any kind through the operator's own translation.
func (l *loader) resource(doc manifest.Document) {
	exported := isExported(doc)
	if !exported && !l.validate(doc) {
		return
	}
	kind, j := registry.Find(doc.APIVersion, doc.Kind), &job{file: doc.File, line: doc.Line("")}
	resource := kind.New()
	if !l.decode(doc, kind, resource, j) {
		return
	}
	status := resource.ReadStatus()
	if kinds.IsSentinel(resource, len(status.History) > 0) {
		l.found.Warn("%s: is passed over, as it is a sentinel of the operator and runs nothing", findings.At(doc, ""))
		return
	}
	var options kinds.Options
	options.ReserveMax, options.Kubeflow = l.reserveMax && !exported, l.inspector.Settings.Kubeflow
	var rendering kinds.Rendering
	switch resource := resource.(type) {
	case kinds.Application:
		l.checkHistory(doc, resource)
		resource, err := l.inspector.Defaults().For(resource).Apply(resource)
		if err != nil {
			l.found.Refuse("%s: %v", findings.At(doc, ""), err)
		}
		// An exported application runs without the files that only its operator had.
		if options.SkipFiles = exported && !refusedAtOnce(status); options.SkipFiles && new(resource.Job(options)).ReadsTemplateFile() {
			l.untemplated = append(l.untemplated, j)
		}
		l.joinQueue(j, resource, options)
		if slices.ContainsFunc(l.setups, (*setup.Setup).ReadsTemplates) {
			rendering, _ = kinds.Render(resource, options) // Its problems are in the policy.
		}
		j.Policy = new(kind.ApplicationPolicy(resource, kinds.Inspect(resource, options), options))
		if j.Policy.Executors.Dynamic {
			spark := resource.Job(options)
			j.unbounded = spark.Conf[submit.KeyMaxExecutors] == "" && spark.Implied[submit.KeyMaxExecutors].Value == ""
		}
		if exported {
			l.found.OneOf(doc, "spec.applicationTolerations.restartConfig.restartPolicy", string(j.Policy.Restart.When), restartPolicies...)
			// These tell how its first life went, and would keep it from running again.
			j.Policy.EndRecorded, j.Policy.FailureRecorded, j.Policy.Unconfirmed = false, false, false
		}
		l.recallRuns(j, doc, resource, status)
	case kinds.Cluster:
		l.joinQueue(j, resource, options)
		rendering, _ = resource.Render(options)
		j.Policy = &application.Policy{Spec: kind.ClusterPolicy(resource, kinds.Inspect(resource, options)).Spec}
		j.Parts, j.Runs = rendering.Parts, []workload.Run{{Run: memory.Run{Duration: memory.Forever}}}
		if _, failed := status.History.Stop(); failed {
			l.found.Warn("%s: is left out, because it has failed", findings.At(doc, ""))
			return
		}
	default:
		l.found.Warn("%s: is passed over, as the simulator runs only applications and clusters", findings.At(doc, ""))
		return
	}
	j.Policy.Sentinel = false // It has run, so its label came too late.
	if invalid := strings.ReplaceAll(j.Policy.Invalid, "\n", "; "); invalid != "" && !exported {
		l.found.Refuse("%s: %s", findings.At(doc, ""), invalid)
	} else if invalid != "" {
		l.found.Warn("%s: fails at once in the replay: %s", findings.At(doc, ""), invalid)
	}
	l.gateOnlyGrowth(&j.Policy.Demand)
	var pods int64
	for _, set := range j.Policy.Demand.PodSets {
		pods += int64(set.Count)
		j.Pods = append(j.Pods, placementOf(rendering.Templates[set.Name].Spec))
	}
	if pods > maxPods {
		l.found.Refuse("%s: has %d pods, more than the limit of %d", findings.At(doc, ""), pods, maxPods)
	}
	l.add(j)
}

// recallRuns gives an application the runs that its stored status shows, if any.
func (l *loader) recallRuns(j *job, doc manifest.Document, resource kinds.Resource, status lifecycle.Status) {
	if j.Policy.Server {
		j.Runs = []workload.Run{{Run: memory.Run{Duration: memory.Forever}}}
	} else if stored, foreign := kubeflowStatus(doc); foreign {
		l.replayKubeflow(j, doc, resource, stored)
	} else {
		l.replay(j, status)
	}
	j.Policy.Killed = j.Policy.Killed && len(j.Runs) == 0 // Otherwise the last run ends where the kill came.
}

// joinQueue labels a resource that names no queue, as its team would. The rule's label may also be on its first pod.
func (l *loader) joinQueue(j *job, resource kinds.Resource, options kinds.Options) {
	own := resource.GetLabels()
	if j.namedQueue = own[wellknown.LabelQueue] != ""; j.namedQueue {
		return
	}
	queue := l.queueFor(j, resource.GetNamespace(), func(key string) string {
		if own[key] != "" {
			return own[key]
		}
		rendering, _ := kinds.Render(resource, options) // Its problems are in the policy.
		return cmp.Or(rendering.Templates[quota.Driver].Labels[key], rendering.Templates[quota.Master].Labels[key])
	})
	if queue != "" {
		resource.SetLabels(labels.Merge(own, labels.Set{wellknown.LabelQueue: queue}))
	}
}

// isExported reports whether a resource has been through the API server, so that its user cannot mend it.
func isExported(doc manifest.Document) bool {
	if bytes.Contains(doc.JSON, []byte(`"currentStateSummary"`)) || bytes.Contains(doc.JSON, []byte(`"applicationState"`)) {
		return true
	}
	var object metav1.PartialObjectMetadata
	return json.Unmarshal(doc.JSON, &object) == nil && object.UID != ""
}

func (l *loader) learnDefaults(docs []manifest.Document) {
	l.inspector.Settings = config.Defaults()
	l.inspector.Settings.KueueEnabled, l.inspector.Settings.Kueue.Growth = true, !l.reserveMax
	l.inspector.Settings.Kubeflow.Enabled, l.inspector.Settings.Kubeflow.Queueing = true, true
	for _, doc := range docs {
		l.inspector.Learn(doc)
	}
	l.inspector.Namespace = "default"
	for _, doc := range docs {
		l.validate(doc)
	}
}

// validate checks a manifest as "firesteel validate" does.
func (l *loader) validate(doc manifest.Document) bool {
	noteRepeatedKeys(&l.found, doc)
	inspector := l.inspector // A copy forgets the names, which the loader compares itself.
	result := inspector.Inspect(doc)
	for _, finding := range result.Findings {
		if !finding.Warning {
			l.found.Refuse("%s:%d: %s: %v", doc.File, finding.Line, strings.TrimSpace(doc.Kind+" "+doc.Name), problem.List{finding.Problem})
		}
	}
	return !result.Refused()
}

// decode reads a resource, and gives the job its name and arrival.
func (l *loader) decode(doc manifest.Document, kind *kinds.Kind, resource kinds.Resource, j *job) bool {
	unknown, ok := l.found.Decode(doc, resource)
	if !ok {
		return false
	}
	for _, path := range unknown {
		if !strings.HasPrefix(path, "status.") {
			l.found.Warn("%s: is not a known field", findings.At(doc, path))
		}
	}
	if resource.GetNamespace() == "" {
		resource.SetNamespace(l.namespaceFor(resource.GetLabels()[wellknown.LabelQueue]))
	}
	j.Kind, j.Ref = doc.Kind, memory.Ref{Kind: kind.Rules(), Key: ports.Key{Namespace: resource.GetNamespace(), Name: resource.GetName()}}
	if resource.GetName() == "" && resource.GetGenerateName() != "" {
		j.Ref.Key.Name = strings.TrimSuffix(resource.GetGenerateName(), "-")
		j.Ref = l.unused(j.Ref)
	}
	resource.SetName(j.Ref.Key.Name)
	if j.arrival.Date = resource.GetCreationTimestamp().UTC(); j.Ref.Key.Name == "" {
		l.found.Refuse("%s: is missing", findings.At(doc, "metadata.name"))
	}
	return j.Ref.Key.Name != ""
}

// placementOf keeps only what the choice of flavor and priority reads.
func placementOf(pod corev1.PodSpec) *corev1.PodSpec {
	return &corev1.PodSpec{NodeSelector: pod.NodeSelector, Affinity: pod.Affinity, Tolerations: pod.Tolerations, PriorityClassName: pod.PriorityClassName}
}
