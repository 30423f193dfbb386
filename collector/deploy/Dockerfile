FROM debian:bookworm-slim AS build
COPY . /source
RUN cd /source && .ci/install-packages compile && make -j"$(nproc)" build/framegate-collector

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl libjansson4 \
    libmicrohttpd12 libpq5 libsodium23 libzstd1 && rm -rf /var/lib/apt/lists/*
RUN useradd --system --create-home framegate
COPY --from=build /source/build/framegate-collector /usr/local/bin/
USER framegate
EXPOSE 8080
ENTRYPOINT ["framegate-collector", "--listen", "0.0.0.0:8080"]
