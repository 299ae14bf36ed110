networking:
  # Neither Debian nor conda-forge has kindnet, so drainlab connects the pods itself.
  disableDefaultCNI: true
kubeadmConfigPatches:
  # A host that withholds CAP_SYS_RESOURCE refuses the negative OOM scores that are the default.
  - |
    kind: KubeletConfiguration
    cgroupDriver: cgroupfs
    oomScoreAdj: 0
  - |
    kind: KubeProxyConfiguration
    oomScoreAdj: 0
  # etcd's tag decides which flags kubeadm passes, and they must suit Debian's 3.5. CoreDNS's would change with the version.
  - |
    kind: ClusterConfiguration
    dns:
      imageTag: v1.12.1
    etcd:
      local:
        imageTag: 3.5.16-0
