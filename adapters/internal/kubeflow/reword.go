package kubeflow

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
)

// fieldsOfSettings holds the field to write for a setting that sparkConf lacks.
var fieldsOfSettings = func() map[string]problem.Path {
	fields := map[string]problem.Path{
		keyImage: specField("image"), keyPullPolicy: specField("imagePullPolicy"), keyPullSecrets: specField("imagePullSecrets"),
		submit.KeyPodName: specField("driver", "podName"), submit.KeyInstances: specField("executor", "instances"),
		submit.KeyMaxExecutors: specField("dynamicAllocation", "maxExecutors"), submit.KeyGracePeriod: specField("executor", "terminationGracePeriodSeconds"),
	}
	for _, role := range roles {
		for key, field := range map[string]string{
			roleKey(role, "container.image"): "image", accountKey(role): "serviceAccount", roleKey(role, "scheduler.name"): "schedulerName",
			roleKey(role, "request.cores"): "coreRequest", roleKey(role, "limit.cores"): "coreLimit",
			"spark." + role + ".cores": "cores", "spark." + role + ".memory": "memory", "spark." + role + ".memoryOverhead": "memoryOverhead",
		} {
			fields[key] = specField(role, field)
		}
	}
	return fields
}()

var (
	settingInText = regexp.MustCompile(`\bspark(\.[\w/-]+)+`)
	// apacheFields are those that the renderer's advice names.
	apacheFields = strings.NewReplacer("spec.applicationTolerations.restartConfig", "spec.restartPolicy", "spec.driverSpec.podTemplateSpec", "spec.driver.template")
)

// reword puts what the renderer has found in the terms of this API.
func (t *translation) reword(p problem.Problem) problem.Problem {
	if at := p.Field; len(at) > 3 && slices.Contains(roles, at[1]) && at[2] == "spec" {
		p.Field = t.fieldOfAmendment(at[1], at[3:])
	}
	return RewordSettings(p, t.fieldOf)
}

// RewordSettings names, in place of each setting, the field that stands for it. fieldOf is nil for one that belongs in sparkConf.
func RewordSettings(p problem.Problem, fieldOf func(key string) problem.Path) problem.Problem {
	if at := p.Field; len(at) == 3 && at[1] == "sparkConf" && fieldOf(at[2]) != nil {
		p.Field = fieldOf(at[2])
	}
	name := func(key string) string {
		if field := fieldOf(key); field != nil {
			return field.String()
		}
		return key
	}
	if !strings.HasPrefix(p.Fix, "did you mean") {
		p.Reason, p.Fix = settingInText.ReplaceAllStringFunc(p.Reason, name), apacheFields.Replace(settingInText.ReplaceAllStringFunc(p.Fix, name))
	}
	return p
}

// fieldOf is nil for a setting that belongs in sparkConf.
func (t *translation) fieldOf(key string) problem.Path {
	if origin := t.conf.Origins[key]; origin != nil {
		return origin
	}
	if _, written := t.spec.SparkConf[key]; written || key == submit.KeyMaxExecutors && t.conf.Origins[submit.KeyDynamic] == nil {
		return nil
	}
	return fieldsOfSettings[key]
}

// fieldOfAmendment returns the field behind a path into the PodSpec of a role's amendment.
func (t *translation) fieldOfAmendment(role string, at problem.Path) problem.Path {
	index := func(segment int) int {
		i, _ := strconv.Atoi(at[segment])
		return i
	}
	switch {
	case at[0] == "schedulerName" && t.spec.BatchScheduler != "":
		return specField("batchScheduler")
	case at[0] != "containers" || len(at) < 2:
		return specField(role).Child(at...)
	case index(1) > 0:
		return specField(role, "sidecars").Index(index(1) - 1).Child(at[2:]...)
	case len(at) > 4 && at[2] == "resources" && at[4] == "memory":
		return specField(role, "memoryLimit")
	case len(at) > 2 && at[2] == "resources":
		return specField(role, "gpu")
	case len(at) > 3 && at[2] == "ports" && index(3) >= len(podFields(t.spec, role).Ports):
		return specField("monitoring", "prometheus", "portName")
	}
	return specField(role).Child(at[2:]...)
}
