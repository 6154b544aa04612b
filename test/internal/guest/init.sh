#!/usr/bin/busybox sh
# shellcheck shell=busybox
# Process 1 of the guest. It starts what a kubelet needs, and then runs the tests' commands.
set -e
export PATH=/run/bin:/usr/sbin:/usr/bin:/busybox
# Collecting garbage is a large part of what Go programs cost under emulation.
export GOGC=400
/usr/bin/busybox mkdir -p /busybox
/usr/bin/busybox --install -s /busybox

mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mkdir -p /dev/pts
mount -t devpts devpts /dev/pts
mount -t tmpfs tmpfs /run
mount -t cgroup2 cgroup2 /sys/fs/cgroup
mount --make-rshared /

for module in overlay veth virtio_ring virtio virtio_pci_modern_dev virtio_pci_legacy_dev virtio_pci failover net_failover virtio_net; do
	insmod "/modules/$module.ko"
done
hostname guest
ip link set lo up
ip link set eth0 up
ip address add 10.0.2.15/24 dev eth0
# Pods have addresses in QEMU's own subnet, so that they reach the API server without NAT.
echo 1 >/proc/sys/net/ipv4/conf/eth0/proxy_arp

# runc copies itself for each container unless its file is unlinked, and QEMU translates each copy anew.
mkdir /run/bin
cp /usr/sbin/runc /run/runc
exec 9</run/runc
rm /run/runc
ln -s /proc/1/fd/9 /run/bin/runc

tar -xf /dev/nvme0n2 -C /
mkdir -p /run/dbus /var/log
dbus-daemon --system
/usr/libexec/elogind >/var/log/elogind.log 2>&1 &
containerd >/var/log/containerd.log 2>&1 9<&- &

set +e
exec </dev/ttyS1 >/dev/ttyS1 2>&1
stty raw -echo
echo "exit status 0"
while read -r command; do
	(eval "$command") </dev/null
	printf '\nexit status %d\n' $?
done
