#!/bin/sh
# Runs a command in a network namespace of its own, which has no route to anywhere else, so that
# nothing it starts can reach another machine. The range below is bound to its loopback:
# the policy takes it for public, which lets tests stand in for real sites on ports 80 and 443.
# Names are looked up at 11.0.0.53, where a test can answer, and see what was asked.
# WebRTC sends nothing where there is only loopback, so there is a link too, with both ends inside.
set -eu

if [ "${GLOVEBOX_OFFLINE:-}" = 1 ]; then exec "$@"; fi
export GLOVEBOX_OFFLINE=1

prepare='
  PATH="$PATH:/usr/sbin:/sbin"
  ip link set lo up
  ip address add 11.0.0.1/16 dev lo
  ip link add name near type veth peer name far
  for end in near far; do ip link set dev $end addrgenmode none; ip link set dev $end up; done
  ip address add 11.1.0.1/32 dev near
  echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start
  if [ -e /etc/resolv.conf ]; then mount --no-mtab --bind "$0" /etc/resolv.conf; fi
'
resolver="$(dirname "$0")/offline-resolv.conf"
if [ "$(id -u)" = 0 ]; then
  exec unshare --net --mount sh -ec "$prepare"' exec "$@"' "$resolver" "$@"
fi
# Bubblewrap refuses to start with capabilities, so they are dropped once the network is ready.
exec unshare --user --map-current-user --keep-caps --net --mount \
  sh -ec "$prepare"' exec setpriv --ambient-caps=-all --inh-caps=-all "$@"' "$resolver" "$@"
