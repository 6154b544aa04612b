package kubeflow

import (
	corev1 "k8s.io/api/core/v1"
)

// Kubeflow's CRDs have written these defaults into the specs that are stored, and ours do not. So the
// first apply of an unchanged manifest after a takeover takes them out, which must not run the job again.

// DropDefault empties a field that holds its default.
func DropDefault[T comparable](field *T, byDefault T) {
	if *field == byDefault {
		*field = *new(T)
	}
}

func dropOptionalDefault[T comparable](field **T, byDefault T) {
	if *field != nil && **field == byDefault {
		*field = nil
	}
}

func plainTemplate(template *corev1.PodTemplateSpec) {
	pod := &template.Spec
	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range containers {
			plainContainer(&containers[i])
		}
	}
	for i := range pod.Volumes {
		plainVolume(&pod.Volumes[i])
	}
}

func plainContainer(container *corev1.Container) {
	for i := range container.Ports {
		DropDefault(&container.Ports[i].Protocol, corev1.ProtocolTCP)
	}
	for i := range container.Env {
		plainVariable(&container.Env[i])
	}
	for _, probe := range []*corev1.Probe{container.StartupProbe, container.LivenessProbe, container.ReadinessProbe} {
		if probe != nil && probe.GRPC != nil {
			dropOptionalDefault(&probe.GRPC.Service, "")
		}
	}
}

func plainVariable(variable *corev1.EnvVar) {
	if from := variable.ValueFrom; from != nil && from.FileKeyRef != nil {
		dropOptionalDefault(&from.FileKeyRef.Optional, false)
	}
}

func plainVolume(volume *corev1.Volume) {
	if disk := volume.AzureDisk; disk != nil {
		dropOptionalDefault(&disk.FSType, "ext4")
		dropOptionalDefault(&disk.ReadOnly, false)
	}
	if iscsi := volume.ISCSI; iscsi != nil {
		DropDefault(&iscsi.ISCSIInterface, "default")
	}
	if rbd := volume.RBD; rbd != nil {
		DropDefault(&rbd.Keyring, "/etc/ceph/keyring")
		DropDefault(&rbd.RBDPool, "rbd")
		DropDefault(&rbd.RadosUser, "admin")
	}
	if scale := volume.ScaleIO; scale != nil {
		DropDefault(&scale.FSType, "xfs")
		DropDefault(&scale.StorageMode, "ThinProvisioned")
	}
}
