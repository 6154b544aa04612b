# Stands in for Kubeflow's chart: the objects and values that the migration page names.
apiVersion: v2
name: spark-operator
version: 0.0.0
