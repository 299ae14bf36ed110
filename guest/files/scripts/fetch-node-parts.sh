# Downloads what a node needs besides its installed packages. apt checks each file against Debian's signature.
mkdir -p /parts/kind /var/local/packages/partial
cd /parts
main=$(head -n 1 /etc/apt/sources.list)
echo "deb-src ${main#deb }" >/etc/apt/sources.list.d/source.list
apt-get update -qq

apt-get source -qq --download-only kind
tar --extract --file kind_*.orig.tar.gz --strip-components 1 --directory kind --no-same-owner
apt-get download -qq containerd runc containernetworking-plugins
for package in *.deb; do dpkg-deb --extract "$package" unpacked; done

# drainlab adds D-Bus to a node image with apt, and the guest is offline, so the image is its own package mirror.
apt-get install -qq --download-only --no-install-recommends -o Dir::Cache::archives=/var/local/packages dbus nftables

cd /var/local/packages
for package in *.deb; do
  dpkg-deb --field "$package"
  printf 'Filename: ./%s\nSize: %s\nSHA256: %.64s\n\n' "$package" "$(stat -c %s "$package")" "$(sha256sum "$package")"
done >Packages
rm -r /etc/apt/sources.list.d/* /var/lib/apt/lists/*
echo 'deb [trusted=yes] file:/var/local/packages ./' >/etc/apt/sources.list
