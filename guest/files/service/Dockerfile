FROM docker.io/library/node:24-trixie-slim
COPY server.cjs /server.cjs
ENTRYPOINT ["node", "/server.cjs"]
