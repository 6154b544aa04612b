//go:build kubeflowpeer && cluster

package kubeflowpeer_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// facts spell out what was observed, one value to a path, such as "driver.spec.containers[main].image".
type facts map[string]string

// listKeys name the field that tells the items of a list apart, where their order means nothing.
var listKeys = map[string]string{
	"containers": "name", "volumes": "name", "volumeMounts": "mountPath", "env": "name", "ports": "name", "ownerReferences": "kind",
	"imagePullSecrets": "name", "items": "key", "tolerations": "key", "yunikorn.apache.org/task-groups": "name",
}

func (f facts) add(path, name string, value any) {
	switch typed := value.(type) {
	case nil:
	case tree:
		for key, child := range typed {
			f.add(path+"."+key, key, child)
		}
	case []any:
		for i, item := range typed {
			key := fmt.Sprint(i)
			fields, nested := item.(tree)
			if by := listKeys[name]; nested && by != "" {
				key = fmt.Sprint(fields[by])
			}
			if name == "containers" && i == 0 { // kubectl and others take it for the main one
				f[path+".first"] = key
			}
			for f[path+"["+key+"]"] != "" {
				key += " again"
			}
			if nested {
				f[path+"["+key+"]"] = "present"
			}
			f.add(path+"["+key+"]", "", item)
		}
	case string:
		var list []any
		if strings.HasSuffix(name, "/task-groups") && json.Unmarshal([]byte(typed), &list) == nil {
			f.add(path, "yunikorn.apache.org/task-groups", list)
		} else {
			f[path] = typed
		}
	default:
		f[path] = fmt.Sprint(value)
	}
}

// drawn are the parts of names and values that differ from one submission to the next.
var drawn = []struct {
	pattern *regexp.Regexp
	word    string
}{
	{regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`), "UUID"},
	{regexp.MustCompile(`-[0-9a-f]{16}-`), "-HEX-"},
	{regexp.MustCompile(`\b[0-9a-f]{64}\b`), "SHARED_SECRET"},
	{regexp.MustCompile(`kube-api-access-\w{5}`), "kube-api-access"},
	{regexp.MustCompile(`\b10\.0\.\d+\.\d+`), "CLUSTER_IP"},
	{regexp.MustCompile(`"nodePort":\d+`), `"nodePort":30000`},
	{regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:]{8}Z`), "TIME"},
}

var applicationID = regexp.MustCompile(`^spark-[0-9a-f]{32}$`)

// generalized returns a value's JSON with words for what is drawn. The IDs must be those of the status.
func generalized[T any](t *testing.T, value T, ids status) tree {
	text := encode(t, value)
	if applicationID.MatchString(ids.SparkApplicationID) {
		text = strings.ReplaceAll(text, ids.SparkApplicationID, "APP_ID")
	}
	if drawn[0].pattern.MatchString(ids.SubmissionID) {
		text = strings.ReplaceAll(text, ids.SubmissionID, "SUBMISSION_ID")
	}
	for _, part := range drawn {
		text = part.pattern.ReplaceAllString(text, part.word)
	}
	return convert[tree](t, json.RawMessage(text))
}

func (l launch) facts(t *testing.T) facts {
	f, name, ids := facts{}, l.Resource.GetName(), statusOf(t, l.Resource)
	if l.Resource.GetKind() == "SparkConnect" {
		l.readServer(t)
		f.add("conf", "", generalized(t, l.serverConf, ids))
	}
	addObject := func(path string, object tree) {
		delete(object, "status")
		for _, stored := range []string{"creationTimestamp", "generation", "managedFields", "resourceVersion", "uid"} {
			unstructured.RemoveNestedField(object, "metadata", stored)
		}
		f[path] = "present"
		f.add(path, "", object)
	}
	for _, object := range l.Objects {
		if object.GetKind() == "Pod" {
			addObject("driver", generalized(t, effective(convert[*corev1.Pod](t, object)), ids))
			continue
		}
		fields := generalized(t, object, ids)
		// So a Secret in place of a ConfigMap is still compared with it.
		path := strings.Replace(object.GetKind(), "Secret", "ConfigMap", 1) + " " + strings.Replace(fields["metadata"].(tree)["name"].(string), name, "NAME", 1)
		for file, text := range filesOf(t, object) {
			switch {
			case file == propertiesFile:
				f.add("conf", "", generalized(t, parseProperties(t, text), ids))
			case strings.HasSuffix(file, ".properties"):
				f.add(path+"."+file, "", generalized(t, parseProperties(t, text), ids))
			case strings.Contains(text, "containers"): // The executor shows what its template does.
			default:
				f[path+"."+file] = text
			}
		}
		delete(fields, "data")
		addObject(path, fields)
	}
	if l.Executor != nil {
		addObject("executor", generalized(t, effective(l.Executor), ids))
	}
	if l.NoExecutor != "" {
		f["executor refused"] = "true"
	}
	if l.Resource.GetKind() == "SparkConnect" {
		f.add("status", "", generalized(t, convert[connectStatus](t, l.Resource.Object["status"]), ids))
	} else {
		f.add("status", "", generalized(t, ids, ids))
	}
	return f
}

type connectStatus struct {
	State  string `json:"state"`
	Server struct {
		PodName     string `json:"podName"`
		ServiceName string `json:"serviceName"`
	} `json:"server"`
}

var reference = regexp.MustCompile(`\$\$|\$\(\w+\)`)

// effective gives each container the variables and arguments that its process would get.
func effective(pod *corev1.Pod) *corev1.Pod {
	pod = pod.DeepCopy()
	for i := range pod.Spec.Containers {
		container, values := &pod.Spec.Containers[i], map[string]string{}
		expand := func(text string) string {
			return reference.ReplaceAllStringFunc(text, func(match string) string {
				if match == "$$" {
					return "$"
				}
				return cmp.Or(values[match[2:len(match)-1]], match)
			})
		}
		var last []corev1.EnvVar
		for _, variable := range container.Env {
			variable.Value = expand(variable.Value)
			values[variable.Name] = variable.Value
			last = append(slices.DeleteFunc(last, func(v corev1.EnvVar) bool { return v.Name == variable.Name }), variable)
		}
		container.Env = last
		for j, argument := range container.Args {
			container.Args[j] = expand(argument)
		}
	}
	return pod
}
