# Turns the node's base into a node. kind's own files, Kubernetes and the archives of the images are already in place.
programs=/parts/unpacked/usr
install -t /usr/local/bin "$programs"/bin/containerd "$programs"/bin/containerd-shim-runc-v2 "$programs"/bin/ctr
install -t /usr/local/sbin "$(find "$programs" -type f -name runc -perm -u+x)"
for plugin in host-local loopback ptp portmap; do install -D -t /opt/cni/bin "$programs/lib/cni/$plugin"; done
# Debian's containerd looks for the plugins here.
ln -s /opt/cni/bin /usr/lib/cni
mkdir -p /etc/kubernetes/manifests

# kind's containerd starts every container from this file.
ctr oci spec | jq 'del(.process.rlimits) | .hooks.createContainer = [{path: "/kind/bin/mount-product-files.sh"}]' \
  >/etc/containerd/cri-base.json

# A node starts only what kind's image starts.
units=/usr/lib/systemd/system
rm -f /etc/systemd/system/*.wants/* "$units"/sysinit.target.wants/systemd-tmpfiles-setup.service
for target in multi-user local-fs basic; do rm -f "$units/$target.target.wants"/*; done
rm -f "$units"/sockets.target.wants/*udev* "$units"/sockets.target.wants/*initctl*
systemctl enable containerd kubelet undo-mount-hacks
systemctl mask systemd-binfmt
echo ReadKMsg=no >>/etc/systemd/journald.conf
ln -sf /usr/lib/systemd/systemd /sbin/init

# As in kind's image, the images are in containerd's store but not yet unpacked.
containerd --log-level error &
for archive in /parts/images/*.tar; do
  ctr --connect-timeout 60s --namespace k8s.io images import --no-unpack "$archive"
done
kill $! && wait
rm -r /parts /run/containerd
