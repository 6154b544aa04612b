package config

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	networkingv1 "k8s.io/api/networking/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"sigs.k8s.io/yaml"
)

const (
	kubeflowPrefix = Prefix + "kubeflow."

	// KeyKubeflow turns Kubeflow's kinds on.
	KeyKubeflow         = kubeflowPrefix + "enabled"
	keyKubeflowKueue    = kubeflowPrefix + "kueue.enabled"
	keyUIService        = kubeflowPrefix + "uiService.enable"
	keyUIIngress        = kubeflowPrefix + "uiIngress.enable"
	keyURLFormat        = kubeflowPrefix + "uiIngress.urlFormat"
	keyDefaultScheduler = kubeflowPrefix + "batchScheduler.default"
	keySchedulerNames   = kubeflowPrefix + "batchScheduler.kubeSchedulerNames"
)

var kubeflowKeys = []key{
	{KeyKubeflow, "false", fixed, into(boolean, func(s *Settings) *bool { return &s.Kubeflow.Enabled }),
		"Serve the kinds of [Kubeflow's operator](migrate-kubeflow.md), in the group `sparkoperator.k8s.io`. The keys below count for those kinds only."},
	{keyKubeflowKueue, "false", fixed, into(boolean, func(s *Settings) *bool { return &s.Kubeflow.Queueing }),
		"Queue them as Apache's kinds are queued, and turn `kueue.enabled` on. Leave it off while Kueue's own integration queues them."},
	{kubeflowPrefix + "driverStartTimeoutSeconds", "0", fixed, into(secondsOrZero, func(s *Settings) *time.Duration { return &s.Kubeflow.DriverStartTimeout }),
		"Fail an attempt whose driver has not started in this time. 0 waits for ever."},
	{kubeflowPrefix + "allowedConfKeys", "", fixed, into(allowedConfKeys, func(s *Settings) *[]string { return &s.Kubeflow.AllowedConfKeys }),
		"Comma-separated keys that `sparkConf` may hold after all, of these: `" + strings.Join(allowableConfKeys, "`, `") + "`."},
	{kubeflowPrefix + "defaultServiceAccount", "", fixed, into(orEmpty(dnsName), func(s *Settings) *string { return &s.Kubeflow.DefaultServiceAccount }),
		"Service account of a driver that names none."},
	{kubeflowPrefix + "defaultTimeToLiveSeconds", "0", fixed, into(secondsOrZero, func(s *Settings) *time.Duration { return &s.Kubeflow.DefaultTimeToLive }),
		"Delete an application without `timeToLiveSeconds` this long after its end. 0 keeps it."},
	{kubeflowPrefix + "maxTrackedExecutorPerApp", strconv.Itoa(defaultTrackedExecutors), fixed, into(count, func(s *Settings) **int32 { return &s.Kubeflow.trackedExecutors }),
		"The most executors that `status.executorState` lists."},
	{kubeflowPrefix + "scheduledSparkApplicationTimestampPrecision", "nanos", fixed, into(precision, func(s *Settings) *time.Duration { return &s.Kubeflow.precision }),
		"Unit of the time in a scheduled run's name: `nanos`, `micros`, `millis`, `seconds` or `minutes`."},
	{keyUIService, "true", fixed, into(either("true", "false"), func(s *Settings) *bool { return &s.Kubeflow.NoUIService }),
		"Give each running application a Service for its UI."},
	{keyUIIngress, "false", fixed, into(boolean, func(s *Settings) *bool { return &s.Kubeflow.UIIngress.Enabled }),
		"Give it an Ingress too."},
	{keyURLFormat, "", fixed, into(orEmpty(ingressURLFormat), func(s *Settings) *string { return &s.Kubeflow.UIIngress.URLFormat }),
		"Address of that Ingress. `{{$appName}}`, `{{$appNamespace}}` and `{{$appId}}` are filled in."},
	{kubeflowPrefix + "uiIngress.ingressClassName", "", fixed, into(orEmpty(dnsName), func(s *Settings) *string { return &s.Kubeflow.UIIngress.ClassName }),
		"Its class."},
	{kubeflowPrefix + "uiIngress.tls", "", fixed, into(ingressTLS, func(s *Settings) *[]networkingv1.IngressTLS { return &s.Kubeflow.UIIngress.TLS }),
		"Its `spec.tls`, as one line of JSON, unless the application gives one."},
	{kubeflowPrefix + "uiIngress.annotations", "", fixed, into(annotations, func(s *Settings) *map[string]string { return &s.Kubeflow.UIIngress.Annotations }),
		"Its annotations, in the same way."},
	{kubeflowPrefix + "batchScheduler.enable", "false", fixed, into(boolean, func(s *Settings) *bool { return &s.Kubeflow.BatchScheduler.Enabled }),
		"Describe each application's gang to the scheduler in its `batchScheduler`."},
	{keyDefaultScheduler, "", fixed, into(text, func(s *Settings) *string { return &s.Kubeflow.BatchScheduler.Default }),
		"Scheduler of an application that names none: `volcano`, `yunikorn`, or one of the next."},
	{keySchedulerNames, "", fixed, into(dnsNames, func(s *Settings) *[]string { return &s.Kubeflow.BatchScheduler.KubeSchedulerNames }),
		"Comma-separated schedulers that read the PodGroups of `scheduling.x-k8s.io`."},
	{kubeflowPrefix + "driverPodDisruptionBudget.enable", "false", fixed, into(boolean, func(s *Settings) *bool { return &s.Kubeflow.DriverDisruptionBudget }),
		"Obey an application's `driverPodDisruptionBudget`."},
	{kubeflowPrefix + "metrics.prefix", "", fixed, into(orEmpty(metricName), func(s *Settings) *string { return &s.Kubeflow.Metrics.Prefix }),
		"Put before the names of [Kubeflow's metrics](operate.md#kubeflows-metrics). `-` becomes `_`."},
	{kubeflowPrefix + "metrics.labels", "app_type", fixed, into(metricLabels, func(s *Settings) *[]string { return &s.Kubeflow.Metrics.Labels }),
		"Comma-separated labels of a job that those metrics carry. `namespace` is its namespace. `-` becomes `_`."},
	{kubeflowPrefix + "metrics.jobSubmitLatencyBuckets", "0.5,1,2,4,8,16,32,64,128,256", fixed, into(buckets, func(s *Settings) *[]float64 { return &s.Kubeflow.Metrics.SubmitLatencyBuckets }),
		"Buckets, in seconds, of the time from creation to the first submission."},
	{kubeflowPrefix + "metrics.jobStartLatencyBuckets", "30,60,90,120,150,180,210,240,270,300", fixed, into(buckets, func(s *Settings) *[]float64 { return &s.Kubeflow.Metrics.StartLatencyBuckets }),
		"The same until the first driver runs."},
}

// settleKubeflow checks the keys that depend on each other.
func settleKubeflow(s *Settings) error {
	var problems []error
	k := s.Kubeflow
	if k.Queueing && s.values[keyKueue] != "" && !s.KueueEnabled {
		problems = append(problems, fmt.Errorf("setting %s needs %s, which is false: remove one of them", keyKubeflowKueue, keyKueue))
	}
	s.KueueEnabled = s.KueueEnabled || k.Queueing
	if k.UIIngress.Enabled && k.UIIngress.URLFormat == "" {
		problems = append(problems, fmt.Errorf("setting %s needs an address: set %s", keyUIIngress, keyURLFormat))
	}
	if k.UIIngress.Enabled && k.NoUIService {
		problems = append(problems, fmt.Errorf("setting %s needs the Service that %s turns off: remove one of them", keyUIIngress, keyUIService))
	}
	if batch := k.BatchScheduler; !slices.Contains(append([]string{"", "volcano", "yunikorn"}, batch.KubeSchedulerNames...), batch.Default) {
		problems = append(problems, fmt.Errorf("setting %s has the bad value %q: use volcano, yunikorn or a name in %s", keyDefaultScheduler, batch.Default, keySchedulerNames))
	}
	return errors.Join(problems...)
}

func orEmpty(parse func(string) (string, error)) func(string) (string, error) {
	return func(v string) (string, error) {
		if v == "" {
			return "", nil
		}
		return parse(v)
	}
}

func count(v string) (*int32, error) {
	n, err := integer(v)
	if err == nil && n < 0 {
		err = errors.New("use 0 or more")
	}
	return new(int32(n)), err
}

func precision(v string) (time.Duration, error) {
	unit, known := map[string]time.Duration{
		"nanos": time.Nanosecond, "micros": time.Microsecond, "millis": time.Millisecond, "seconds": time.Second, "minutes": time.Minute,
	}[v]
	if !known {
		return 0, errors.New("use nanos, micros, millis, seconds or minutes")
	}
	return unit, nil
}

func dnsNames(v string) ([]string, error) {
	names := list(v)
	for _, name := range names {
		if _, err := dnsName(name); err != nil {
			return nil, fmt.Errorf("%q: %w", name, err)
		}
	}
	return names, nil
}

var allowableConfKeys = []string{
	"spark.kubernetes.container.image", "spark.kubernetes.driver.container.image", "spark.kubernetes.executor.container.image",
	"spark.kubernetes.authenticate.driver.serviceAccountName", "spark.kubernetes.authenticate.executor.serviceAccountName",
}

func allowedConfKeys(v string) ([]string, error) {
	names := list(v)
	for _, name := range names {
		if !slices.Contains(allowableConfKeys, name) {
			return nil, fmt.Errorf("%s cannot be allowed: use any of %s", name, strings.Join(allowableConfKeys, ", "))
		}
	}
	return names, nil
}

func ingressURLFormat(v string) (string, error) {
	if IngressURL(v, "a", "a", "a") == nil {
		return "", errors.New(IngressURLFix)
	}
	return v, nil
}

func ingressTLS(v string) (tls []networkingv1.IngressTLS, err error) {
	if yaml.UnmarshalStrict([]byte(v), &tls) != nil {
		return nil, errors.New(`use JSON such as [{"hosts":["*.example.com"],"secretName":"example"}]`)
	}
	return tls, nil
}

func annotations(v string) (parsed map[string]string, err error) {
	if yaml.UnmarshalStrict([]byte(v), &parsed) != nil {
		return nil, errors.New(`use JSON such as {"example.com/key":"value"}`)
	}
	return parsed, apivalidation.ValidateAnnotations(parsed, nil).ToAggregate()
}

var prometheusName = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_]*$`)

func metricName(v string) (string, error) {
	name := strings.ReplaceAll(v, "-", "_")
	if !prometheusName.MatchString(name) || strings.HasPrefix(name, "__") {
		return "", fmt.Errorf("%q is no name for Prometheus: use letters, digits, '_' and '-', and start with a letter", v)
	}
	return name, nil
}

func metricLabels(v string) ([]string, error) {
	var labels []string
	for _, key := range list(v) {
		name, err := metricName(key)
		if err != nil {
			return nil, err
		}
		// Histograms and summaries bring one each.
		if name == "le" || name == "quantile" || slices.Contains(labels, name) {
			return nil, fmt.Errorf("the metrics have the label %s already: remove %s", name, key)
		}
		labels = append(labels, name)
	}
	return labels, nil
}

func buckets(v string) ([]float64, error) {
	bad := errors.New("use rising numbers of seconds, such as 1,5,30")
	var bounds []float64
	for i, item := range list(v) {
		bound, err := strconv.ParseFloat(item, 64)
		if err != nil || math.IsNaN(bound) || i > 0 && bound <= bounds[i-1] {
			return nil, bad
		}
		bounds = append(bounds, bound)
	}
	if len(bounds) == 0 {
		return nil, bad
	}
	return bounds, nil
}
