# Every drainlab cluster. The nodes and the shutdown budget come from `cluster:`, and a node image's own kind.yaml adds to it.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
networking:
  apiServerAddress: 127.0.0.1
  kubeProxyMode: iptables
kubeadmConfigPatches:
  # At 20 calls a second the controllers take 5 s to start, and trials that run side by side wait for each other's calls.
  # With one control plane there is no leader to elect. A kind that writes a later format of kubeadm's skips this patch.
  - |
    apiVersion: kubeadm.k8s.io/v1beta3
    kind: ClusterConfiguration
    controllerManager:
      extraArgs: { leader-elect: "false", kube-api-qps: "200", kube-api-burst: "300" }
    scheduler:
      extraArgs: { leader-elect: "false" }
