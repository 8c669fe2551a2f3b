# What `--engine docker` runs for a lock on ZooKeeper. The lab gives the two images that have no default here.
ARG LOCKLAB_ZOOKEEPER_IMAGE=zookeeper:3.8.4
ARG LOCKLAB_TOXIPROXY_IMAGE
ARG LOCKLAB_NODE_IMAGE

FROM ${LOCKLAB_TOXIPROXY_IMAGE} AS toxiproxy
FROM ${LOCKLAB_NODE_IMAGE} AS node

FROM ${LOCKLAB_ZOOKEEPER_IMAGE} AS servers
COPY --from=node /usr/local/bin/node /usr/local/bin/node
COPY --from=toxiproxy /toxiproxy /usr/local/bin/toxiproxy-server
