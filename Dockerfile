# The same layout as "make image" gives without a container engine.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH VERSION
RUN make dist/bin/linux/$TARGETARCH/firesteel VERSION="$VERSION"

FROM scratch
ARG TARGETARCH
COPY --from=build /src/dist/bin/linux/$TARGETARCH/firesteel /src/LICENSE /
USER 185:185
ENTRYPOINT ["/firesteel"]
CMD ["operator"]
