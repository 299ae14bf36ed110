FROM docker.io/library/golang:1.26 AS build
COPY *.go ./
RUN CGO_ENABLED=0 go build -o /app/plain routes.go plain.go && CGO_ENABLED=0 go build -o /app/fixed routes.go fixed.go

FROM docker.io/library/debian:trixie-slim
COPY --from=build /app /app
