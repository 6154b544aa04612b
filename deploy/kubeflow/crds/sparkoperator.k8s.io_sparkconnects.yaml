---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    api-approved.kubernetes.io: unapproved superset of the definition by Kubeflow
    controller-gen.kubebuilder.io/version: v0.23.0
  name: sparkconnects.sparkoperator.k8s.io
spec:
  group: sparkoperator.k8s.io
  names:
    kind: SparkConnect
    listKind: SparkConnectList
    plural: sparkconnects
    shortNames:
    - sparkconn
    singular: sparkconnect
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.state
      name: Status
      type: string
    - jsonPath: .status.server.podName
      name: PodName
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: 'SparkConnect keeps a Spark Connect server running: one pod,
          which starts its executors, behind a Service.'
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
            description: What to run. An edit replaces the server, which ends its
              sessions.
            properties:
              deps:
                description: Libraries that the server fetches.
                properties:
                  excludePackages:
                    description: What to leave out of the packages' dependencies,
                      each as GROUP:ARTIFACT.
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
                  repositories:
                    description: Further Maven repositories.
                    items:
                      type: string
                    type: array
                type: object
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
                  coreLimit:
                    description: The CPU limit.
                    x-kubernetes-preserve-unknown-fields: true
                  coreRequest:
                    description: The CPU request, such as 2 or 500m.
                    x-kubernetes-preserve-unknown-fields: true
                  cores:
                    description: Spark's cores, and the CPU request unless coreRequest
                      is set.
                    format: int32
                    minimum: 1
                    type: integer
                  gpu:
                    description: The container's GPUs. Spark finds them by a discovery
                      script or plugin, which sparkConf must name.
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
                  instances:
                    description: How many there are. The default is Spark's, 2.
                    format: int32
                    minimum: 0
                    type: integer
                  memory:
                    description: The heap, such as 512m. The server's container takes
                      its memory from the template.
                    type: string
                  template:
                    description: A core/v1 PodTemplateSpec that the other fields are
                      added to.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              hadoopConf:
                additionalProperties:
                  type: string
                description: Hadoop properties, without the prefix "spark.hadoop.".
                type: object
              image:
                description: The image of the server and the executors. A template's
                  image wins over it.
                type: string
              server:
                description: The server's pod and Service.
                properties:
                  coreLimit:
                    description: The CPU limit.
                    x-kubernetes-preserve-unknown-fields: true
                  coreRequest:
                    description: The CPU request, such as 2 or 500m.
                    x-kubernetes-preserve-unknown-fields: true
                  cores:
                    description: Spark's cores, and the CPU request unless coreRequest
                      is set.
                    format: int32
                    minimum: 1
                    type: integer
                  gpu:
                    description: The container's GPUs. Spark finds them by a discovery
                      script or plugin, which sparkConf must name.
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
                  memory:
                    description: The heap, such as 512m. The server's container takes
                      its memory from the template.
                    type: string
                  service:
                    description: A core/v1 Service to use in place of NAME-server.
                      The operator sets its ports, and adds to its selector.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  template:
                    description: A core/v1 PodTemplateSpec that the other fields are
                      added to.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              sparkConf:
                additionalProperties:
                  type: string
                description: Spark properties. Values are strings, so quote numbers
                  and booleans.
                type: object
              sparkVersion:
                description: The Spark version in the image, such as 4.1.0.
                type: string
              suspend:
                description: While true, the server has no pods. Its Service stays.
                  Only Firesteel has this field.
                type: boolean
            required:
            - executor
            - server
            - sparkVersion
            type: object
          status:
            description: What the operator has done and seen.
            properties:
              conditions:
                description: ServerPodReady, whose message gives the cause of any
                  other state than Ready, and the standard conditions.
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
              executors:
                additionalProperties:
                  format: int64
                  type: integer
                description: The number of executor pods by their phase, in lower
                  case.
                type: object
              firesteel:
                description: The operator's own record. Its form may change.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              lastUpdateTime:
                description: When this status last changed.
                type: string
              observedGeneration:
                description: The generation of the spec that this status follows from.
                format: int64
                type: integer
              server:
                description: The server's pod and Service.
                properties:
                  podIp:
                    description: That pod's address.
                    type: string
                  podName:
                    description: Its pod.
                    type: string
                  serviceName:
                    description: Its Service.
                    type: string
                type: object
              startTime:
                description: When an operator first saw the resource.
                type: string
              state:
                description: Ready, NotReady, or Failed for a spec that cannot run
                  and a server that cannot start or keeps exiting.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
