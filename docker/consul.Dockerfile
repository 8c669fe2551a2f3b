# What `--engine docker` runs for a lock on Consul. The lab gives the two images that have no default here.
ARG LOCKLAB_CONSUL_IMAGE=consul:1.7.3
ARG LOCKLAB_TOXIPROXY_IMAGE
ARG LOCKLAB_NODE_IMAGE

FROM ${LOCKLAB_TOXIPROXY_IMAGE} AS toxiproxy
FROM ${LOCKLAB_CONSUL_IMAGE} AS consul

FROM ${LOCKLAB_NODE_IMAGE} AS servers
COPY --from=consul /bin/consul /usr/local/bin/consul
COPY --from=toxiproxy /toxiproxy /usr/local/bin/toxiproxy-server
