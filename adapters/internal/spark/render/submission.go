package render

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/firesteel-operator/firesteel/adapters/internal/kube/podspec"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// Submission is for a job that runs as spark-submit would launch it. Its objects have
// spark-submit's names, and it gets none of the operator's own defaults.
type Submission struct {
	// ID returns an attempt's UUID. Spark's ID and the objects' names follow from it.
	ID func(attempt int64) string
	// Settings returns those that depend on Spark's ID. The job's own win.
	Settings func(appID string) map[string]string
	// Driver and Executor change the pods that Spark has built.
	Driver, Executor Amendment
	// MetricsPort is open to all in the executors' NetworkPolicy, unless it is 0.
	MetricsPort int32
	// Server makes the driver a Connect server in client mode. Its pods take no amendments.
	Server *submit.Server
	// Surround returns what else an attempt has.
	Surround func(Pods, *problem.Report) Surroundings
}

// Pods are an attempt's pods as they will run. Nobody may change them.
type Pods struct {
	AppID  string
	Driver *corev1.Pod
	// Executors is nil when they are not pods.
	Executors *submit.Executors
	// Ports holds those of a Connect server, by name.
	Ports map[string]int32
}

// Surroundings become the fields of the same names in an [Attempt], which gives the objects their namespace, owner and marks.
type Surroundings struct {
	Ahead, Beside []Object
	Address       *corev1.Service
	Exposure      lifecycle.Exposure
	// These go to the driver, to its disruption budget, and to the ConfigMap of a server's executor template.
	DriverAnnotations, BudgetLabels, TemplateLabels map[string]string
}

// identifySubmission is identify for a [Submission].
func (r *rendering) identifySubmission(in *submit.Input, name string) {
	r.submissionID = r.job.Submission.ID(r.attempt)
	// A driver from a backup has the ID that an earlier resource gave it, and mounts what that names.
	if launched := r.options.Launched; launched != nil && uuid.Validate(launched.Labels[wellknown.LabelSubmissionID]) == nil {
		r.submissionID = launched.Labels[wellknown.LabelSubmissionID]
	}
	digits, seed := strings.ReplaceAll(r.submissionID, "-", ""), sha256.Sum256([]byte(r.submissionID))
	in.SparkSubmit, in.Server, in.Seed = true, r.job.Submission.Server, [16]byte(seed[:16])
	in.AppID, in.Prefix, r.stem = cmp.Or(r.launchedID, "spark-"+digits), submit.Slug(name)+"-"+digits[:16], name
}

// submitSettings does to the settings what spark-submit does.
func (r *rendering) submitSettings(in *submit.Input, name string) {
	conf := in.Conf
	maps.DeleteFunc(conf, func(key, _ string) bool { return !strings.HasPrefix(key, "spark.") })
	r.force(conf, keyAppID, in.AppID)
	r.force(conf, keyAppName, r.appName(name))
	r.force(conf, "spark.submit.deployMode", r.deployMode())
	for _, prefix := range labelPrefixes {
		r.force(conf, prefix+wellknown.LabelSubmissionID, r.submissionID)
	}
	setDefault(conf, "spark.master", "k8s://"+apiServer)
	conf[submit.KeyPodName] = cmp.Or(conf[submit.KeyPodName], name+"-driver")
	for key, value := range r.job.Submission.Settings(in.AppID) {
		setDefault(conf, key, value)
	}
}

// marks are the labels that a submission's other objects share with its driver.
func (r *rendering) marks(driver *corev1.Pod) map[string]string {
	return labelsOf(driver, wellknown.LabelOperatorName, wellknown.LabelSubmissionID, r.job.NameLabel)
}

// surround adds to a submission's finished pods what the application owns for good.
func (r *rendering) surround(result *Attempt, built submit.Output, template *submit.Template) {
	submission, driver := r.job.Submission, built.Pod
	if submission == nil {
		return
	}
	around := submission.Surround(Pods{AppID: result.AppID, Driver: driver, Executors: built.Executors, Ports: built.Ports}, &r.report)
	maps.Copy(driver.Annotations, around.DriverAnnotations)
	r.ahead, r.beside, result.Exposure = around.Ahead, around.Beside, around.Exposure
	r.surroundServer(around, driver, template)
	if r.job.DisruptionBudget {
		budget := r.budget(driver, wellknown.LabelRole, r.job.NameLabel)
		budget.Labels, r.beside = around.BudgetLabels, append(r.beside, budget)
	}
	for _, object := range slices.Concat(r.ahead, r.beside) {
		object.SetNamespace(r.namespace)
		object.SetLabels(podspec.Overlay(object.GetLabels(), r.marks(driver)))
		object.SetAnnotations(podspec.Overlay(object.GetAnnotations(), r.attemptAnnotation()))
		object.SetOwnerReferences(r.jobReference())
		switch object.(type) {
		case *corev1.ConfigMap, *corev1.Secret: // The driver that is kept mounts it.
		default:
			result.Companions = append(result.Companions, companion(object))
		}
	}
	for _, object := range r.after {
		switch object := object.(type) {
		case *corev1.Service:
			result.Companions = append(result.Companions, companion(object))
		case *networkingv1.NetworkPolicy:
			if submission.MetricsPort != 0 {
				port := networkingv1.NetworkPolicyPort{Protocol: new(corev1.ProtocolTCP), Port: new(intstr.FromInt32(submission.MetricsPort))}
				object.Spec.Ingress = append(object.Spec.Ingress, networkingv1.NetworkPolicyIngressRule{Ports: []networkingv1.NetworkPolicyPort{port}})
			}
		}
	}
	r.putSidecarsLast(&driver.Spec)
}

func companion(object Object) lifecycle.Companion {
	apiVersion, kind := object.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind()
	return lifecycle.Companion{APIVersion: apiVersion, Kind: kind, Name: object.GetName()}
}

// amendment returns nil for a job that has none.
func (j *Job) amendment(role string) *Amendment {
	switch {
	case j.Submission == nil || j.isServer():
		return nil
	case role == quota.Driver:
		return &j.Submission.Driver
	}
	return &j.Submission.Executor
}

// inOwnWords points findings, but for the first few, at the fields that the user wrote. Two may then be one.
func (j *Job) inOwnWords(findings problem.List, kept int) problem.List {
	if j.Reword == nil {
		return findings
	}
	reworded, seen := slices.Clone(findings[:kept]), map[string]bool{}
	for _, p := range findings[kept:] {
		if len(p.Field) == 3 && p.Field[1] == "sparkConf" && j.Origins[p.Field[2]] != nil {
			p.Field = j.Origins[p.Field[2]]
		}
		if p = j.Reword(p); !seen[p.String()] {
			seen[p.String()], reworded = true, append(reworded, p)
		}
	}
	return reworded
}
