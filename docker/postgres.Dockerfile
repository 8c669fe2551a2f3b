# What `--engine docker` runs for a lock on PostgreSQL. The lab gives the two images that have no default here.
ARG LOCKLAB_POSTGRES_IMAGE=postgres:15.14-bookworm
ARG LOCKLAB_TOXIPROXY_IMAGE
ARG LOCKLAB_NODE_IMAGE

FROM ${LOCKLAB_TOXIPROXY_IMAGE} AS toxiproxy
FROM ${LOCKLAB_NODE_IMAGE} AS node

FROM ${LOCKLAB_POSTGRES_IMAGE} AS servers
RUN ls /usr/lib/*/faketime/libfaketimeMT.so.1 2>/dev/null || { \
      apt-get update && apt-get install -y --no-install-recommends libfaketime && rm -rf /var/lib/apt/lists/*; }
COPY --from=node /usr/local/bin/node /usr/local/bin/node
COPY --from=toxiproxy /toxiproxy /usr/local/bin/toxiproxy-server
