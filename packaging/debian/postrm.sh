#!/bin/sh
# Even a purge leaves /var/lib/sluice and its owner, since the audit trail is there.
set -e

if [ "$1" = remove ] && [ -z "$DPKG_ROOT" ] && [ -d /run/systemd/system ]; then
  systemctl daemon-reload || true
fi
