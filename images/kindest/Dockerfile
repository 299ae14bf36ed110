ARG BASE
FROM ${BASE}

# Graceful node shutdown needs logind, which needs D-Bus. The image's own clean-install would upgrade every package.
# The firewall around a copy needs nft, which older images lack.
# Installing writes a machine id, which all nodes would then share.
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends dbus nftables \
 && rm -rf /var/lib/dbus/machine-id /var/lib/apt/lists/*
# Copied straight to /, the folders would give /etc the mode that they have in the checkout.
COPY node /tmp/node
RUN cp --recursive --no-preserve=mode /tmp/node/. / && rm --recursive /tmp/node
