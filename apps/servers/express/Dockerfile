FROM docker.io/library/node:24-trixie-slim
WORKDIR /app
COPY package.json ./
RUN npm install --ignore-scripts
