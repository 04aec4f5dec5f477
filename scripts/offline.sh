#!/bin/sh
# Runs a command in a network namespace of its own, whose only interface is loopback, so that
# nothing it starts can reach another machine. The range below is bound to that loopback as well:
# the policy takes it for public, which lets tests stand in for real sites on ports 80 and 443.
set -eu

if [ "${GLOVEBOX_OFFLINE:-}" = 1 ]; then exec "$@"; fi
export GLOVEBOX_OFFLINE=1

prepare='
  PATH="$PATH:/usr/sbin:/sbin"
  ip link set lo up
  ip address add 11.0.0.1/16 dev lo
  echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start
'
if [ "$(id -u)" = 0 ]; then
  exec unshare --net sh -ec "$prepare"' exec "$@"' sh "$@"
fi
# Bubblewrap refuses to start with capabilities, so they are dropped once the network is ready.
exec unshare --user --map-current-user --keep-caps --net \
  sh -ec "$prepare"' exec setpriv --ambient-caps=-all --inh-caps=-all "$@"' sh "$@"
