#!/bin/sh
# Adds the services' user. They stay off until they are enabled, and an upgrade restarts them.
set -e
[ "$1" = configure ] || exit 0

if command -v systemd-sysusers >/dev/null; then
  systemd-sysusers ${DPKG_ROOT:+"--root=$DPKG_ROOT"} sluice.conf
fi
if [ -z "$DPKG_ROOT" ] && [ -d /run/systemd/system ]; then
  systemctl daemon-reload || true
  systemctl try-restart sluice-server.service sluice-proxy.service || true
fi
