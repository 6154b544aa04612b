package kubeflow

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
)

// readVolumes keeps the last of each name.
func (t *translation) readVolumes() {
	at, indexes := specField("volumes"), map[string]int{}
	for i, volume := range decodeEach[corev1.Volume](t.spec.Volumes, at, &t.report) {
		if earlier, repeated := indexes[volume.Name]; repeated {
			t.report.Warn(t.volumes[earlier].At, volume.Name, "has no effect, because a later volume has that name", "remove one of them")
			t.volumes[earlier] = render.Volume{Volume: volume, At: at.Index(i)}
			continue
		}
		indexes[volume.Name], t.volumes = len(t.volumes), append(t.volumes, render.Volume{Volume: volume, At: at.Index(i)})
	}
}

func (t *translation) mountVolumes(role string, a *render.Amendment) {
	fields, main := podFields(t.spec, role), sparkContainer(a)
	confFolder := func(field, configMap, volume, folder, variable string) {
		if configMap != "" {
			t.mountConfigMap(a, configMap, volume, folder, specField(field))
			main.Env = append(main.Env, corev1.EnvVar{Name: variable, Value: folder})
		}
	}
	confFolder("hadoopConfigMap", t.spec.HadoopConfigMap, "hadoop-configmap-volume", "/etc/hadoop/conf", "HADOOP_CONF_DIR")
	confFolder("sparkConfigMap", t.spec.SparkConfigMap, "spark-configmap-volume", "/etc/spark/conf", "SPARK_CONF_DIR")
	for i, mount := range fields.ConfigMaps {
		t.mountConfigMap(a, mount.Name, configMapVolume(mount.Name), mount.Path, specField(role, "configMaps").Index(i))
	}

	offered, indexes := slices.Clone(t.volumes), make(map[string]int, len(t.volumes))
	for i, volume := range offered {
		indexes[volume.Name] = i
	}
	at := specField(role, "volumeMounts")
	for i, mount := range decodeEach[corev1.VolumeMount](fields.VolumeMounts, at, &t.report) {
		switch index, found := indexes[mount.Name]; {
		case !found:
			t.report.Warn(at.Index(i), mount.Name, "has no effect, because spec.volumes has no volume of that name", "add the volume, or remove the mount")
		case strings.HasPrefix(mount.Name, submit.ScratchPrefix):
			t.setScratchVolume(role, offered[index], mount, at.Index(i))
		default:
			main.VolumeMounts, offered[index].MountAt = append(main.VolumeMounts, mount), at.Index(i)
		}
	}
	a.Volumes = append(a.Volumes, offered...)
}

func (t *translation) mountConfigMap(a *render.Amendment, configMap, volume, folder string, at problem.Path) {
	if len(validation.IsDNS1123Subdomain(configMap)) > 0 {
		t.report.Refuse(at, configMap, "not the name of a ConfigMap", `use lower-case letters, digits, "-" and "."`)
		return
	}
	main := sparkContainer(a)
	main.VolumeMounts = append(main.VolumeMounts, corev1.VolumeMount{Name: volume, MountPath: folder, ReadOnly: true})
	if key := [2]string{a.At[1], volume}; !t.mounted[key] {
		t.mounted[key] = true
		source := corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: configMap}}}
		a.Volumes = append(a.Volumes, render.Volume{Volume: corev1.Volume{Name: volume, VolumeSource: source}, At: at, MountAt: at})
	}
}

// configMapVolume names a ConfigMap's volume. Sidecars mount it by this name.
func configMapVolume(configMap string) string {
	const suffix = "-vol"
	if name := configMap + suffix; len(validation.IsDNS1123Label(name)) == 0 {
		return name
	}
	digest := sha256.Sum256([]byte(configMap))
	end := "-" + hex.EncodeToString(digest[:4]) + suffix
	start := configMap[:min(len(configMap), validation.DNS1123LabelMaxLength-len(end))]
	return strings.TrimRight(strings.ReplaceAll(start, ".", "-"), "-") + end
}

// setScratchVolume writes a volume as settings, since Spark must see it to keep its scratch files there.
func (t *translation) setScratchVolume(role string, volume render.Volume, mount corev1.VolumeMount, mountAt problem.Path) {
	var kind string
	var options map[string]string
	switch source := volume.VolumeSource; {
	case source.EmptyDir != nil:
		kind, options = "emptyDir", map[string]string{"medium": string(source.EmptyDir.Medium)}
		if limit := source.EmptyDir.SizeLimit; limit != nil {
			options["sizeLimit"] = limit.String()
		}
	case source.HostPath != nil:
		kind, options = "hostPath", map[string]string{"path": source.HostPath.Path, "type": string(ptr.Deref(source.HostPath.Type, ""))}
	case source.NFS != nil:
		kind, options = "nfs", map[string]string{"path": source.NFS.Path, "server": source.NFS.Server}
	case source.PersistentVolumeClaim != nil:
		kind, options = "persistentVolumeClaim", map[string]string{"claimName": source.PersistentVolumeClaim.ClaimName}
	default:
		t.report.Refuse(volume.At, volume.Name, "a volume of this name must be an emptyDir, hostPath, nfs or persistentVolumeClaim",
			"move the volume and its mount to "+specField(role, "template").String())
		return
	}
	stem := roleKey(role, "volumes."+kind+"."+volume.Name+".")
	if earlier := t.conf.Origins[stem+"mount.path"]; earlier != nil {
		t.report.Warn(earlier, volume.Name, "has no effect, because Spark mounts such a volume once", "remove one of the mounts")
	}
	t.conf.Values[stem+"mount.path"], t.conf.Origins[stem+"mount.path"] = mount.MountPath, mountAt
	t.conf.Set(stem+"mount.subPath", mount.SubPath, mountAt.Child("subPath"))
	t.conf.Set(stem+"mount.subPathExpr", mount.SubPathExpr, mountAt.Child("subPathExpr"))
	if mount.ReadOnly {
		t.conf.Set(stem+"mount.readOnly", "true", mountAt.Child("readOnly"))
	}
	for option, value := range options {
		t.conf.Set(stem+"options."+option, value, volume.At.Child(kind, option))
		if _, set := t.conf.Values[stem+"options."+option]; !set {
			t.conf.Origins[stem+"options."+option] = volume.At.Child(kind, option) // in case it is required
		}
	}
}
