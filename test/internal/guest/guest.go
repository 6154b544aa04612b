//go:build kubelet && cluster

// Package guest runs a real kubelet and containerd as a node of a test cluster. They change cgroups
// and sysctls, so they run only in an emulated machine, which sees nothing of this one but the
// tests' private loopback.
//
// "make guest-tools" builds its disk, and init.sh is its process 1.
package guest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/isolate"
)

// Name is the name of the Node object.
const Name = "guest"

// Patience bounds a wait for the guest, which is slow on a busy machine.
const Patience = 8 * time.Minute

// Guest is a running machine. What it writes to its disk lasts until PowerOff.
type Guest struct {
	plane   *cluster.Cluster
	qemu    *cluster.Process
	shell   *shell
	console string
}

// Start boots a machine with the stand-in for Spark, and waits until its node takes pods. The
// archives are kept for Import. A cluster has room for one machine, which lasts until PowerOff or
// the end of t.
func Start(t cluster.TB, plane *cluster.Cluster, archives ...string) *Guest {
	t.Helper()
	require.True(t, isolate.Inside(), "the guest runs only in private namespaces: call cluster.Main from TestMain")
	folder := cluster.TempDir(t)
	settings, socket := filepath.Join(folder, "settings.tar"), filepath.Join(folder, "shell")
	disk, err := settingsDisk(plane.User(t, "system:node:"+Name, "system:masters"), built(t, "root/usr/bin/busybox"), archives)
	require.NoError(t, err, "make the settings disk")
	require.NoError(t, os.WriteFile(settings, disk, 0o600))

	g := &Guest{plane: plane, console: filepath.Join(folder, "console")}
	g.qemu = cluster.StartProcess(t, "qemu-system-x86_64", []string{
		// On a busy machine, two emulated processors spend most of their time waiting for each other.
		"-accel", "tcg", "-machine", "q35", "-cpu", "Nehalem", "-smp", "1", "-m", "2048",
		"-nodefaults", "-display", "none", "-kernel", built(t, "vmlinuz"),
		"-append", "root=/dev/nvme0n1 rw rootwait init=/init console=ttyS0 quiet mitigations=off no_timer_check init_on_alloc=0 ipv6.disable=1",
		"-device", "nvme,serial=disks",
		"-drive", "file=" + built(t, "root.img") + ",format=raw,if=none,id=root,snapshot=on", "-device", "nvme-ns,drive=root,nsid=1",
		"-drive", "file=" + settings + ",format=raw,if=none,id=settings,snapshot=on", "-device", "nvme-ns,drive=settings,nsid=2",
		"-netdev", "user,id=net,ipv6=off", "-device", "virtio-net-pci,netdev=net,romfile=",
		"-serial", "file:" + g.console, "-serial", "unix:" + socket + ",server=on,wait=on",
	})
	cluster.Eventually(t, "QEMU to start", func() (err error) {
		if g.shell, err = dial(socket); err != nil && !g.qemu.Running() {
			return cluster.GiveUp(err)
		}
		return err
	})
	g.awaitBoot(t)
	g.Import(t, "pause.tar")
	g.Import(t, "spark.tar")
	g.StartKubelet(t)
	g.WaitUntilReady(t)
	return g
}

func built(t cluster.TB, name string) string {
	t.Helper()
	path := filepath.Join(cmp.Or(os.Getenv("FIRESTEEL_CACHE"), cluster.Path(".cache")), "guest", name)
	require.FileExists(t, path, "run make guest-tools")
	return path
}

func (g *Guest) awaitBoot(t cluster.TB) {
	t.Helper()
	if _, err := g.shell.answer(); err != nil {
		console, _ := os.ReadFile(g.console) // it only adds to the message
		t.Fatalf("boot the guest: %v\n%s", err, console)
	}
	g.Run(t, "until ctr version >/dev/null 2>&1; do sleep 1; done")
	g.setClock(t)
}

// setClock makes up for a boot that reads the time in whole seconds. The tests compare the node's
// times with the API server's.
func (g *Guest) setClock(t cluster.TB) {
	t.Helper()
	second := time.Now().Truncate(time.Second).Add(time.Second)
	time.Sleep(time.Until(second))
	g.Run(t, fmt.Sprintf("date -s @%d", second.Unix()))
}

// Run runs one line of shell as root in the guest and returns its output. It must succeed.
func (g *Guest) Run(t cluster.TB, command string) string {
	t.Helper()
	output, err := g.shell.run(command)
	require.NoError(t, err, "run in the guest: %s\n%s", command, output)
	return output
}

// Import gives containerd the images of an archive that was passed to Start.
func (g *Guest) Import(t cluster.TB, archive string) {
	t.Helper()
	g.Run(t, "ctr -n k8s.io images import /images/"+filepath.Base(archive))
}

// StartKubelet starts the kubelet and does not wait for it.
func (g *Guest) StartKubelet(t cluster.TB) {
	t.Helper()
	g.Run(t, "kubelet --config /etc/kubernetes/kubelet.yaml --kubeconfig /etc/kubernetes/kubeconfig --node-ip 10.0.2.15 --housekeeping-interval 1m >>/var/log/kubelet.log 2>&1 & echo $! >/run/kubelet.pid")
}

// StopKubelet kills the kubelet. Its containers run on.
func (g *Guest) StopKubelet(t cluster.TB) {
	t.Helper()
	g.Run(t, "kill -KILL $(cat /run/kubelet.pid)")
}

// Signal sends a signal, such as USR1, to process 1 of a container.
func (g *Guest) Signal(t cluster.TB, container corev1.ContainerStatus, signal string) {
	t.Helper()
	g.Run(t, "ctr -n k8s.io tasks kill --signal "+signal+" "+strings.TrimPrefix(container.ContainerID, "containerd://"))
}

// WaitUntilReady waits until the scheduler may use the node.
func (g *Guest) WaitUntilReady(t cluster.TB) {
	t.Helper()
	g.WaitForCondition(t, corev1.NodeReady, corev1.ConditionTrue)
	g.waitForNode(t, "to lose its taints", func(node *corev1.Node) bool { return len(node.Spec.Taints) == 0 })
}

// WaitForCondition waits until the node has a condition with that status.
func (g *Guest) WaitForCondition(t cluster.TB, kind corev1.NodeConditionType, status corev1.ConditionStatus) {
	t.Helper()
	g.waitForNode(t, fmt.Sprintf("to have %s=%s", kind, status), func(node *corev1.Node) bool {
		for _, condition := range node.Status.Conditions {
			if condition.Type == kind {
				return condition.Status == status
			}
		}
		return false
	})
}

func (g *Guest) waitForNode(t cluster.TB, what string, check func(*corev1.Node) bool) {
	t.Helper()
	cluster.EventuallyWithin(t, Patience, "the node "+what, func() error {
		var node corev1.Node
		if err := g.plane.Client.Get(context.Background(), client.ObjectKey{Name: Name}, &node); err != nil || check(&node) {
			return err
		}
		return fmt.Errorf("it has taints %v and conditions %v", node.Spec.Taints, node.Status.Conditions)
	})
}

// Freeze stops the whole machine until thaw is called.
func (g *Guest) Freeze() (thaw func()) {
	g.qemu.Signal(syscall.SIGSTOP)
	return func() { g.qemu.Signal(syscall.SIGCONT) }
}

// Reboot resets the machine without telling any process, and starts the kubelet again.
func (g *Guest) Reboot(t cluster.TB) {
	t.Helper()
	require.NoError(t, g.shell.send("sync; reboot -f"))
	g.awaitBoot(t)
	g.StartKubelet(t)
}

// Shutdown begins an orderly shutdown, and returns once the kubelet knows of it. The machine stays
// up while pods are left, for at most the shutdownGracePeriod of the kubelet's settings.
func (g *Guest) Shutdown(t cluster.TB) {
	t.Helper()
	g.Run(t, "loginctl poweroff")
	g.WaitForCondition(t, corev1.NodeReady, corev1.ConditionFalse)
}

// Logs returns the ends of the kubelet's and containerd's logs, or why they cannot be read.
func (g *Guest) Logs() string {
	output, err := g.shell.run("tail -n 30 /var/log/kubelet.log /var/log/containerd.log | cut -c 1-400")
	if err != nil {
		return err.Error()
	}
	return output
}

// PowerOff ends the machine, and removes its node and the pods that were bound to it, so that
// another can take its place.
func (g *Guest) PowerOff(t cluster.TB) {
	t.Helper()
	g.qemu.Kill()
	_ = g.shell.connection.Close() // its other end is gone
	ctx := context.Background()
	var pods corev1.PodList
	require.NoError(t, g.plane.Client.List(ctx, &pods, client.MatchingFields{"spec.nodeName": Name}))
	for _, pod := range pods.Items {
		require.NoError(t, client.IgnoreNotFound(g.plane.Client.Delete(ctx, &pod, client.GracePeriodSeconds(0))))
	}
	require.NoError(t, g.plane.Client.Delete(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: Name}}))
}
