package render

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
)

// volumeCheck checks the volumes of one role's pod as Spark finishes it.
type volumeCheck struct {
	*rendering

	role string
	// settings holds the first setting that gives the pod each of its volumes.
	settings func() map[string]string
	// amended holds the fields of those from an amendment.
	amended map[string]Volume
}

func (r *rendering) preflightVolumes(role string, conf map[string]string, template *submit.Template, pod *corev1.PodSpec) {
	c := volumeCheck{r, role, sync.OnceValue(func() map[string]string { return volumeSettings(conf, role) }), r.job.amendment(role).volumeFields()}
	sparkMounts := map[string]bool{}
	if template != nil && len(template.Pod.Spec.Containers) > 0 {
		for _, mount := range template.Pod.Spec.Containers[template.SparkContainer(sparkContainer(pod).Name)].VolumeMounts {
			sparkMounts[mount.Name] = true
		}
	}
	volumes := make(map[string]bool, len(pod.Volumes))
	for _, volume := range pod.Volumes {
		switch name := volume.Name; {
		case len(validation.IsDNS1123Label(name)) > 0:
			r.reject(c.at(name, ""), name, "not a valid volume name", `use at most 63 lower-case letters, digits and "-"`)
		case !volumes[name]:
		case strings.HasPrefix(name, submit.ScratchPrefix) && !sparkMounts[name] && c.settings()[name] == "":
			r.reject(c.at(name, ""), name, "this volume is not mounted in Spark's container, so Spark adds its own scratch volume of the same name", "mount it there, or rename it")
		default:
			r.reject(c.at(name, ""), name, "the pod has two volumes of this name, counting those that Spark adds", "rename one")
		}
		volumes[volume.Name] = true
		if at := c.amended[volume.Name].At; at != nil {
			place{r, at}.volume(&volume.VolumeSource)
		}
		c.checkSource(volume)
	}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		c.checkMounts(container, volumes)
	}
}

// at returns where a volume was written: the given option if settings describe it.
func (c volumeCheck) at(volume, option string) problem.Path {
	if fields, found := c.amended[volume]; found {
		if strings.HasPrefix(option, "options.") && fields.At != nil {
			return fields.At
		}
		return fields.MountAt
	}
	key, found := c.settings()[volume]
	if !found {
		return c.templateField(c.role).Child("spec", "volumes")
	}
	if stem, isVolume := strings.CutSuffix(key, "mount.path"); isVolume && option != "" {
		key = stem + option
	}
	return problem.Conf(key)
}

var hostPathTypes = []string{"Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice"}

func (c volumeCheck) checkSource(volume corev1.Volume) {
	if host := volume.HostPath; host != nil {
		if host.Path == "" || stepsBack(host.Path) {
			c.reject(c.at(volume.Name, "options.path"), host.Path, `a hostPath needs a path without ".."`, "write it like /mnt/data")
		}
		if host.Type != nil && *host.Type != "" && !slices.Contains(hostPathTypes, string(*host.Type)) {
			c.reject(c.at(volume.Name, "options.type"), string(*host.Type), "not a type of hostPath", problem.DidYouMean(string(*host.Type), hostPathTypes, "write "+problem.OneOf(hostPathTypes)))
		}
	}
	if nfs := volume.NFS; nfs != nil && (nfs.Server == "" || !path.IsAbs(nfs.Path)) {
		c.reject(c.at(volume.Name, "options.path"), nfs.Path, "an nfs volume needs a server and an absolute path", "set both")
	}
	if claim := volume.PersistentVolumeClaim; claim != nil && claim.ClaimName == "" {
		c.reject(c.at(volume.Name, "options.claimName"), "", "a persistentVolumeClaim volume needs a claimName", "set it")
	}
}

func (c volumeCheck) checkMounts(container corev1.Container, volumes map[string]bool) {
	paths := make(map[string]string, len(container.VolumeMounts))
	// Backwards, so that the user's mount is blamed and not Spark's, which comes later.
	for _, mount := range slices.Backward(container.VolumeMounts) {
		name := problem.Shorten(mount.Name, maxQuotedName)
		if !volumes[mount.Name] {
			c.reject(c.at(mount.Name, ""), mount.Name, "container "+problem.Shorten(container.Name, maxQuotedName)+" mounts this volume, which the pod lacks", "add the volume")
		}
		if other, taken := paths[mount.MountPath]; mount.MountPath == "" {
			c.reject(c.at(mount.Name, ""), "", name+" is mounted at no path", "give it one")
		} else if taken {
			blamed := mount.Name
			if c.settings()[other] != "" || c.amended[other].MountAt != nil {
				blamed, other = other, blamed
			}
			c.reject(c.at(blamed, ""), mount.MountPath, "two volumes are mounted there, this one and "+problem.Shorten(other, maxQuotedName),
				"mount "+problem.Shorten(blamed, maxQuotedName)+" elsewhere")
		}
		paths[mount.MountPath] = mount.Name
		for _, sub := range [][2]string{{"subPath", mount.SubPath}, {"subPathExpr", mount.SubPathExpr}} {
			if path.IsAbs(sub[1]) || stepsBack(sub[1]) {
				c.reject(c.at(mount.Name, "mount."+sub[0]), sub[1], "the "+sub[0]+" of "+name+" leaves the volume", `write a relative path without ".."`)
			}
		}
	}
}

func stepsBack(file string) bool { return strings.Contains("/"+file+"/", "/../") }

func volumeSettings(conf map[string]string, role string) map[string]string {
	settings, secrets, volumes := map[string]string{}, sparkPrefix+role+".secrets.", sparkPrefix+role+".volumes."
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(conf))) {
		if secret, found := strings.CutPrefix(key, secrets); found {
			settings[secret+"-volume"] = key
		} else if stem, found := strings.CutSuffix(key, ".mount.path"); found && strings.HasPrefix(key, volumes) {
			settings[stem[strings.LastIndexByte(stem, '.')+1:]] = key
		}
	}
	return settings
}
