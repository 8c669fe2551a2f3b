# What `--engine docker` runs for a lock on etcd. The lab gives the two images that have no default here.
ARG LOCKLAB_ETCD_IMAGE=quay.io/coreos/etcd:v3.5.21
ARG LOCKLAB_TOXIPROXY_IMAGE
ARG LOCKLAB_NODE_IMAGE

FROM ${LOCKLAB_TOXIPROXY_IMAGE} AS toxiproxy
FROM ${LOCKLAB_ETCD_IMAGE} AS etcd

FROM ${LOCKLAB_NODE_IMAGE} AS servers
COPY --from=etcd /usr/local/bin/etcd /usr/local/bin/etcd
COPY --from=toxiproxy /toxiproxy /usr/local/bin/toxiproxy-server
