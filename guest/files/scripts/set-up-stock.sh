# Neither user has root. Only the first may use Docker, so the second gets rootless Podman.
useradd --create-home --shell /bin/bash --groups docker docker-user
useradd --create-home --shell /bin/bash podman-user
mkdir -p /var/lib/systemd/linger
touch /var/lib/systemd/linger/podman-user

htpasswd -Bbc /etc/registries/htpasswd team only-in-the-guest
systemctl enable registry@mirror registry@private
systemctl mask docker-registry etcd nginx
# Debian's own npm is hundreds of packages, so that comes from conda-forge too.
for program in npm npx kind kubectl; do ln -s "/opt/conda/bin/$program" /usr/local/bin/; done
