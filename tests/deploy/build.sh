#!/bin/bash
# Builds the two root file systems in the current folder. Nothing here depends on gatebot's code.
#   guest/  Debian 12, with systemd, Docker and the people's accounts
#   image/  Debian 13 with Python 3.13, which stands in for python:3.13-slim
set -euo pipefail
source "$(dirname "$0")/chroot.sh"

mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
rm -rf guest image conda

debootstrap --variant=minbase --include=python3-pip,python3-venv trixie image "$mirror" &
image_build=$!
debootstrap --variant=minbase bookworm guest "$mirror"
mount -t proc proc guest/proc

# No package may start its service on the host.
printf '#!/bin/sh\nexit 101\n' | install /dev/stdin guest/usr/sbin/policy-rc.d
inside guest '
  apt-get install -y --no-install-recommends linux-image-amd64 systemd-sysv udev dbus-user-session libpam-systemd \
    polkitd sudo openssh-server docker.io apparmor python3-venv pipx git curl procps

  useradd -m -s /bin/bash -G docker alice
  useradd -m -s /bin/bash agent
  useradd -m -s /bin/bash remote
  echo "alice ALL=(ALL) NOPASSWD:ALL" > /etc/sudoers.d/alice
  ssh-keygen -N "" -t ed25519 -f /root/.ssh/id_ed25519
  for user in alice agent remote; do
    install -D /root/.ssh/id_ed25519.pub /home/$user/.ssh/authorized_keys
  done

  mkdir /share
  echo "share /share 9p trans=virtio,msize=512000" > /etc/fstab
  echo guest > /etc/hostname
  echo "127.0.0.1 localhost guest" > /etc/hosts
  : > /etc/resolv.conf'
umount guest/proc
wait $image_build

# Debian 12 has neither plugin.
micromamba create -y -q -p "$PWD/conda" -c conda-forge docker-compose=2.40 docker-buildx=0.34
install -D -t guest/usr/local/lib/docker/cli-plugins conda/bin/docker-{compose,buildx}

for root in guest image; do
  rm -rf $root/var/cache/apt/archives/*.deb $root/usr/share/{doc,locale,man}
done
