package kubeflow_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/adapters/internal/kubeflow"
)

// If one of these changes, an upgrade runs every stored job again, or loses its pods.
func TestWhatIsStoredStaysTheSame(t *testing.T) {
	assert.Equal(t, "86ece4db70c5304f", jobWith(t, "").SpecDigest())
	assert.Equal(t, "5667242f1e0800bc", jobWith(t, everyPodField).SpecDigest())
	assert.Equal(t, "23aa9ca0-ced6-5aae-bbdc-1244d5951181", kubeflow.SubmissionID("app-uid", "", 3))
}

func TestTheSameSpecInOtherWordsIsNoEdit(t *testing.T) {
	for one, other := range map[string]string{
		"{suspend: true, timeToLiveSeconds: 5}": "",
		"{mode: cluster, driverPodDisruptionBudget: false, restartPolicy: {type: Never, onFailureRetryInterval: 5}}":     "",
		"{driver: {cores: 1, memory: 1g, schedulerName: ''}, executor: {instances: 1}, deps: {jars: []}, sparkConf: {}}": "",
		"driver: {sidecars: [{name: a, resources: {requests: {cpu: 0.5}}}]}":                                             "driver: {sidecars: [{name: a, resources: {requests: {cpu: 500m}, limits: {}}}]}",
		"executor: {template: {metadata: {}, spec: {containers: [{name: a, resources: {}}]}}}":                           "executor: {template: {spec: {containers: [{name: a}]}}}",
	} {
		assert.Equal(t, jobWith(t, one).SpecDigest(), jobWith(t, other).SpecDigest(), one)
	}
}

func TestTheDefaultsThatKubeflowsCRDHasStoredAreNoEdit(t *testing.T) {
	// Each is a manifest, whose brackets hold what is added to it.
	const container = "{name: a, ports: [{containerPort: 1<, protocol: TCP>}], readinessProbe: {grpc: {port: 1<, service: ''>}}}"
	for _, spec := range []string{
		"driver: {sidecars: [" + container + "]}",
		"executor: {initContainers: [" + container + "]}",
		"executor: {template: {spec: {containers: [" + container + "]}}}",
		"driver: {env: [{name: A, valueFrom: {fileKeyRef: {key: a<, optional: false>}}}], envFrom: [{secretRef: {<name: ''>}}]}",
		"volumes: [{azureDisk: {diskName: a<, fsType: ext4, readOnly: false>}}, {iscsi: {lun: 1<, iscsiInterface: default>}}]",
		"volumes: [{rbd: {image: a<, keyring: /etc/ceph/keyring, pool: rbd, user: admin>}}, {scaleIO: {system: a<, fsType: xfs, storageMode: ThinProvisioned>}}]",
	} {
		applied, stored := regexp.MustCompile("<.*?>").ReplaceAllString(spec, ""), strings.NewReplacer("<", "", ">", "").Replace(spec)
		assert.Equal(t, jobWith(t, stored).SpecDigest(), jobWith(t, applied).SpecDigest(), spec)
	}
}

func TestEveryOtherChangeIsAnEdit(t *testing.T) {
	seen := map[string]string{}
	specs := []string{
		"", "type: Java", "arguments: ['']", "sparkConf: {a: ''}", "restartPolicy: {onFailureRetries: 0}", "failureRetries: 1", "executor: {instances: 2}",
		"{sparkConf: {spark.driver.cores: '2'}}", "{sparkConf: {spark.driver.cores: '2'}, driver: {cores: 1}}", "volumes: [{name: a}]", "volumes: [{name: b}]",
		"driver: {sidecars: [{ports: [{protocol: TCP}]}]}", "driver: {sidecars: [{ports: [{protocol: UDP}]}]}",
	}
	for _, value := range []string{"1", "2"} {
		specs = append(specs, "batchSchedulerOptions: {resources: {cpu: "+value+"}}", "sparkUIOptions: {ingressTLS: [{secretName: s"+value+"}]}")
		for _, field := range []string{
			"template: {spec: {priority: " + value + "}}", "securityContext: {runAsUser: " + value + "}", "podSecurityContext: {fsGroup: " + value + "}",
			"lifecycle: {preStop: {sleep: {seconds: " + value + "}}}", "dnsConfig: {searches: [s" + value + "]}", "hostAliases: [{ip: a" + value + "}]",
			"affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: k" + value + "}]}}",
			"env: [{name: A, value: v" + value + "}]", "envFrom: [{secretRef: {name: s" + value + "}}]", "volumeMounts: [{mountPath: /" + value + "}]",
			"initContainers: [{image: i" + value + "}]", "sidecars: [{image: i" + value + "}]", "tolerations: [{key: k" + value + "}]",
		} {
			specs = append(specs, "driver: {"+field+"}", "executor: {"+field+"}")
		}
	}
	for _, spec := range specs {
		digest := jobWith(t, spec).SpecDigest()
		assert.NotContains(t, seen, digest, spec)
		seen[digest] = spec
	}
}
