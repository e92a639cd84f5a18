#!/usr/bin/env bash
# Installs the programs that the cluster, server, installation and report tests drive, where apt and root are to be had.
# Without them those tests skip. No daemon is left running or enabled: the tests start their own.
set -euo pipefail

wanted=(appstream chromium desktop-file-utils fish mariadb-client-core mariadb-server-core munge openssh-client
    openssh-server rsync slurm-client slurmctld slurmd slurmdbd texlive-latex-recommended zsh)
# Each package that brings a service, and that service.
declare -A services=([munge]=munge [openssh-server]=ssh [rsync]=rsync [slurmctld]=slurmctld [slurmd]=slurmd
    [slurmdbd]=slurmdbd)

as_root=()
((EUID == 0)) || as_root=(sudo -n)
if ! command -v apt-get >/dev/null || ! "${as_root[@]}" true 2>/dev/null; then
    echo "ci: no apt, or no root; tests that need ${wanted[*]} skip unless those are installed" >&2
    exit 0
fi

missing=()
for package in "${wanted[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

# Debian starts a service as it installs it, unless this file forbids that.
policy=/usr/sbin/policy-rc.d
if [[ ! -e $policy ]]; then
    trap '"${as_root[@]}" rm -f "$policy"' EXIT
    printf '#!/bin/sh\nexit 101\n' | "${as_root[@]}" install -m 755 /dev/stdin "$policy"
fi
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null

for package in "${missing[@]}"; do
    service=${services[$package]:-}
    [[ -n $service ]] || continue
    "${as_root[@]}" update-rc.d "$service" disable
    # Ubuntu starts sshd through a socket unit.
    "${as_root[@]}" rm -f /etc/systemd/system/*.target.wants/"$service".{service,socket}
done
