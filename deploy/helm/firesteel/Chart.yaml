apiVersion: v2
name: firesteel
description: A Kubernetes operator for Apache Spark that serves the spark.apache.org API
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [spark, operator, kueue]
