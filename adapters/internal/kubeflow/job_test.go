package kubeflow_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kubeflow"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
)

func TestAPlainJobGetsNoneOfOurDefaults(t *testing.T) {
	l := launch(t, jobWith(t, ""), kinds.Options{})
	id := kubeflow.SubmissionID("app-uid", "", 0)
	digits := strings.ReplaceAll(id, "-", "")
	expected := map[string]string{
		"spark.app.id": "spark-" + digits, "spark.app.name": "app", "spark.submit.deployMode": "cluster", "spark.jars": "local:///app.jar",
		"spark.master":       "k8s://https://$KUBERNETES_SERVICE_HOST:$KUBERNETES_SERVICE_PORT",
		"spark.driver.cores": "1", "spark.driver.memory": "1g", "spark.executor.cores": "1", "spark.executor.memory": "1g", "spark.executor.instances": "1",
		"spark.driver.host": "app-" + digits[:16] + "-driver-svc.jobs.svc", "spark.driver.port": "7078", "spark.driver.blockManager.port": "7079",
		k + "namespace": "jobs", k + "driver.pod.name": "app-driver", k + "submitInDriver": "true", k + "resource.type": "java", k + "memoryOverheadFactor": "0.1",
		k + "container.image": "spark:4.1.2", k + "driver.container.image": "spark:4.1.2", k + "executor.container.image": "spark:4.1.2",
		k + "driver.label.sparkoperator.k8s.io/launched-by-spark-operator": "true", k + "executor.label.sparkoperator.k8s.io/launched-by-spark-operator": "true",
	}
	for _, of := range []string{"driver", "driver.service", "executor"} {
		expected[k+of+".label.sparkoperator.k8s.io/app-name"], expected[k+of+".label.sparkoperator.k8s.io/submission-id"] = "app", id
		expected[k+of+".label.spark.operator/name"] = "spark-kubernetes-operator"
	}
	assert.Equal(t, expected, l.settings)
	assert.Empty(t, l.Warnings)
	assert.Nil(t, l.Driver.Spec.Containers[0].SecurityContext)
	assert.Regexp(t, `^Pod/app-driver Service/app-[0-9a-f]{16}-driver-svc ConfigMap/spark-drv-[0-9a-f]{16}-conf-map Service/app-ui-svc$`, strings.Join(kindsAndNames(l.Objects()), " "))
}

func TestEachAttemptHasTheSameDriverNameAndNewNamesForWhatThatOwns(t *testing.T) {
	job := jobWith(t, "executor: {template: {}}").Job(kinds.Options{})
	first, err := render.Application(job, 0, nil, render.Options{})
	require.NoError(t, err)
	second, err := render.Application(job, 1, nil, render.Options{})
	require.NoError(t, err)
	again, err := render.Application(job, 0, nil, render.Options{})
	require.NoError(t, err)

	assert.Equal(t, first, again)
	assert.Equal(t, first.DriverName, second.DriverName)
	assert.NotEqual(t, first.AppID, second.AppID)
	require.Len(t, first.After, 3)
	for _, name := range kindsAndNames(first.After) {
		assert.NotContains(t, kindsAndNames(second.After), name)
	}
	assert.Equal(t, kubeflow.SubmissionID("app-uid", "", 1), second.Driver.Labels["sparkoperator.k8s.io/submission-id"])

	restored := jobWith(t, "executor: {template: {}}")
	restored.UID = "another"
	finished, err := render.Launched(restored.Job(kinds.Options{}), 1, second.AppID, nil, render.Options{Launched: second.Driver})
	require.NoError(t, err)
	assert.Equal(t, second.After, finished.After, "a driver that is adopted needs the objects that it was made with")
}

func TestFieldsBecomeSettings(t *testing.T) {
	app := jobWith(t, `
imagePullPolicy: Always
imagePullSecrets: [a, b]
memoryOverheadFactor: "0.3"
pythonVersion: "3"
hadoopConf: {fs.s3a.endpoint: s3}
nodeSelector: {pool: spark}
deps: {jars: ["s3a://b/1.jar", "s3a://b/2.jar"], files: ["s3a://b/f"], archives: ["s3a://b/a.zip#env"], pyFiles: ["s3a://b/p.py"],
  packages: ["g:a:1"], excludePackages: ["g:b"], repositories: ["https://repo"]}
dynamicAllocation: {enabled: true, initialExecutors: 2, minExecutors: 1, maxExecutors: 5, shuffleTrackingTimeout: 60}
volumes: [{name: spark-local-dir-1, emptyDir: {medium: Memory, sizeLimit: 1Gi}}, {name: spark-local-dir-2, hostPath: {path: /ssd, type: Directory}}]
sparkConf: {spark.driver.memory: 9g, spark.jars: "s3a://b/old.jar", spark.kubernetes.memoryOverheadFactor: "0.2", other.key: x}
driver:
  image: own
  podName: main
  kubernetesMaster: "https://api"
  cores: 2
  coreRequest: 500m
  coreLimit: "3"
  memory: 2g
  memoryOverhead: 1g
  javaOptions: -Da=b
  serviceAccount: spark
  labels: {tier: own}
  annotations: {note: ""}
  serviceLabels: {a: b}
  serviceAnnotations: {c: d}
  envVars: {A: "1"}
  envSecretKeyRefs: {B: {name: s, key: b}}
  secrets: [{name: gcp, path: /gcp, secretType: GCPServiceAccount}]
  volumeMounts: [{name: spark-local-dir-1, mountPath: /scratch}]
executor:
  deleteOnTermination: false
  envVars: {A: "2"}
  secrets: [{name: hdfs, path: /hdfs, secretType: HadoopDelegationToken}]
  volumeMounts: [{name: spark-local-dir-2, mountPath: /scratch, subPath: x}]`)
	app.Labels = map[string]string{"tier": "batch", "kueue.x-k8s.io/queue-name": "q"}
	l := launch(t, app, kinds.Options{})
	assert.Subset(t, l.settings, map[string]string{
		k + "driver.container.image": "own", k + "executor.container.image": "spark:4.1.2", k + "container.image.pullPolicy": "Always", k + "container.image.pullSecrets": "a,b",
		k + "memoryOverheadFactor": "0.2", k + "pyspark.pythonVersion": "3", "spark.hadoop.fs.s3a.endpoint": "s3", k + "node.selector.pool": "spark",
		"spark.jars": "s3a://b/1.jar,s3a://b/2.jar,local:///app.jar", "spark.files": "s3a://b/f", "spark.archives": "s3a://b/a.zip#env", "spark.submit.pyFiles": "s3a://b/p.py",
		"spark.jars.packages": "g:a:1", "spark.jars.excludes": "g:b", "spark.jars.repositories": "https://repo", "spark.jars.ivy": "/tmp/.ivy2",
		"spark.dynamicAllocation.enabled": "true", "spark.dynamicAllocation.initialExecutors": "2", "spark.dynamicAllocation.minExecutors": "1",
		"spark.dynamicAllocation.maxExecutors": "5", "spark.dynamicAllocation.shuffleTracking.enabled": "true", "spark.dynamicAllocation.shuffleTracking.timeout": "60",
		k + "driver.pod.name": "main", k + "driver.master": "https://api", "spark.driver.cores": "2", k + "driver.request.cores": "500m", k + "driver.limit.cores": "3",
		"spark.driver.memory": "2g", "spark.driver.memoryOverhead": "1g", "spark.driver.extraJavaOptions": "-Da=b", k + "authenticate.driver.serviceAccountName": "spark",
		k + "driver.label.tier": "own", k + "executor.label.tier": "batch", k + "driver.annotation.note": "", k + "driver.service.label.a": "b", k + "driver.service.annotation.c": "d",
		k + "driverEnv.A": "1", "spark.executorEnv.A": "2", k + "driver.secretKeyRef.B": "s:b", k + "driver.secrets.gcp": "/gcp", k + "executor.secrets.hdfs": "/hdfs",
		k + "driverEnv.GOOGLE_APPLICATION_CREDENTIALS": "/gcp/key.json", "spark.executorEnv.HADOOP_TOKEN_FILE_LOCATION": "/hdfs/hadoop.token",
		k + "driver.volumes.emptyDir.spark-local-dir-1.mount.path": "/scratch", k + "driver.volumes.emptyDir.spark-local-dir-1.options.sizeLimit": "1Gi",
		k + "driver.volumes.emptyDir.spark-local-dir-1.options.medium": "Memory", k + "executor.volumes.hostPath.spark-local-dir-2.options.path": "/ssd",
		k + "executor.volumes.hostPath.spark-local-dir-2.mount.subPath": "x", k + "executor.deleteOnTermination": "false",
	})
	for _, absent := range []string{"other.key", "spark.executor.instances", k + "driver.label.kueue.x-k8s.io/queue-name", k + "executor.podTemplateFile"} {
		assert.NotContains(t, l.settings, absent)
	}
	assert.Equal(t, "/scratch", variablesOf(l.Driver.Spec.Containers[0])["SPARK_LOCAL_DIRS"])
}

func TestTheMainFileDecidesTheLanguage(t *testing.T) {
	for file, expected := range map[string][3]string{
		"local:///a.py":  {"org.apache.spark.deploy.PythonRunner", "python", ""},
		"s3a://b/a.R":    {"org.apache.spark.deploy.RRunner", "r", ""},
		"spark-internal": {"org.example.Main", "java", ""},
		"s3a://b/a.jar":  {"org.example.Main", "java", "s3a://b/a.jar"},
	} {
		l := launch(t, jobWith(t, "{arguments: [x, 'y z'], proxyUser: ann, mainApplicationFile: '"+file+"'}"), kinds.Options{})
		assert.Equal(t, []string{"driver", "--proxy-user", "ann", "--properties-file", "/opt/spark/conf/spark.properties", "--class", expected[0], file, "x", "y z"}, l.Driver.Spec.Containers[0].Args)
		assert.Equal(t, expected[1:], []string{l.settings[k+"resource.type"], l.settings["spark.jars"]}, file)
	}
}

func TestOnlyADeclaredSparkOf42OrLaterGetsANetworkPolicy(t *testing.T) {
	for version, expected := range map[string]bool{"": false, "dummy": false, "a dummy!": false, "3.5.1+amzn": false, "4.1.2": false, "4.2.0": true, "4.3.0": true} {
		l := launch(t, jobWith(t, "{image: spark, sparkVersion: '"+version+"', driver: {schedulerName: ''}}"), kinds.Options{})
		assert.Equal(t, expected, strings.Contains(strings.Join(kindsAndNames(l.After), " "), "NetworkPolicy"), version)
		assert.Nil(t, l.Driver.Spec.Containers[0].SecurityContext, version)
	}
}

func TestTheDefaultAccountIsForADriverThatNamesNone(t *testing.T) {
	options := kinds.Options{Kubeflow: config.Kubeflow{DefaultServiceAccount: "fallback"}}
	for spec, expected := range map[string][2]string{
		"":                              {"fallback", "fallback"},
		"driver: {serviceAccount: own}": {"own", "own"},
		"driver: {template: {spec: {serviceAccountName: own}}}":   {"own", ""},
		"executor: {template: {spec: {serviceAccountName: own}}}": {"fallback", "own"},
	} {
		l := launch(t, jobWith(t, spec), options)
		assert.Equal(t, expected, [2]string{l.Driver.Spec.ServiceAccountName, l.executor.Spec.ServiceAccountName}, spec)
	}
}

func TestWhatIsRefusedNamesTheFieldAndAFix(t *testing.T) {
	options := kinds.Options{Kubeflow: config.Kubeflow{BatchScheduler: config.BatchScheduler{Enabled: true}}}
	const ingress = "driverIngressOptions: [{servicePort: 80, servicePortName: a, ingressURLFormat: a.example.com}, "
	for spec, field := range map[string]string{
		"mode: client":                                                          "spec.mode",
		"mainClass: null":                                                       "spec.mainClass",
		"image: null":                                                           "spec.image",
		"mainApplicationFile: ''":                                               "spec.mainApplicationFile",
		"mainApplicationFile: /app.jar":                                         "spec.mainApplicationFile",
		"mainApplicationFile: 'file:///a.R'":                                    "spec.mainApplicationFile",
		"mainApplicationFile: a.py":                                             "spec.mainApplicationFile",
		"deps: {files: [/etc/passwd]}":                                          "spec.deps.files",
		"batchScheduler: vulcano":                                               "spec.batchScheduler",
		"imagePullPolicy: Sometimes":                                            "spec.imagePullPolicy",
		"executor: {memoryLimit: 4g}":                                           "spec.executor.memoryLimit",
		"driver: {memoryLimit: 1g}":                                             "spec.driver.memoryLimit",
		"driver: {memoryLimit: lots}":                                           "spec.driver.memoryLimit",
		"driver: {memory: 2 apples}":                                            "spec.driver.memory",
		"executor: {cores: 2, coreLimit: '1'}":                                  "spec.executor.coreLimit",
		"driver: {podName: Main}":                                               "spec.driver.podName",
		"driver: {serviceAccount: A_B}":                                         "spec.driver.serviceAccount",
		"driver: {labels: {a: b c}}":                                            "spec.driver.labels.a",
		"executor: {labels: {spark-role: x}}":                                   "spec.executor.labels[spark-role]",
		"executor: {nodeSelector: {a: b c}}":                                    "spec.executor.nodeSelector.a",
		"executor: {gpu: {name: gpu, quantity: 1}}":                             "spec.executor.gpu",
		"{nodeSelector: {a: b}, executor: {nodeSelector: {c: d}}}":              "spec.nodeSelector",
		"executor: {env: [{name: A}, {name: 'B=C'}]}":                           "spec.executor.env[1].name",
		"driver: {env: [{name: A, value: 1}]}":                                  "spec.driver.env[0].value",
		"driver: {tolerations: [{operator: Exist}]}":                            "spec.driver.tolerations[0].operator",
		"driver: {ports: [{name: spark-ui, protocol: TCP, containerPort: 80}]}": "spec.driver.ports[0].name",
		"executor: {sidecars: [{name: a, image: a}, {name: b}]}":                "spec.executor.sidecars[1].image",
		"driver: {initContainers: [{name: spark-kubernetes-driver, image: a}]}": "spec.driver.initContainers[0].name",
		"driver: {configMaps: [{name: a, path: /opt/spark/conf}]}":              "spec.driver.configMaps[0]",
		"driver: {configMaps: [{name: a, path: /a}, {name: b, path: /a}]}":      "spec.driver.configMaps[1]",
		"executor: {sidecars: [{name: a, image: a, volumeMounts: [{name: v, mountPath: /v}]}]}":                                                          "spec.executor.sidecars[0].volumeMounts[0]",
		"{volumes: [{name: a}, {name: b}], executor: {volumeMounts: [{name: a, mountPath: /v}, {name: b, mountPath: /v}]}}":                              "spec.executor.volumeMounts[1]",
		"{volumes: [{name: a}, {name: b, secret: {}}], driver: {volumeMounts: [{name: b, mountPath: /v}]}}":                                              "spec.volumes[1].secret.secretName",
		"{volumes: [{name: spark-local-dir-1, csi: {driver: d}}], driver: {volumeMounts: [{name: spark-local-dir-1, mountPath: /v}]}}":                   "spec.volumes[0]",
		"{volumes: [{name: spark-local-dir-1, hostPath: {}}], driver: {volumeMounts: [{name: spark-local-dir-1, mountPath: /v}]}}":                       "spec.volumes[0].hostPath.path",
		"dynamicAllocation: {enabled: true, minExecutors: 3, maxExecutors: 2}":                                                                           "spec.dynamicAllocation.maxExecutors",
		"monitoring: {exposeDriverMetrics: true, exposeExecutorMetrics: false, prometheus: {jmxExporterJar: /a.jar, portName: far-too-long-for-a-port}}": "spec.monitoring.prometheus.portName",
		"sparkUIOptions: {serviceType: Nodeport}":                                           "spec.sparkUIOptions.serviceType",
		"sparkUIOptions: {serviceLabels: {a: b c}}":                                         "spec.sparkUIOptions.serviceLabels.a",
		ingress + "{servicePort: 80, servicePortName: b, ingressURLFormat: b}]":             "spec.driverIngressOptions[1].servicePort",
		ingress + "{servicePort: 81, servicePortName: b}]":                                  "spec.driverIngressOptions[1].ingressURLFormat",
		ingress + "{servicePort: 81, servicePortName: b, ingressURLFormat: a.example.com}]": "spec.driverIngressOptions[1].ingressURLFormat",
		ingress + "{servicePort: 81, servicePortName: b, ingressURLFormat: '{{$app}}'}]":    "spec.driverIngressOptions[1].ingressURLFormat",
		"sparkConf: {spark.kubernetes.namespace: other}":                                    "spec.sparkConf[spark.kubernetes.namespace]",
		"{executor: {env: [{name: A}]}, sparkConf: {spark.kubernetes.driver.pod.excludedFeatureSteps: org.apache.spark.deploy.k8s.features.PodTemplateConfigMapStep}}": "spec.sparkConf[spark.kubernetes.driver.pod.excludedFeatureSteps]",
	} {
		t.Run(spec, func(t *testing.T) {
			problems := refusals(t, jobWith(t, spec), options)
			assert.Equal(t, field, problems[0].Field.String(), problems)
			for _, p := range problems {
				assert.Equal(t, field, p.Field.String(), problems)
				assert.NotEmpty(t, p.Fix)
			}
		})
	}
	for _, name := range []string{strings.Repeat("a", 64), "1st", "a.b"} {
		app := jobWith(t, "")
		app.Name = name
		assert.Equal(t, []string{"metadata.name"}, fieldsIn(refusals(t, app, options)), name)
	}
}

func TestOnlyImagesAndAccountsCanBeAllowedInSparkConf(t *testing.T) {
	allowable := []string{k + "container.image", k + "executor.container.image", k + "authenticate.driver.serviceAccountName", k + "authenticate.executor.serviceAccountName"}
	allowing := kinds.Options{Kubeflow: config.Kubeflow{AllowedConfKeys: allowable}}
	for _, key := range allowable {
		app := jobWith(t, "sparkConf: {"+key+": a}")
		assert.Equal(t, []string{"spec.sparkConf[" + key + "]"}, fieldsIn(refusals(t, app, kinds.Options{})))
		launch(t, app, allowing)
	}
	for _, key := range []string{"spark.master", k + "driver.master", k + "authenticate.oauthToken", k + "authenticate.driver.oauthToken", k + "authenticate.executor.oauthTokenFile"} {
		problems := refusals(t, jobWith(t, "sparkConf: {"+key+": hunter2}"), allowing)
		assert.Equal(t, []string{"spec.sparkConf[" + key + "]"}, fieldsIn(problems))
		assert.NotContains(t, problems.Error(), "hunter2")
	}
}

func TestWhatHasNoEffectIsWarnedOfInTheWordsOfThisAPI(t *testing.T) {
	for spec, warning := range map[string]string{
		"driver: {volumeMounts: [{name: v, mountPath: /v}]}":                                                          `spec.driver.volumeMounts[0]: "v": has no effect, because spec.volumes has no`,
		"sparkConfigMap: conf":                                                                                        "spark-defaults.conf in it is not read",
		"driver: {template: {spec: {securityContext: {x: 1}}}}":                                                       "spec.driver.template.spec.securityContext.x: unknown field",
		"executor: {template: {spec: {containers: [{image: a}]}}}":                                                    "overwrites it; set spec.image",
		"driver: {template: {spec: {restartPolicy: Always}}}":                                                         "set spec.restartPolicy",
		"sparkConf: {spark.kubernetes.driver.podTemplateFile: /t}":                                                    "has no effect; put the template in spec.driver.template",
		"sparkConf: {spark.app.id: mine}":                                                                             "spec.sparkConf[spark.app.id]",
		"sparkConf: {spark.driver.memroy: 2g}":                                                                        `did you mean "spark.driver.memory"`,
		"driverPodDisruptionBudget: true":                                                                             "kubeflow.driverPodDisruptionBudget.enable",
		"executor: {env: [{name: A, value: '$$(SPARK_USER) $(SPARK_EXECUTOR_ID)'}]}":                                  `spec.executor.env[0].name: "A": $(SPARK_EXECUTOR_ID) stays unexpanded`,
		"executor: {env: [{name: SPARK_LOCAL_DIRS, value: /a}]}":                                                      "Spark sets this variable again",
		"{executor: {lifecycle: {preStop: {exec: {command: [a]}}}}, sparkConf: {spark.decommission.enabled: 'true'}}": "spec.executor.lifecycle: has no effect",
		"driver: {sidecars: [{name: a, image: a, env: [{name: PASSWORD, value: hunter2}]}]}":                          "spec.driver.sidecars[0].env[0]: holds a secret",
	} {
		warnings := launch(t, jobWith(t, spec), kinds.Options{}).Warnings
		assert.Len(t, warnings, 1, spec)
		assert.Contains(t, warnings.Error(), warning)
	}
}

func TestSecretsStayOutOfConfigMaps(t *testing.T) {
	for _, spec := range []string{
		"hadoopConf: {fs.s3a.secret.key: hunter2}",
		"executor: {envVars: {DB_PASSWORD: hunter2}}",
		"executor: {env: [{name: DB_PASSWORD, value: hunter2}]}",
		`monitoring: {exposeDriverMetrics: true, metricsProperties: "a=b\n*.sink.influx.password=hunter2", prometheus: {jmxExporterJar: /a.jar}}`,
		`monitoring: {exposeDriverMetrics: true, prometheus: {jmxExporterJar: /a.jar, configuration: "rules: []\npassword: hunter2"}}`,
		"executor: {sidecars: [{name: a, image: a, args: [--password=hunter2]}]}",
		"executor: {envVars: {DB_PASSWORD: hunter2}, env: [{name: URL, value: 'db/$(DB_PASSWORD)'}]}",
	} {
		l, secrets := launch(t, jobWith(t, spec), kinds.Options{}), 0
		for _, object := range l.Objects() {
			switch object := object.(type) {
			case *corev1.ConfigMap:
				assert.NotContains(t, object.String(), "hunter2", spec)
			case *corev1.Secret:
				secrets++
				assert.True(t, slices.ContainsFunc(l.Driver.Spec.Volumes, func(v corev1.Volume) bool { return v.Secret != nil && v.Secret.SecretName == object.Name }), spec)
			}
		}
		assert.NotZero(t, secrets, spec)
		assert.NotContains(t, l.Warnings.Error(), "hunter2")
	}
}

func TestTheLimitsHold(t *testing.T) {
	app := jobWith(t, "executor: {sidecars: ["+strings.Repeat("{},", 1001)+"]}")
	assert.Equal(t, []string{"spec.executor.sidecars"}, fieldsIn(refusals(t, app, kinds.Options{})))
	app = jobWith(t, "driverIngressOptions: ["+strings.Repeat("{servicePort: 1, servicePortName: a},", 501)+"]")
	assert.Equal(t, []string{"spec.driverIngressOptions"}, fieldsIn(refusals(t, app, kinds.Options{})))
}

func TestAResourceThatDoesNotFitItsTypeIsSalvagedAndRefused(t *testing.T) {
	resource, err := kubeflow.Applications.Salvage([]byte(`{"metadata": {"name": "app"}, "spec": {"suspend": true, "driver": {"cores": 99999999999}}}`))
	require.NoError(t, err)
	app := resource.(*kubeflow.SparkApplication)
	assert.True(t, app.Spec.Suspend)
	assert.ErrorContains(t, refusals(t, app, kinds.Options{}), "spec.driver.cores")
}
