ARG BASE
FROM ${BASE}
# Copied straight to /, the folders would give /etc the mode that they have in the checkout.
COPY node /tmp/node
RUN cp --recursive --no-preserve=mode /tmp/node/. / && rm --recursive /tmp/node && sh /usr/local/sbin/set-up-node

# systemd takes the kernel and the console for its own, and really powers off, unless it knows that it is in a container.
ENV container=docker
ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin
STOPSIGNAL SIGRTMIN+3
ENTRYPOINT ["/bin/bash", "/usr/local/sbin/boot-node"]
