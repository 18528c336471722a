#!/bin/bash
# install.sh CHECKOUT COMMIT: installs that commit in guest/, and packs guest/ as disk.img.
# The page's pipx lines run here through chroot, because emulation is slow.
set -euo pipefail
source "$(dirname "$0")/chroot.sh"
checkout=$1
commit=$2
clone=guest/home/alice/gatebot

rm -rf wheels disk.img {guest,image}/wheels guest/opt/* guest/usr/local/bin/gatebot \
  guest/home/{alice,remote}/{gatebot,.local,.cache}
# With no hard links, or giving the clone to a user would give away the checkout's files too.
git clone --no-hardlinks "$checkout" $clone
git -C $clone checkout --detach "$commit"
cp -r $clone guest/home/remote/

# A folder of wheels stands in for the package index.
for python in 3.11 3.13; do
  python3 -m pip download -d wheels --python-version $python --only-binary :all: \
    --platform=manylinux{2014,_2_28,_2_34}_x86_64 -c $clone/constraints.txt \
    "./$clone[demo,http]" hatchling pip setuptools wheel
done
for root in guest image; do
  cp -r wheels $root/
  printf '[global]\nno-index = true\nfind-links = /wheels\n' > $root/etc/pip.conf
done
inside image 'pip install --break-system-packages --ignore-installed pip'
tar -C image -cf guest/opt/python-image.tar .

from_page() {
  grep -F -- "$1" "$checkout/docs/deployment.md" || { echo "The page does not say: $1"; exit 1; }
  inside guest "su - alice -c $(printf %q "cd gatebot && $1")"
}

mount -t proc proc guest/proc
inside guest 'chown -R alice: /home/alice; chown -R remote: /home/remote'
from_page "pipx install '.[http]'"
from_page 'sudo env PIPX_HOME=/opt/pipx PIPX_BIN_DIR=/usr/local/bin pipx install .'
inside guest 'su - remote -c "pipx install git+file://localhost/home/remote/gatebot"'
inside guest 'python3 -m venv /opt/telegram; /opt/telegram/bin/pip install "/home/alice/gatebot[demo]"'

cat > guest/etc/systemd/system/checks.service <<UNIT
[Unit]
RequiresMountsFor=/share
After=ssh.service systemd-user-sessions.service
[Service]
ExecStart=/bin/bash /share/boot.sh
# However the checks end, the host is not left waiting.
FailureAction=poweroff
[Install]
WantedBy=multi-user.target
UNIT
inside guest 'systemctl enable checks'
umount guest/proc

mke2fs -q -t ext4 -d guest disk.img 8G
