FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.release=$VERSION" -o /olmlabel ./cmd/olmlabel

# Not scratch: pipelines run their steps through a shell, and pulling images needs the certificates.
FROM alpine:3
COPY --from=build /olmlabel /usr/local/bin/olmlabel
WORKDIR /work
USER 65532
ENTRYPOINT ["olmlabel"]
