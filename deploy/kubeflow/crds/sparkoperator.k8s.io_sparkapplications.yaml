---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    api-approved.kubernetes.io: unapproved superset of the definition by Kubeflow
    controller-gen.kubebuilder.io/version: v0.23.0
  name: sparkapplications.sparkoperator.k8s.io
spec:
  group: sparkoperator.k8s.io
  names:
    kind: SparkApplication
    listKind: SparkApplicationList
    plural: sparkapplications
    shortNames:
    - sparkapp
    singular: sparkapplication
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.suspend
      name: Suspend
      type: boolean
    - jsonPath: .status.applicationState.state
      name: Status
      type: string
    - jsonPath: .status.executionAttempts
      name: Attempts
      type: string
    - jsonPath: .status.lastSubmissionAttemptTime
      name: Start
      type: string
    - jsonPath: .status.terminationTime
      name: Finish
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: 'SparkApplication runs one Spark job: a driver pod, which starts
          its executors.'
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: What to run. An edit runs the job again, even after its end,
              unless it is to suspend or timeToLiveSeconds.
            properties:
              arguments:
                description: The arguments of the main class or file.
                items:
                  type: string
                type: array
              batchScheduler:
                description: The scheduler of all pods, such as volcano or yunikorn.
                type: string
              batchSchedulerOptions:
                description: What the batch scheduler is told about the job.
                properties:
                  priorityClassName:
                    description: The PodGroup's priority class, for Volcano.
                    type: string
                  queue:
                    description: The queue, for Volcano and YuniKorn.
                    type: string
                  resources:
                    description: A core/v1 ResourceList that replaces the PodGroup's
                      computed minResources, for Volcano.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              deps:
                description: Libraries and files that the job needs.
                properties:
                  archives:
                    description: Archives to unpack in each working directory.
                    items:
                      type: string
                    type: array
                  excludePackages:
                    description: What to leave out of the packages' dependencies,
                      each as GROUP:ARTIFACT.
                    items:
                      type: string
                    type: array
                  files:
                    description: Files for each working directory.
                    items:
                      type: string
                    type: array
                  jars:
                    description: Jars for the class path.
                    items:
                      type: string
                    type: array
                  packages:
                    description: Maven packages, each as GROUP:ARTIFACT:VERSION.
                    items:
                      type: string
                    type: array
                  pyFiles:
                    description: Files for Python's path.
                    items:
                      type: string
                    type: array
                  repositories:
                    description: Further Maven repositories.
                    items:
                      type: string
                    type: array
                type: object
              driver:
                description: The driver pod.
                properties:
                  affinity:
                    description: A core/v1 Affinity.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  annotations:
                    additionalProperties:
                      type: string
                    description: The pod's annotations.
                    type: object
                  configMaps:
                    description: ConfigMaps to mount.
                    items:
                      description: ConfigMapMount is a ConfigMap as a folder.
                      properties:
                        name:
                          description: The ConfigMap.
                          type: string
                        path:
                          description: The folder.
                          type: string
                      required:
                      - name
                      - path
                      type: object
                    type: array
                  coreLimit:
                    description: The CPU limit.
                    type: string
                  coreRequest:
                    description: The CPU request, such as 500m.
                    type: string
                  cores:
                    description: Spark's cores, and the CPU request unless coreRequest
                      is set. The default is 1.
                    format: int32
                    minimum: 1
                    type: integer
                  dnsConfig:
                    description: A core/v1 PodDNSConfig.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  env:
                    description: core/v1 EnvVars of Spark's container.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  envFrom:
                    description: core/v1 EnvFromSources of Spark's container.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  envSecretKeyRefs:
                    additionalProperties:
                      description: SecretKey is one value of a Secret.
                      properties:
                        key:
                          description: The key in it.
                          type: string
                        name:
                          description: The Secret.
                          type: string
                      required:
                      - key
                      - name
                      type: object
                    description: Variables of Spark's container whose values are in
                      Secrets, by name.
                    type: object
                  envVars:
                    additionalProperties:
                      type: string
                    description: Variables of Spark's container, by name.
                    type: object
                  gpu:
                    description: The container's GPUs.
                    properties:
                      name:
                        description: The resource's name, such as nvidia.com/gpu.
                        type: string
                      quantity:
                        description: How many each pod gets.
                        format: int64
                        type: integer
                    required:
                    - name
                    - quantity
                    type: object
                  hostAliases:
                    description: core/v1 HostAliases.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  hostNetwork:
                    description: Puts the pod on its node's network.
                    type: boolean
                  image:
                    description: Replaces spec.image.
                    type: string
                  initContainers:
                    description: core/v1 Containers that run before Spark's.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  javaOptions:
                    description: Further options of the JVM.
                    type: string
                  kubernetesMaster:
                    description: The address at which the driver finds the API server.
                    type: string
                  labels:
                    additionalProperties:
                      type: string
                    description: The pod's labels, on top of the application's own.
                    type: object
                  lifecycle:
                    description: The core/v1 Lifecycle of Spark's container.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  memory:
                    description: The heap, such as 512m. The default is 1g.
                    type: string
                  memoryLimit:
                    description: The container's memory limit. Only for the driver.
                    type: string
                  memoryOverhead:
                    description: What the pod gets on top of the heap.
                    type: string
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: The node labels that the pod requires.
                    type: object
                  podName:
                    description: The pod's name. The default is NAME-driver.
                    type: string
                  podSecurityContext:
                    description: A core/v1 PodSecurityContext.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  ports:
                    description: Further ports of Spark's container.
                    items:
                      description: Port is a port of a container.
                      properties:
                        containerPort:
                          description: Its number.
                          format: int32
                          type: integer
                        name:
                          description: Its name.
                          type: string
                        protocol:
                          description: TCP, UDP or SCTP.
                          type: string
                      required:
                      - containerPort
                      - name
                      - protocol
                      type: object
                    type: array
                  priorityClassName:
                    description: The pod's PriorityClass.
                    type: string
                  schedulerName:
                    description: The pod's scheduler. spec.batchScheduler wins over
                      it.
                    type: string
                  secrets:
                    description: Secrets to mount.
                    items:
                      description: SecretMount is a Secret as a folder.
                      properties:
                        name:
                          description: The Secret.
                          type: string
                        path:
                          description: The folder.
                          type: string
                        secretType:
                          description: GCPServiceAccount and HadoopDelegationToken
                            also set the variable that names the file. Generic sets
                            none.
                          type: string
                      required:
                      - name
                      - path
                      - secretType
                      type: object
                    type: array
                  securityContext:
                    description: The core/v1 SecurityContext of Spark's container.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  serviceAccount:
                    description: The pod's service account.
                    type: string
                  serviceAnnotations:
                    additionalProperties:
                      type: string
                    description: Annotations for that Service.
                    type: object
                  serviceLabels:
                    additionalProperties:
                      type: string
                    description: Labels for the Service by which executors reach the
                      driver.
                    type: object
                  shareProcessNamespace:
                    description: Lets the pod's containers see each other's processes.
                    type: boolean
                  sidecars:
                    description: core/v1 Containers that run beside Spark's.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  template:
                    description: A core/v1 PodTemplateSpec that Spark's settings and
                      the other fields are added to.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  terminationGracePeriodSeconds:
                    description: How long the pod has to stop.
                    format: int64
                    type: integer
                  tolerations:
                    description: core/v1 Tolerations.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  volumeMounts:
                    description: core/v1 VolumeMounts of spec.volumes. Spark keeps
                      its scratch files in those named spark-local-dir-*.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
              driverIngressOptions:
                description: Further ports of the driver, each with a Service and
                  an Ingress.
                items:
                  description: DriverIngress describes how a further port of the driver
                    is reached.
                  properties:
                    ingressAnnotations:
                      additionalProperties:
                        type: string
                      description: The Ingress's annotations.
                      type: object
                    ingressTLS:
                      description: The Ingress's certificates.
                      items:
                        description: IngressTLS is a certificate of an Ingress.
                        properties:
                          hosts:
                            description: The hosts that it is for.
                            items:
                              type: string
                            type: array
                          secretName:
                            description: The Secret that holds it.
                            type: string
                        type: object
                      type: array
                    ingressURLFormat:
                      description: The Ingress's URL. {{$appName}}, {{$appNamespace}}
                        and {{$appId}} are filled in.
                      type: string
                    serviceAnnotations:
                      additionalProperties:
                        type: string
                      description: The Service's annotations.
                      type: object
                    serviceLabels:
                      additionalProperties:
                        type: string
                      description: The Service's labels.
                      type: object
                    servicePort:
                      description: The port, of both the Service and the driver.
                      format: int32
                      type: integer
                    servicePortName:
                      description: That port's name.
                      type: string
                    serviceType:
                      description: The Service's type. The default is ClusterIP.
                      type: string
                  required:
                  - servicePort
                  - servicePortName
                  type: object
                type: array
              driverPodDisruptionBudget:
                description: Keeps drains from evicting the driver, if the operator's
                  settings allow that.
                type: boolean
              dynamicAllocation:
                description: Lets the number of executors follow the work.
                properties:
                  enabled:
                    description: Without it, the other fields have no effect.
                    type: boolean
                  initialExecutors:
                    description: The executors at the start.
                    format: int32
                    type: integer
                  maxExecutors:
                    description: The most executors.
                    format: int32
                    type: integer
                  minExecutors:
                    description: The fewest executors.
                    format: int32
                    type: integer
                  shuffleTrackingEnabled:
                    description: Keeps executors that hold shuffle data. The default
                      is true.
                    type: boolean
                  shuffleTrackingTimeout:
                    description: How long they are kept for it, in milliseconds.
                    format: int64
                    type: integer
                type: object
              executor:
                description: The executor pods.
                properties:
                  affinity:
                    description: A core/v1 Affinity.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  annotations:
                    additionalProperties:
                      type: string
                    description: The pod's annotations.
                    type: object
                  configMaps:
                    description: ConfigMaps to mount.
                    items:
                      description: ConfigMapMount is a ConfigMap as a folder.
                      properties:
                        name:
                          description: The ConfigMap.
                          type: string
                        path:
                          description: The folder.
                          type: string
                      required:
                      - name
                      - path
                      type: object
                    type: array
                  coreLimit:
                    description: The CPU limit.
                    type: string
                  coreRequest:
                    description: The CPU request, such as 500m.
                    type: string
                  cores:
                    description: Spark's cores, and the CPU request unless coreRequest
                      is set. The default is 1.
                    format: int32
                    minimum: 1
                    type: integer
                  deleteOnTermination:
                    description: Whether the driver deletes an executor's pod once
                      it has ended.
                    type: boolean
                  dnsConfig:
                    description: A core/v1 PodDNSConfig.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  env:
                    description: core/v1 EnvVars of Spark's container.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  envFrom:
                    description: core/v1 EnvFromSources of Spark's container.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  envSecretKeyRefs:
                    additionalProperties:
                      description: SecretKey is one value of a Secret.
                      properties:
                        key:
                          description: The key in it.
                          type: string
                        name:
                          description: The Secret.
                          type: string
                      required:
                      - key
                      - name
                      type: object
                    description: Variables of Spark's container whose values are in
                      Secrets, by name.
                    type: object
                  envVars:
                    additionalProperties:
                      type: string
                    description: Variables of Spark's container, by name.
                    type: object
                  gpu:
                    description: The container's GPUs.
                    properties:
                      name:
                        description: The resource's name, such as nvidia.com/gpu.
                        type: string
                      quantity:
                        description: How many each pod gets.
                        format: int64
                        type: integer
                    required:
                    - name
                    - quantity
                    type: object
                  hostAliases:
                    description: core/v1 HostAliases.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  hostNetwork:
                    description: Puts the pod on its node's network.
                    type: boolean
                  image:
                    description: Replaces spec.image.
                    type: string
                  initContainers:
                    description: core/v1 Containers that run before Spark's.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  instances:
                    description: How many there are. The default is 1.
                    format: int32
                    minimum: 1
                    type: integer
                  javaOptions:
                    description: Further options of the JVM.
                    type: string
                  labels:
                    additionalProperties:
                      type: string
                    description: The pod's labels, on top of the application's own.
                    type: object
                  lifecycle:
                    description: The core/v1 Lifecycle of Spark's container.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  memory:
                    description: The heap, such as 512m. The default is 1g.
                    type: string
                  memoryLimit:
                    description: The container's memory limit. Only for the driver.
                    type: string
                  memoryOverhead:
                    description: What the pod gets on top of the heap.
                    type: string
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: The node labels that the pod requires.
                    type: object
                  podSecurityContext:
                    description: A core/v1 PodSecurityContext.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  ports:
                    description: Further ports of Spark's container.
                    items:
                      description: Port is a port of a container.
                      properties:
                        containerPort:
                          description: Its number.
                          format: int32
                          type: integer
                        name:
                          description: Its name.
                          type: string
                        protocol:
                          description: TCP, UDP or SCTP.
                          type: string
                      required:
                      - containerPort
                      - name
                      - protocol
                      type: object
                    type: array
                  priorityClassName:
                    description: The pod's PriorityClass.
                    type: string
                  schedulerName:
                    description: The pod's scheduler. spec.batchScheduler wins over
                      it.
                    type: string
                  secrets:
                    description: Secrets to mount.
                    items:
                      description: SecretMount is a Secret as a folder.
                      properties:
                        name:
                          description: The Secret.
                          type: string
                        path:
                          description: The folder.
                          type: string
                        secretType:
                          description: GCPServiceAccount and HadoopDelegationToken
                            also set the variable that names the file. Generic sets
                            none.
                          type: string
                      required:
                      - name
                      - path
                      - secretType
                      type: object
                    type: array
                  securityContext:
                    description: The core/v1 SecurityContext of Spark's container.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  serviceAccount:
                    description: The pod's service account.
                    type: string
                  shareProcessNamespace:
                    description: Lets the pod's containers see each other's processes.
                    type: boolean
                  sidecars:
                    description: core/v1 Containers that run beside Spark's.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  template:
                    description: A core/v1 PodTemplateSpec that Spark's settings and
                      the other fields are added to.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  terminationGracePeriodSeconds:
                    description: How long the pod has to stop.
                    format: int64
                    type: integer
                  tolerations:
                    description: core/v1 Tolerations.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  volumeMounts:
                    description: core/v1 VolumeMounts of spec.volumes. Spark keeps
                      its scratch files in those named spark-local-dir-*.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
              failureRetries:
                description: Has no effect. Use restartPolicy.
                format: int32
                type: integer
              hadoopConf:
                additionalProperties:
                  type: string
                description: Hadoop properties, without the prefix "spark.hadoop.".
                type: object
              hadoopConfigMap:
                description: A ConfigMap to mount at /etc/hadoop/conf, as HADOOP_CONF_DIR.
                type: string
              image:
                description: The image of the driver and the executors. {{SPARK_VERSION}}
                  stands for sparkVersion.
                type: string
              imagePullPolicy:
                description: When nodes pull the image. sparkConf wins over it.
                type: string
              imagePullSecrets:
                description: The Secrets with which nodes pull the image. sparkConf
                  wins over them.
                items:
                  type: string
                type: array
              mainApplicationFile:
                description: The main jar, Python file or R file, as a URI that the
                  driver can read.
                type: string
              mainClass:
                description: The class that starts a JVM application.
                type: string
              managedBy:
                description: Who runs it. With kueue.x-k8s.io/multikueue, this cluster's
                  operator leaves it alone. It cannot change.
                enum:
                - sparkoperator.k8s.io/spark-operator
                - kueue.x-k8s.io/multikueue
                type: string
                x-kubernetes-validations:
                - message: managedBy cannot change; delete the resource and create
                    it again
                  rule: self == oldSelf
              memoryOverheadFactor:
                description: The share of the heap that each pod gets on top of it,
                  such as "0.2". sparkConf wins over it.
                type: string
              mode:
                default: cluster
                description: Where the driver runs. Only cluster is supported.
                enum:
                - cluster
                - client
                type: string
              monitoring:
                description: Metrics for Prometheus.
                properties:
                  exposeDriverMetrics:
                    description: Runs the exporter in the driver.
                    type: boolean
                  exposeExecutorMetrics:
                    description: Runs the exporter in the executors.
                    type: boolean
                  metricsProperties:
                    description: The text of Spark's metrics.properties. The default
                      sends metrics to JMX.
                    type: string
                  metricsPropertiesFile:
                    description: A metrics.properties in the image, to use instead.
                    type: string
                  prometheus:
                    description: Prometheus' JMX exporter. Without it, the other fields
                      have no effect.
                    properties:
                      configFile:
                        description: A configuration in the image, to use instead.
                        type: string
                      configuration:
                        description: The text of the exporter's configuration.
                        type: string
                      jmxExporterJar:
                        description: The path of the exporter's jar in the image.
                        type: string
                      port:
                        description: The port that it listens on. The default is 8090.
                        format: int32
                        maximum: 49151
                        minimum: 1024
                        type: integer
                      portName:
                        description: That port's name. The default is jmx-exporter.
                        type: string
                    required:
                    - jmxExporterJar
                    type: object
                required:
                - exposeDriverMetrics
                - exposeExecutorMetrics
                type: object
              nodeSelector:
                additionalProperties:
                  type: string
                description: The node labels that all pods require. It excludes a
                  nodeSelector under driver or executor.
                type: object
              proxyUser:
                description: The user that the driver impersonates.
                type: string
              pythonVersion:
                description: Python's major version. sparkConf wins over it.
                enum:
                - "2"
                - "3"
                type: string
              restartPolicy:
                description: Whether and when the job runs again.
                properties:
                  onFailureRetries:
                    description: How often a failed driver is retried. The default
                      is 0.
                    format: int32
                    minimum: 0
                    type: integer
                  onFailureRetryInterval:
                    description: The seconds from an attempt's start to its retry,
                      times the submissions so far. The default is 5.
                    format: int64
                    minimum: 1
                    type: integer
                  onSubmissionFailureRetries:
                    description: How often a driver that could not be created is retried.
                      The default is 0.
                    format: int32
                    minimum: 0
                    type: integer
                  onSubmissionFailureRetryInterval:
                    description: As onFailureRetryInterval, for those retries.
                    format: int64
                    minimum: 1
                    type: integer
                  type:
                    description: Never, the default; OnFailure, within the limits
                      here; or Always, without a limit and also after a success.
                    enum:
                    - Never
                    - Always
                    - OnFailure
                    type: string
                type: object
              retryInterval:
                description: Has no effect. Use restartPolicy.
                format: int64
                type: integer
              sparkConf:
                additionalProperties:
                  type: string
                description: Spark properties. Values are strings, so quote numbers
                  and booleans.
                type: object
              sparkConfigMap:
                description: A ConfigMap to mount at /etc/spark/conf, as SPARK_CONF_DIR.
                  A spark-defaults.conf in it is not read.
                type: string
              sparkUIOptions:
                description: The Service and the Ingress of the Spark UI.
                properties:
                  ingressAnnotations:
                    additionalProperties:
                      type: string
                    description: The Ingress's annotations.
                    type: object
                  ingressTLS:
                    description: The Ingress's certificates.
                    items:
                      description: IngressTLS is a certificate of an Ingress.
                      properties:
                        hosts:
                          description: The hosts that it is for.
                          items:
                            type: string
                          type: array
                        secretName:
                          description: The Secret that holds it.
                          type: string
                      type: object
                    type: array
                  serviceAnnotations:
                    additionalProperties:
                      type: string
                    description: The Service's annotations.
                    type: object
                  serviceLabels:
                    additionalProperties:
                      type: string
                    description: The Service's labels.
                    type: object
                  servicePort:
                    description: The Service's port. The default is 4040.
                    format: int32
                    type: integer
                  servicePortName:
                    description: That port's name. The default is spark-driver-ui-port.
                    type: string
                  serviceType:
                    description: The Service's type. The default is ClusterIP.
                    type: string
                type: object
              sparkVersion:
                description: The Spark version in the image, such as 4.1.0.
                type: string
              suspend:
                description: While true, the application does not start, and a running
                  one loses its pods.
                type: boolean
              timeToLiveSeconds:
                description: How long after its end the application is deleted. 0
                  is at once.
                format: int64
                type: integer
              type:
                description: 'The job''s language. For information only: the ending
                  of mainApplicationFile decides.'
                enum:
                - Java
                - Python
                - Scala
                - R
                type: string
              volumes:
                description: core/v1 Volumes. A pod gets those that its containers
                  mount.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
            required:
            - driver
            - executor
            - mainApplicationFile
            - sparkVersion
            - type
            type: object
            x-kubernetes-validations:
            - message: managedBy cannot change; delete the resource and create it
                again
              rule: has(oldSelf.managedBy) == has(self.managedBy)
          status:
            description: What the operator has done and seen.
            properties:
              applicationState:
                description: The state, in Kubeflow's words.
                properties:
                  errorMessage:
                    description: Why it has failed.
                    type: string
                  state:
                    description: Such as SUBMITTED, RUNNING, COMPLETED or FAILED.
                    type: string
                required:
                - state
                type: object
              conditions:
                description: The standard conditions.
                items:
                  description: Condition is a fact with its cause. It has the fields
                    of a meta/v1 Condition.
                  properties:
                    lastTransitionTime:
                      description: When status last changed, in RFC 3339.
                      type: string
                    message:
                      description: The cause, in a sentence.
                      type: string
                    observedGeneration:
                      description: 'Set only on Complete and Failed, and then to 2147483647:
                        they are final, so they hold for every later generation.'
                      format: int64
                      type: integer
                    reason:
                      description: The cause, in one word.
                      type: string
                    status:
                      description: True or False.
                      type: string
                    type:
                      description: The name of the fact.
                      type: string
                  type: object
                type: array
              driverInfo:
                description: The latest driver, and its UI.
                properties:
                  podName:
                    description: The driver pod.
                    type: string
                  webUIAddress:
                    description: That Service's address, as IP:PORT.
                    type: string
                  webUIIngressAddress:
                    description: That Ingress's URL.
                    type: string
                  webUIIngressName:
                    description: The UI's Ingress.
                    type: string
                  webUIPort:
                    description: That Service's port.
                    format: int32
                    type: integer
                  webUIServiceName:
                    description: The UI's Service.
                    type: string
                type: object
              executionAttempts:
                description: Those of them that created a driver.
                format: int32
                type: integer
              executorState:
                additionalProperties:
                  type: string
                description: The state of each executor, by its pod's name.
                type: object
              firesteel:
                description: The operator's own record. Its form may change.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              lastSubmissionAttemptTime:
                description: When the latest submission began.
                nullable: true
                type: string
              observedGeneration:
                description: The generation of the spec that this status follows from.
                format: int64
                type: integer
              sparkApplicationId:
                description: Spark's ID of the latest attempt.
                type: string
              submissionAttempts:
                description: The submissions since the last edit.
                format: int32
                type: integer
              submissionID:
                description: Identifies the latest submission. Its pods have it as
                  a label.
                type: string
              terminationTime:
                description: When the driver was seen to end.
                nullable: true
                type: string
            type: object
            x-kubernetes-map-type: atomic
        required:
        - spec
        type: object
    selectableFields:
    - jsonPath: .status.applicationState.state
    served: true
    storage: true
    subresources:
      status: {}
