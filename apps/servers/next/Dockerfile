FROM docker.io/library/node:24-trixie-slim AS build
WORKDIR /source
COPY . ./
RUN npm install --ignore-scripts && NEXT_TELEMETRY_DISABLED=1 npx next build

FROM docker.io/library/node:24-trixie-slim
COPY --from=build /source/.next/standalone /app
