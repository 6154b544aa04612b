//go:build cluster

package kueue_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"strconv"
	"sync"
	"time"

	"github.com/magiconair/properties"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// playSpark adds to a policy what a driver does: once it runs, it creates its executors, once.
// The fake kubelet handles one change of a pod at a time, so no executor appears after its driver
// has been reported as ended.
func playSpark(policy cluster.Policy) cluster.Policy {
	var started sync.Map
	return func(pod *corev1.Pod) cluster.Step {
		if _, done := started.Load(pod.UID); done || pod.Labels["spark-role"] != "driver" || pod.Status.Phase != corev1.PodRunning {
			return policy(pod)
		}
		if startExecutors(pod) != nil {
			// The pod comes before its ConfigMaps, and Kueue's webhook may be down.
			time.AfterFunc(200*time.Millisecond, func() { annotate(pod, "retried", time.Now().String()) })
			return nil
		}
		started.Store(pod.UID, true)
		return policy(pod)
	}
}

// annotate makes the fake kubelet look at a pod again.
func annotate(pod *corev1.Pod, key, value string) {
	changed := pod.DeepCopy()
	metav1.SetMetaDataAnnotation(&changed.ObjectMeta, key, value)
	_ = plane.Client.Patch(context.Background(), changed, client.MergeFrom(pod)) // The pod may be gone.
}

// startExecutors builds executors from nothing but the files that the driver was given.
func startExecutors(driver *corev1.Pod) error {
	conf, files, err := driverConf(driver)
	if err != nil {
		return err
	}
	var pod corev1.Pod
	if file, ok := conf.Get("spark.kubernetes.executor.podTemplateFile"); ok {
		if err := yaml.Unmarshal([]byte(files[path.Base(file)]), &pod); err != nil {
			return err
		}
	}
	add := func(to map[string]string, prefix string) map[string]string {
		merged := conf.FilterStripPrefix("spark.kubernetes." + prefix).Map()
		maps.Insert(merged, maps.All(to))
		return merged
	}
	pod.Namespace = driver.Namespace
	pod.Labels = add(pod.Labels, "executor.label.")
	pod.Labels["spark-role"], pod.Labels["spark-app-selector"] = "executor", driver.Labels["spark-app-selector"]
	pod.Annotations = add(pod.Annotations, "executor.annotation.")
	pod.Spec.NodeSelector = add(add(pod.Spec.NodeSelector, "executor.node.selector."), "node.selector.")
	pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Pod", Name: driver.Name, UID: driver.UID, Controller: new(true)}}
	pod.Spec.RestartPolicy = corev1.RestartPolicyNever
	pod.Spec.Containers = []corev1.Container{{Name: "spark-kubernetes-executor", Image: "spark", Resources: corev1.ResourceRequirements{
		Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(conf.GetString("spark.executor.cores", "1"))},
	}}}
	for id := 1; id <= conf.GetInt("spark.executor.instances", 0); id++ {
		executor := pod.DeepCopy()
		executor.Name, executor.Labels["spark-exec-id"] = fmt.Sprintf("exec-%d-%s", id, driver.UID), strconv.Itoa(id)
		if err := client.IgnoreAlreadyExists(plane.Client.Create(context.Background(), executor)); err != nil {
			return err
		}
	}
	return nil
}

// driverConf returns a driver's Spark properties, and all the files of its ConfigMaps by name.
func driverConf(driver *corev1.Pod) (*properties.Properties, map[string]string, error) {
	files := map[string]string{}
	for _, volume := range driver.Spec.Volumes {
		if volume.ConfigMap == nil {
			continue
		}
		var source corev1.ConfigMap
		if err := plane.Client.Get(context.Background(), client.ObjectKey{Namespace: driver.Namespace, Name: volume.ConfigMap.Name}, &source); err != nil {
			return nil, nil, err
		}
		maps.Copy(files, source.Data)
		for _, item := range volume.ConfigMap.Items {
			files[cmp.Or(item.Path, item.Key)] = source.Data[item.Key]
		}
	}
	if files["spark.properties"] == "" {
		return nil, nil, errors.New("the driver has no spark.properties")
	}
	conf, err := (&properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}).LoadBytes([]byte(files["spark.properties"]))
	return conf, files, err
}
