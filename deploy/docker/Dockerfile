# From the top of the source: docker build -f deploy/docker/Dockerfile -t rj-router .
FROM debian:bookworm-slim AS build
WORKDIR /src
COPY . .
RUN ./bootstrap && ./configure --prefix=/usr --sysconfdir=/etc && make -j"$(nproc)" && strip rj-router

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
        libcmark0.30.2 libconfig9 libcurl4 libevent-2.1-7 libjson-c5 libmimalloc2.0 libpcre2-8-0 libpq5 libsqlite3-0 libssl3 \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o 65532 -g 65532 -m 700 /var/lib/rj-router
COPY --from=build /src/rj-router /usr/bin/rj-router
USER 65532:65532
ENV RJ_ROUTER_CONFIG=/etc/rj-router/rj-router.conf
VOLUME /var/lib/rj-router
EXPOSE 8080
ENTRYPOINT ["rj-router"]
CMD ["serve"]
