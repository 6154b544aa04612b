# Makes a queue compulsory in each namespace that has the label spark.operator/require-queue=true.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: spark-require-queue
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [spark.apache.org]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [sparkapplications, sparkclusters]
      - apiGroups: [firesteel-operator.github.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [sparkschedules]
      # A ScheduledSparkApplication hands its own labels to its runs.
      - apiGroups: [sparkoperator.k8s.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [sparkapplications, scheduledsparkapplications, sparkconnects]
  variables:
    # The new object first, and then the old one, if there is one.
    - name: fit
      expression: >-
        [object, oldObject].filter(o, o != null).map(o,
          (request.kind.kind == 'SparkSchedule' ? o.?spec.?template.?metadata.?labels : o.?metadata.?labels)[?'kueue.x-k8s.io/queue-name'].orValue('') != '' ||
          !(request.kind.kind in ['SparkSchedule', 'ScheduledSparkApplication']) && !has(o.status) && o.metadata.?labels[?'spark.operator/sentinel'].orValue('') == 'true')
  validations:
    # What is older than the policy can still be changed, or its finalizer would never come off. A sentinel runs nothing.
    - expression: variables.fit[0] || size(variables.fit) == 2 && !variables.fit[1]
      message: >-
        this namespace requires a queue: set the label kueue.x-k8s.io/queue-name,
        in a SparkSchedule under spec.template.metadata.labels
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: spark-require-queue
spec:
  policyName: spark-require-queue
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchLabels: {spark.operator/require-queue: "true"}
