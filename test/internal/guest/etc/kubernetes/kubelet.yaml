apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
cgroupDriver: cgroupfs
makeIPTablesUtilChains: false
enableServer: false
shutdownGracePeriod: 90s
volumeStatsAggPeriod: 10s
evictionPressureTransitionPeriod: 1s
# Emulation on a busy machine is slow.
runtimeRequestTimeout: 5m
# Watching the pods' cgroups would take much of its time.
cgroupsPerQOS: false
enforceNodeAllocatable: []
