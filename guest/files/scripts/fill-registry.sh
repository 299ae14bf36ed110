# Pushes each archive in /images to the guest's mirror of Docker Hub, under the name that it has inside.
ip link set lo up
docker-registry serve /etc/registries/mirror.yml >/dev/null 2>&1 &
curl --silent --output /dev/null --retry 20 --retry-connrefused http://127.0.0.1:5000/v2/
for archive in /images/*.tar; do
  name=$(tar --extract --to-stdout --file "$archive" manifest.json | jq --raw-output '.[0].RepoTags[0]')
  skopeo copy --quiet --dest-tls-verify=false --dest-compress-level 1 \
    "docker-archive:$archive" "docker://127.0.0.1:5000/${name#docker.io/}"
done
rm -r /images
