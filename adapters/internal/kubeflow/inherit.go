package kubeflow

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/firesteel-operator/firesteel/adapters/internal/apache"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube/podspec"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/platform"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// Inherit returns a copy of the application that has the settings and templates that it leaves out from the defaults.
func (app *SparkApplication) Inherit(defaults *platform.DefaultsSpec, report *problem.Report) kinds.Application {
	heir := *app
	spec := &heir.Spec
	over := platform.DefaultsSpec{SparkConf: maps.Clone(spec.SparkConf)}
	under := platform.DefaultsSpec{SparkConf: maps.Clone(defaults.SparkConf)}
	giveWayToFields(spec, under.SparkConf)
	layers := func(role string, inherited *v1.RoleSpec) (upper, lower *v1.RoleSpec) {
		nameKey := roleKey(role, "podTemplateContainerName")
		own, theirs := rawOf(podFields(spec, role).Template), rawOf(ptr.Deref(inherited, v1.RoleSpec{}).PodTemplateSpec)
		if theirs != nil {
			theirs = withFirstContainer(theirs, under.SparkConf[nameKey])
			theirs = withoutNamesakes(theirs, spec, role, report)
			own = withSparkFirst(own, role)
		}
		// Neither counts in this API, so neither may steer the merge.
		delete(over.SparkConf, roleKey(role, "podTemplateFile"))
		delete(over.SparkConf, nameKey)
		delete(under.SparkConf, nameKey)
		return roleSpec(own), roleSpec(theirs)
	}
	over.DriverSpec, under.DriverSpec = layers(quota.Driver, defaults.DriverSpec)
	over.ExecutorSpec, under.ExecutorSpec = layers(quota.Executor, defaults.ExecutorSpec)
	var merging problem.Report
	merged := apache.Overlay(over, under, &merging)
	for _, p := range merging.Problems {
		report.Refuse(specField(map[string]string{"driverSpec": quota.Driver, "executorSpec": quota.Executor}[p.Field[1]], "template"), p.Value, p.Reason, p.Fix)
	}

	spec.InheritedKeys = slices.Clip(spec.InheritedKeys)
	for key := range merged.SparkConf {
		if _, written := spec.SparkConf[key]; !written {
			spec.InheritedKeys = append(spec.InheritedKeys, key)
		}
	}
	spec.SparkConf = podspec.Overlay(merged.SparkConf, spec.SparkConf)
	spec.Driver.Template, spec.Executor.Template = merged.DriverSpec.PodTemplateSpec, merged.ExecutorSpec.PodTemplateSpec
	spec.DriverPodDisruptionBudget = cmp.Or(spec.DriverPodDisruptionBudget, ptr.Deref(defaults.DriverSpec, v1.RoleSpec{}).DisruptionBudget)
	return &heir
}

// giveWayToFields drops the default settings that would beat a field.
func giveWayToFields(spec *v1beta2.SparkApplicationSpec, defaults map[string]string) {
	drop := func(written bool, keys ...string) {
		for _, key := range keys {
			if written {
				delete(defaults, key)
			}
		}
	}
	drop(spec.ImagePullPolicy != "", keyPullPolicy)
	drop(len(spec.ImagePullSecrets) > 0, keyPullSecrets)
	drop(spec.PythonVersion != "", keyPythonVersion)
	drop(spec.DynamicAllocation != nil && !spec.DynamicAllocation.Enabled, submit.KeyDynamic, submit.KeyMinExecutors, submit.KeyInitialExecutors, submit.KeyMaxExecutors)
	for _, role := range roles {
		drop(spec.MemoryOverheadFactor != "", keyOverheadFactor, "spark."+role+".memoryOverheadFactor", "spark."+role+".memoryOverhead")
		for key := range spec.NodeSelector {
			drop(true, roleKey(role, "node.selector."+key))
		}
	}
}

func rawOf(template *runtime.RawExtension) json.RawMessage {
	if template == nil || string(template.Raw) == "null" {
		return nil
	}
	return template.Raw
}

func roleSpec(template json.RawMessage) *v1.RoleSpec {
	if template == nil {
		return &v1.RoleSpec{}
	}
	return &v1.RoleSpec{PodTemplateSpec: &runtime.RawExtension{Raw: template}}
}

type named struct {
	Name  string `json:"name"`
	Patch string `json:"$patch,omitempty"`
}

func nameOf(item json.RawMessage) string {
	var n named
	_ = json.Unmarshal(item, &n) // Rendering reports a wrong type, here and below.
	return n.Name
}

// editContainers works on the JSON, which keeps a template's merge directives.
func editContainers(template json.RawMessage, edit func([]json.RawMessage) []json.RawMessage) json.RawMessage {
	var whole, pod map[string]json.RawMessage
	var containers []json.RawMessage
	read := func(text json.RawMessage, into any) bool { return text == nil || json.Unmarshal(text, into) == nil }
	if !read(template, &whole) || !read(whole["spec"], &pod) || !read(pod["containers"], &containers) {
		return template
	}
	if containers = edit(containers); containers == nil {
		return template
	}
	pod = podspec.Overlay(pod, map[string]json.RawMessage{"containers": specjson.Encode(containers)})
	return specjson.Encode(podspec.Overlay(whole, map[string]json.RawMessage{"spec": specjson.Encode(pod)}))
}

// withFirstContainer moves the container of a name to the front, where a merge takes it for Spark's.
func withFirstContainer(template json.RawMessage, name string) json.RawMessage {
	return editContainers(template, func(containers []json.RawMessage) []json.RawMessage {
		if i := slices.IndexFunc(containers, func(c json.RawMessage) bool { return name != "" && nameOf(c) == name }); i > 0 {
			return slices.Concat(containers[i:i+1], containers[:i], containers[i+1:])
		}
		return nil
	})
}

// withSparkFirst also gives a template, which may be nil, Spark's container if it has none. Clients read its log by that name.
func withSparkFirst(template json.RawMessage, role string) json.RawMessage {
	return editContainers(withFirstContainer(template, containerName(role)), func(containers []json.RawMessage) []json.RawMessage {
		if len(containers) > 0 {
			return nil
		}
		return []json.RawMessage{specjson.Encode(named{Name: containerName(role)})}
	})
}

// withoutNamesakes takes out of a default template the containers and volumes that the application's fields give too.
func withoutNamesakes(template json.RawMessage, spec *v1beta2.SparkApplicationSpec, role string, report *problem.Report) json.RawMessage {
	var present struct {
		Spec struct{ Containers, InitContainers, Volumes []named }
	}
	_ = json.Unmarshal(template, &present)
	deletions := map[string][]named{}
	find := func(list string, theirs []named, own []runtime.RawExtension) {
		names := map[string]bool{}
		for _, item := range own {
			names[nameOf(item.Raw)] = true
		}
		for _, item := range theirs {
			if item.Name != "" && names[item.Name] {
				deletions[list] = append(deletions[list], named{item.Name, "delete"})
			}
		}
	}
	find("containers", present.Spec.Containers, podFields(spec, role).Sidecars)
	find("initContainers", present.Spec.InitContainers, podFields(spec, role).InitContainers)
	find("volumes", present.Spec.Volumes, spec.Volumes)
	if len(deletions) == 0 {
		return template
	}
	return podspec.MergeTemplates(template, specjson.Encode(map[string]map[string][]named{"spec": deletions}), specField(role, "template"), report)
}
