FROM docker.io/library/debian:trixie-slim
ARG PACKAGES
RUN apt-get update && apt-get install --yes --no-install-recommends $PACKAGES && rm -r /var/lib/apt/lists
