//go:build kubeflowpeer && cluster

package kubeflowpeer_test

const (
	none = `\(none\)`

	role      = `(driver|executor)`
	container = `\.spec\.containers\[[\w-]+\]`
	kube      = `conf\.spark\.kubernetes\.`
	anyLabel  = `.*\.(labels?|selector)\.`
	volume    = `driver\.spec\.volumes`
	taskGroup = `driver\.metadata\.annotations\.yunikorn\.apache\.org/task-groups\[[\w-]+\]`

	server          = `spark-connect.*`
	secretInTheSpec = `(?i).*(token|secret).*`
	agentAndOptions = `spec\.sparkConf\.spark\.(driver|executor)\.extraJavaOptions=.*`
)

var podAllowances = []allowance{
	{documented: "Labels and annotations", path: `.*\.spark\.operator/[\w-]+`, theirs: none},
	{documented: "Labels and annotations", path: anyLabel + `sparkoperator\.k8s\.io/(app-name|connect-name|submission-id)`, theirs: none},
	{documented: "mutated-by-spark-operator", path: anyLabel + `sparkoperator\.k8s\.io/mutated-by-spark-operator`, ours: none},
	{documented: "`spark-version`", in: "blank-version", path: anyLabel + `spark-version|Service .*\[spark-connect\]\.appProtocol`},
	{documented: "Finalizers", path: `driver\.metadata\.finalizers\[0\]`, ours: `spark\.operator/driver-outcome`},
	{documented: "blockOwnerDeletion", path: `.*\.ownerReferences\[Pod\]\.blockOwnerDeletion`, theirs: none},
	{documented: "terminationMessagePolicy", path: `.*\.terminationMessagePolicy`, theirs: "File", ours: "FallbackToLogsOnError"},

	{documented: "spark.app.submitTime", path: `conf\.spark\.app\.submitTime`, ours: none},
	{documented: "waitAppCompletion", path: kube + `(submission\.waitAppCompletion|driver\.podTemplate(File|ContainerName))`, ours: none},
	{documented: "empty lists", path: `conf\.spark\.(jars|submit\.pyFiles)`, theirs: `()`, ours: none},
	{documented: "options.readOnly", path: kube + role + `\.volumes\.nfs\..*\.options\.readOnly`, ours: none},
	{documented: "`spark.master`", path: `conf\.spark\.master`, ours: `k8s://https://\$KUBERNETES_SERVICE_HOST:\$KUBERNETES_SERVICE_PORT`},
	{documented: "/tmp/.ivy2", path: `conf\.spark\.jars\.ivy`, theirs: none, given: `spec\.deps\.packages.*`},
	{documented: "Dynamic allocation in `sparkConf`", path: `conf\.spark\.executor\.instances`, theirs: "1", ours: none, given: `spec\.sparkConf\.spark\.dynamicAllocation\.enabled=true`},

	{documented: "are in a Secret", path: `ConfigMap .*\.(kind|type)`, ours: "Secret|Opaque", given: secretInTheSpec},
	{documented: "are in a Secret", path: volume + `\[(spark-conf-volume-driver|pod-template-volume)\]\.secret\..*`, theirs: none, given: secretInTheSpec},
	{documented: "are in a Secret", path: volume + `\[(spark-conf-volume-driver|pod-template-volume)\]\.configMap\..*`, ours: none, given: secretInTheSpec},

	// The executors themselves show that these have the webhook's effect.
	{documented: "template and settings", path: kube + `executor\.(node\.selector\..*|scheduler\.name|terminationGracePeriodSeconds|podTemplateContainerName)`},
	{documented: "template and settings", path: `conf\.spark\.executorEnv\.SPARK_(CONF_DIR|USER)`, theirs: none},
	{documented: "template and settings", path: `conf\.spark\.(executorEnv|kubernetes\.executor\.secretKeyRef)\.\w+`, ours: none, given: `spec\.executor\.env\[.*`},
	{documented: "needs one", path: `ConfigMap .*-podspec-conf-map.*|` + kube + `executor\.podTemplateFile`, ours: none},
	{documented: "needs one", path: volume + `\[pod-template-volume\].*|driver` + container + `\.volumeMounts\[/opt/spark/pod-template\].*`, ours: none},
	{documented: "An executor's sidecars", path: `executor\.spec\.containers\.first`, given: `spec\.executor\.sidecars.*`},
	{documented: "$(SPARK_APPLICATION_ID)", path: `executor` + container + `\.env\[ID\]\.value`, ours: `id-\$\(SPARK_APPLICATION_ID\)`},
	{documented: "spark.decommission.enabled", path: `executor` + container + `\.lifecycle\.preStop\..*`, given: `spec\.sparkConf\.spark\.decommission\.enabled=true`},

	{documented: "The size of a gang", path: `PodGroup .*\.minResources\..*|` + taskGroup + `\.(minResource\..*|minMember)`},
	{documented: "YuniKorn's task groups", path: taskGroup + `\.(affinity|nodeSelector|tolerations).*`, theirs: none},
	{documented: "YuniKorn's task groups", path: taskGroup + `\.labels\.queue|` + kube + `driver\.annotation\.yunikorn\.apache\.org/task-groups.*`, ours: none},
	{documented: "The default batch scheduler", path: role + `\.spec\.schedulerName`, ours: "yunikorn", given: "profile=by-path"},

	{documented: "The Prometheus agent", path: `conf\.spark\.` + role + `\.extraJavaOptions`, theirs: `-javaagent:.*`, ours: `-Dfrom=conf -javaagent:.*`},
	{documented: "The Prometheus agent", in: "random-.*", path: `executor` + container + `\.env\[SPARK_JAVA_OPT_\d\].*`, given: agentAndOptions},
	{documented: "The metrics port", path: role + container + `\.ports\[jmx-exporter\].*`, theirs: none, given: `spec\.monitoring\.metricsPropertiesFile=.*`},
	{documented: "The exporter's default rules", path: `ConfigMap NAME-prom-conf\.prometheus\.yaml`, theirs: `\nlowercaseOutputName.*`, ours: `lowercaseOutputName.*`},

	{documented: "`executor.memoryLimit`", in: "executor-memory-limit", path: "outcome", ours: "refused"},
	{documented: "a sidecar's volume is added", in: "volume-of-a-sidecar", path: "outcome", ours: "launched"},
	{documented: "An R job with `deps.jars`", in: "r-with-jars", path: "outcome", ours: "launched"},

	{documented: "A server's settings", in: server, path: `driver` + container + `\.(args|command)\[\d+\]`},
	{documented: "A server's settings", in: server, path: volume + `\[(spark-conf.*|spark-connect-work|pod-template-volume)\].*`},
	{documented: "A server's settings", in: server, path: `driver` + container + `\.volumeMounts\[(/etc/spark-connect|/run/spark-connect|/tmp/spark/.*)\].*`},
	{documented: "A server's settings", in: server, path: `ConfigMap spark-drv-HEX-conf-map.*`, theirs: none},
	{documented: "A server's settings", in: server, path: `conf\.spark\.(app\.id|submit\.deployMode|driver\.cores|kubernetes\.driver\..*)`, theirs: none},
	{documented: "A server's settings", in: server, path: `conf\.spark\.(driver\.bindAddress|kubernetes\.container\.image)`, ours: none},
	{documented: "A server's pod", in: server, path: `driver\.metadata\.labels\.spark-app-(name|selector)|driver` + container + `\.ports\[.*`, theirs: none},
	{documented: "A server's pod", in: server, path: `driver` + container + `\.startupProbe\.(\w+Seconds|failureThreshold)`},
	{documented: "A server's pod", in: server, path: `driver` + container + `\.lifecycle\.preStop\..*`, ours: none},
	{documented: "A server that exits", in: server, path: `driver\.spec\.restartPolicy`, theirs: "Always", ours: "Never"},
}

const anyLook = `(look \d|end)\.`

var stateAllowances = []allowance{
	{documented: "needs one", path: anyLook + `objects\.ConfigMap .*-podspec-conf-map`, ours: none},
	{documented: "Services and Ingresses", path: anyLook + `objects\.Service .*`, ours: none},
	{documented: "`errorMessage`", path: anyLook + `status\.applicationState\.errorMessage`, theirs: `[^(].*`, ours: `[^(].*`},
	{documented: "`sparkApplicationId`", in: "quick", path: `look 1\.status\.sparkApplicationId`, ours: none},
	{documented: "`terminationTime`", in: "submission-backoff|suspend-in-backoff", path: `end\.status\.terminationTime`},

	{documented: "A submission that fails", in: "submission-backoff", path: "states", theirs: "SUBMISSION_FAILED", ours: "SUBMITTED SUBMISSION_FAILED"},
	{documented: "A submission that fails", in: "submission-fails", path: "states", theirs: "SUBMISSION_FAILED FAILED", ours: "SUBMITTED SUBMISSION_FAILED FAILED"},
	{
		documented: "A submission that fails", in: "submission-fails-twice", path: "states",
		theirs: "SUBMISSION_FAILED FAILED", ours: "SUBMITTED SUBMISSION_FAILED PENDING_RERUN SUBMITTED SUBMISSION_FAILED FAILED",
	},
	{documented: "with no pods to stop", in: "suspend-first", path: "states", theirs: "SUSPENDING SUSPENDED RESUMING SUBMITTED RUNNING", ours: "SUSPENDED SUBMITTED RUNNING"},
	{documented: "with no pods to stop", in: "suspend-in-backoff", path: "states", theirs: ".* FAILING SUSPENDING SUSPENDED", ours: "SUBMITTED RUNNING FAILING SUSPENDED"},
	{documented: "Retry limits", in: "resume-then-fail", path: "states", theirs: ".* FAILING FAILED", ours: ".* RESUMING SUBMITTED RUNNING FAILING PENDING_RERUN SUBMITTED"},
	{documented: "Retry limits", in: "resume-then-fail", path: `end\.status\.(applicationState\..*|\w+Attempts|sparkApplicationId|terminationTime)`},
	{documented: "A sidecar that outlives Spark", in: "sidecar", path: "states", theirs: "SUBMITTED RUNNING", ours: "SUBMITTED RUNNING SUCCEEDING COMPLETED"},
	{documented: "A sidecar that outlives Spark", in: "sidecar", path: `end\.status\.(applicationState\.state|terminationTime)`},

	{documented: "Events", path: `event \w+ Spark(Application(Added|Suspending|Resuming)|DriverNotFound|Executor(Pending|Running))|event Warning SparkApplicationSuspended`, ours: none},
	{documented: "Events", path: `event .*`, theirs: none},
}
