# The sandbox host. docs/operators/install.md has the options that its container needs.
FROM node:24-bookworm-slim AS package
WORKDIR /source
COPY . .
RUN npm pack --pack-destination /tmp \
 && npm install --global --prefix /opt/host --ignore-scripts /tmp/reshape-*.tgz

FROM mambaorg/micromamba:2 AS micromamba

FROM node:24-bookworm-slim
# util-linux has prlimit. tini reaps what a killed sandbox leaves behind. The second line is for apps.
RUN apt-get update \
 && apt-get install -y --no-install-recommends \
      bubblewrap ca-certificates chromium-headless-shell fonts-liberation fonts-noto-color-emoji git tini util-linux \
      g++ make postgresql python3 redis-server \
 && rm -rf /var/lib/apt/lists/* \
 && install -d -o node -g node -m 700 /data
COPY --from=micromamba /bin/micromamba /usr/local/bin/micromamba
COPY --from=package /opt/host /opt/host

ENV PATH=/opt/host/bin:$PATH DATA_DIR=/data HOST_ADDRESS=0.0.0.0 HOST_PORT=8001 SANDBOX=on
USER node
WORKDIR /data
EXPOSE 8001
ENTRYPOINT ["tini", "--", "reshape"]
CMD ["host"]
