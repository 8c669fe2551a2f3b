#!/usr/bin/env bash
# Installs what `--engine real` needs: Toxiproxy, on Linux libfaketime, and the servers of the services that are named.
#
#   bash scripts/install-real-engine.sh [redis|etcd|zookeeper|consul|postgres|all]...   (default: redis)
#
# It leaves alone what is already there, so it is safe to run again.
set -euo pipefail

TOXIPROXY_VERSION=2.11.0
BIN="${XDG_CACHE_HOME:-$HOME/.cache}/locklab/bin"

has() { command -v "$1" >/dev/null; }

fail() {
  echo "$1" >&2
  exit 2
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

has_libfaketime() {
  [ -f "${LOCKLAB_LIBFAKETIME:-}" ] && return
  for folder in /usr/lib/*/faketime /usr/lib*/faketime /usr/local/lib/faketime /home/linuxbrew/.linuxbrew/lib/faketime; do
    [ -f "$folder/libfaketimeMT.so.1" ] && return
  done
  return 1
}

exists() { compgen -G "$1" >/dev/null; }

wants() { [[ " ${services[*]} " == *" $1 "* || " ${services[*]} " == *" all "* ]]; }

install_packages() {
  local from_apt=() from_brew=()
  if wants redis && ! has "${LOCKLAB_REDIS_SERVER:-redis-server}"; then
    from_apt+=(redis-server)
    from_brew+=(redis)
  fi
  if wants etcd && ! has "${LOCKLAB_ETCD:-etcd}"; then
    from_apt+=(etcd-server)
    from_brew+=(etcd)
  fi
  if wants zookeeper && ! { exists /usr/share/java/zookeeper.jar || has zkServer; }; then
    from_apt+=(zookeeper)
    from_brew+=(zookeeper)
  fi
  if wants postgres && ! { exists "/usr/lib/postgresql/*/bin/postgres" || has "${LOCKLAB_POSTGRES:-postgres}"; }; then
    from_apt+=(postgresql)
    from_brew+=(postgresql)
  fi
  # The lab makes clock jumps on Linux only.
  if [ "$(uname -s)" = Linux ] && ! has_libfaketime; then
    from_apt+=(libfaketime)
    from_brew+=(libfaketime)
  fi
  if [ ${#from_apt[@]} = 0 ]; then
    return
  elif has apt-get; then
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${from_apt[@]}"
  elif has brew; then
    brew install "${from_brew[@]}"
  else
    fail "Neither apt-get nor Homebrew is here. Install ${from_apt[*]} with your package manager, and run this again."
  fi
}

install_toxiproxy() {
  if has "${LOCKLAB_TOXIPROXY:-toxiproxy-server}" || [ -x "$BIN/toxiproxy-server" ]; then return; fi
  if has go; then
    GOBIN="$scratch" go install -ldflags "-X github.com/Shopify/toxiproxy/v2.Version=$TOXIPROXY_VERSION" \
      "github.com/Shopify/toxiproxy/v2/cmd/server@v$TOXIPROXY_VERSION"
  else
    local system machine
    system=$(uname -s | tr '[:upper:]' '[:lower:]')
    machine=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
    curl -fsSL -o "$scratch/server" \
      "https://github.com/Shopify/toxiproxy/releases/download/v$TOXIPROXY_VERSION/toxiproxy-server-$system-$machine" ||
      fail "Toxiproxy could not be downloaded. Put toxiproxy-server on PATH, or install Go and run this again."
    chmod +x "$scratch/server"
  fi
  mv "$scratch/server" "$BIN/toxiproxy-server"
}

# Debian has no Consul.
install_consul() {
  if has "${LOCKLAB_CONSUL:-consul}" || [ -x "$BIN/consul" ]; then return; fi
  local conda
  conda=$(command -v micromamba mamba conda | head -n 1) || true
  if [ -n "$conda" ]; then
    "$conda" create -y -q -p "$scratch/consul" --override-channels -c conda-forge consul >/dev/null
    cp "$scratch/consul/bin/consul" "$BIN/consul"
  elif has brew; then
    brew install hashicorp/tap/consul
  else
    fail "Consul comes from conda-forge or Homebrew, and neither is here. Put HashiCorp's consul on PATH, or install micromamba and run this again."
  fi
}

services=("${@:-redis}")
for service in "${services[@]}"; do
  [[ "$service" =~ ^(redis|etcd|zookeeper|consul|postgres|all)$ ]] ||
    fail "There is no service named \"$service\". Give redis, etcd, zookeeper, consul, postgres or all."
done
mkdir -p "$BIN"
scratch=$(mktemp -d "$BIN/install.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

install_packages
install_toxiproxy
if wants consul; then install_consul; fi
echo "The real engine's programs are installed. \`locklab doctor\` lists them."
