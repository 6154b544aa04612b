# The names and layout are those of the Java operator's chart, so its values
# files work here. Its JVM-only values are accepted and ignored.

# Name of the Deployment, and value of the spark.operator/name label.
# Empty means spark-kubernetes-operator.
nameOverride: ""

image:
  # Build it with "make image" and push it to your own registry.
  repository: firesteel
  # Empty means the chart's appVersion.
  tag: ""
  # Outranks the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

operatorDeployment:
  # More than one turns on leader election and adds a PodDisruptionBudget.
  replicas: 1
  strategy:
    # RollingUpdate turns on leader election too.
    type: Recreate
  networkPolicy:
    # Admits anyone to the probes, and only metricsIngress peers to the metrics.
    enabled: false
    metricsIngress: []
  # Adds a Service and a ServiceMonitor for the Prometheus Operator.
  serviceMonitor:
    enabled: false
    interval: 30s
    labels: {}
  operatorPod:
    priorityClassName: ""
    annotations: {}
    labels: {}
    affinity: {}
    nodeSelector: {}
    tolerations: []
    topologySpreadConstraints: []
    additionalContainers: ~
    volumes: ~
    securityContext: {}
    dnsPolicy: ""
    dnsConfig: {}
    operatorContainer:
      env: []
      envFrom: []
      volumeMounts: ~
      resources:
        requests: {cpu: 100m, memory: 128Mi}
        limits: {memory: 2Gi}
      metrics:
        port: 19090
      probes:
        port: 19091
        startupProbe: {periodSeconds: 2, failureThreshold: 150, timeoutSeconds: 5}
        livenessProbe: {periodSeconds: 10, failureThreshold: 3, timeoutSeconds: 5}
        readinessProbe: {periodSeconds: 10, failureThreshold: 1, timeoutSeconds: 5}
      # No runAsUser: the image has a numeric one, and OpenShift assigns its own.
      securityContext:
        runAsNonRoot: true
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
        seccompProfile: {type: RuntimeDefault}

operatorRbac:
  # Where clusterRoleBinding grants the ClusterRole:
  #   namespaces  in each watched namespace, with RoleBindings
  #   cluster     everywhere
  #   auto        everywhere if all namespaces are watched or the list may change while running.
  #               Otherwise as for namespaces, and a second ClusterRole, with "-cleanup" added to
  #               the name, grants everywhere what it takes to let a deleted namespace go.
  scope: auto
  # A ValidatingAdmissionPolicy that keeps that second role from changing specs and labels.
  cleanupPolicy: {create: true}
  serviceAccount: {create: true, name: spark-operator}
  clusterRole: {create: true, name: spark-operator-clusterrole}
  clusterRoleBinding: {create: true, name: spark-operator-clusterrolebinding}
  # A Role and its binding in each watched namespace, for installs without cluster-scoped objects.
  role: {create: false, name: spark-operator-role}
  roleBinding:
    create: false
    name: spark-operator-rolebinding
    roleRef: {kind: Role, name: spark-operator-role}
  # Lets the operator watch its dynamic configuration.
  configManagement:
    create: true
    roleName: spark-operator-config-monitor
    roleBindingName: spark-operator-config-monitor-role-binding
  kueue:
    # Turns on queueing and grants the permissions for it. The cluster-wide ones follow
    # clusterRole and clusterRoleBinding, under their names with "-kueue" added.
    enabled: false
    # A ValidatingAdmissionPolicy that guards the queue label of running resources.
    queueLabelPolicy: {create: true}
  # Further RBAC rules, such as for Volcano's PodGroups.
  extraRules: []
  labels:
    app.kubernetes.io/component: operator-rbac
  annotations: {}

# Adds the kinds to Kubernetes' roles view, edit and admin, if operatorRbac.clusterRole is created.
tenantRbac: {create: true}

# The spec of a SparkDefaults for every application. See docs/defaults.md.
sparkDefaults: {}

# Kubeflow's kinds, of the group sparkoperator.k8s.io. See docs/migrate-kubeflow.md.
kubeflow:
  # Serves them, and grants the permissions for it. Apply deploy/kubeflow/crds first.
  enabled: false
  # The jobs' account, with a Role and a binding of its name, in each workload namespace.
  serviceAccount:
    create: true
    name: spark-operator-spark
    annotations: {}
    automountServiceAccountToken: true
  # Like workloadResources.sparkApplicationSentinel, but of Kubeflow's kind.
  sentinel: {create: false}
  # The rest are the settings kubeflow.* of docs/settings.md. Empty means the default.
  kueue: {enabled: false}
  driverStartTimeoutSeconds: 0
  allowedConfKeys: []
  defaultServiceAccount: ""
  defaultTimeToLiveSeconds: 0
  maxTrackedExecutorPerApp: 1000
  scheduledSparkApplicationTimestampPrecision: nanos
  uiService: {enable: true}
  uiIngress:
    enable: false
    urlFormat: ""
    ingressClassName: ""
    tls: []
    annotations: {}
  batchScheduler:
    enable: false
    default: ""
    kubeSchedulerNames: []
  driverPodDisruptionBudget: {enable: false}
  metrics:
    prefix: ""
    labels: ""
    jobSubmitLatencyBuckets: ""
    jobStartLatencyBuckets: ""

# What Spark drivers run as, in each workload namespace.
workloadResources:
  namespaces:
    create: true
    # Watch exactly these namespaces.
    overrideWatchedNamespaces: true
    # Empty means the release's namespace. Add "*" to watch all.
    data: []
    # Also watch the namespaces that match this label selector, such as "spark=enabled". They bring their own accounts.
    selector: ""
  serviceAccount: {create: true, name: spark}
  role: {create: false, name: spark-workload-role}
  clusterRole: {create: true, name: spark-workload-clusterrole}
  # Binds the ClusterRole if that is created, else the Role. Never cluster-wide.
  roleBinding: {create: true, name: spark-workload-rolebinding}
  extraRules: []
  # Resources that run nothing; the operator fails its liveness probe when it stops seeing them change.
  sparkApplicationSentinel:
    create: false
    name: spark-app-sentinel
    sentinelNamespaces: {data: []}
  sparkClusterSentinel:
    create: false
    name: spark-cluster-sentinel
    sentinelNamespaces: {data: []}
  labels:
    app.kubernetes.io/component: spark-workload
  annotations:
    # Running jobs outlive an uninstall, and need their account.
    helm.sh/resource-policy: keep

operatorConfiguration:
  # Settings, which outrank those that the chart derives. See docs/settings.md.
  spark-operator.properties: ""
  configMap:
    labels: {}
    annotations: {}
  dynamicConfig:
    enabled: false
    # configMap or file
    source: configMap
    # Create the ConfigMap of overrides from data.
    create: false
    data: {}
    annotations:
      helm.sh/resource-policy: keep
