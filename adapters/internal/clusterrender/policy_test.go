package clusterrender_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/internal/clusterrender"
	"github.com/firesteel-operator/firesteel/adapters/internal/render"
)

const (
	ownPods      = `{from: [{podSelector: {matchLabels: {spark.operator/spark-cluster-name: etl}}}]}`
	drivers      = `from: [{podSelector: {matchLabels: {spark-role: driver}}}]`
	defaultRules = ownPods + `, {` + drivers + `, ports: [{protocol: TCP, port: 7077}, {protocol: TCP, port: 6066}]}, {ports: [{protocol: TCP, port: 8080}]}`
	policyAt     = "spec.masterSpec.networkPolicy"
)

func TestWhoMayReachTheMaster(t *testing.T) {
	for spec, rules := range map[string]string{
		"":                                defaultRules,
		"masterSpec: {networkPolicy: {}}": ownPods,
		"masterSpec: {networkPolicy: {ingress: [{ports: [{port: 1}]}]}}":                     ownPods + ", {ports: [{port: 1}]}",
		"masterSpec: {networkPolicy: {defaultRules: true, ingress: [{ports: [{port: 1}]}]}}": defaultRules + ", {ports: [{port: 1}]}",
		"masterSpec: {serviceSpec: {type: NodePort}, networkPolicy: {}}":                     ownPods,
		`sparkConf: {spark.master.ui.port: "9090", spark.master.rest.port: "6000"}`: ownPods + `, {` + drivers +
			`, ports: [{protocol: TCP, port: 7077}, {protocol: TCP, port: 6000}]}, {ports: [{protocol: TCP, port: 9090}]}`,
	} {
		r := rendered(t, cluster(t, spec))
		assert.YAMLEq(t, "["+rules+"]", string(render.Encode(r.MasterPolicy.Spec.Ingress)), spec)
		assert.Empty(t, r.Warnings, spec)
	}
}

func TestAMasterThatStaysOpenIsWarnedOfUnlessThatWasAsked(t *testing.T) {
	asked := rendered(t, cluster(t, "masterSpec: {networkPolicy: {enabled: false}}"))
	assert.Nil(t, asked.MasterPolicy)
	assert.Empty(t, asked.Warnings)

	former, err := clusterrender.Cluster(cluster(t, ""), nil, clusterrender.Options{OpenMaster: true})
	require.NoError(t, err)
	for _, r := range []*clusterrender.Rendering{former, rendered(t, cluster(t, "masterSpec: {serviceSpec: {type: LoadBalancer}}"))} {
		assert.Nil(t, r.MasterPolicy)
		assert.Equal(t, []string{policyAt}, fields(r.Warnings))
	}
}

func TestAServicePortThatTheDefaultRulesCloseIsWarnedOf(t *testing.T) {
	r := rendered(t, cluster(t, "masterSpec: {serviceSpec: {ports: [{name: jmx, port: 9404}]}}"))
	assert.Equal(t, []string{"spec.masterSpec.serviceSpec.ports"}, fields(r.Warnings))
}

func TestAPolicyThatCannotBeReadInFullIsRefused(t *testing.T) {
	master := func(rule string) string { return "masterSpec: {networkPolicy: {ingress: [" + rule + "]}}" }
	for spec, field := range map[string]string{
		master("{form: [{podSelector: {}}]}"):                         policyAt + ".ingress[0].form",
		master("{from: [{podSelector: {matchLabel: {a: b}}}]}"):       policyAt + ".ingress[0].from[0].podSelector.matchLabel",
		master("{ports: [{prt: 80}]}"):                                policyAt + ".ingress[0].ports[0].prt",
		master("{ports: [null]}"):                                     policyAt + ".ingress[0].ports[0]",
		master("{from: null}"):                                        policyAt + ".ingress[0].from",
		master("{from: everyone}"):                                    policyAt + ".ingress[0].from",
		master("null"):                                                policyAt + ".ingress[0]",
		"workerSpec: {networkPolicy: {ingress: [{podSelector: {}}]}}": "spec.workerSpec.networkPolicy.ingress[0].podSelector",
		"workerSpec: {networkPolicy: {metricsPort: 1, metricsIngress: [{namespaceSelector: {a: b}}]}}": "spec.workerSpec.networkPolicy.metricsIngress[0].namespaceSelector.a",
	} {
		assert.Equal(t, []string{field}, fields(problems(t, cluster(t, spec))), spec)
	}
}

func TestOnlyABudgetThatWasAskedForHoldsAnOnlyWorker(t *testing.T) {
	one := counts("initWorkers: 1, minWorkers: 1, maxWorkers: 1")
	r := rendered(t, cluster(t, one))
	assert.Nil(t, r.DisruptionBudget.Spec.MinAvailable)
	assert.Equal(t, 1, r.DisruptionBudget.Spec.MaxUnavailable.IntValue())

	r = rendered(t, cluster(t, one+"workerSpec: {podDisruptionBudget: {enabled: true}}"))
	assert.Equal(t, 1, r.DisruptionBudget.Spec.MinAvailable.IntValue())
	assert.Equal(t, []string{"spec.workerSpec.podDisruptionBudget.enabled"}, fields(r.Warnings))
}
