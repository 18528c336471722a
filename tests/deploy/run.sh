#!/bin/bash
# Follows docs/deployment.md on a real systemd and Docker engine, in throwaway qemu guests with no network device.
#
#   run.sh [systemd] [docker]      each part has a guest of its own; both run if none is named
#
# Run it as root on x86-64 Debian, with debootstrap, qemu-system-x86, e2fsprogs, git, pip and micromamba.
# It installs $COMMIT, by default HEAD. The checks and the page come from the working tree.
# The disk and the logs stay in build/guest/, so a second run builds only what has changed.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
checkout=$(realpath "$here/../..")

fail() {
  echo "$1" >&2
  exit 1
}

# In a mount namespace, so that a step that fails leaves nothing mounted.
step() {
  echo "Running $1.sh. Its log is $PWD/$1.log."
  unshare --mount bash "$here/$1.sh" "${@:2}" &> "$1.log" || fail "$(tail "$1.log")"
}

boot() {
  local share=parts/$1
  rm -rf "$share"
  mkdir -p parts
  cp -r "$here/guest" "$share"
  cp "$checkout/docs/deployment.md" "$share"
  echo "$1" > "$share/part"
  touch "$share/results"
  echo "Booting the $1 guest. Its log is $PWD/$share/log."
  timeout --foreground 1h qemu-system-x86_64 -accel tcg -cpu max -smp 2 -m 3G -nic none -display none \
    -kernel guest/boot/vmlinuz-* -initrd guest/boot/initrd.img-* \
    -append 'root=/dev/vda rw console=ttyS0 mitigations=off' -serial "file:$share/console.log" \
    -drive file=disk.img,format=raw,if=virtio,snapshot=on \
    -virtfs "local,path=$share,mount_tag=share,security_model=none"
}

parts=("$@")
(($#)) || parts=(systemd docker)
for part in "${parts[@]}"; do
  [[ -f $here/guest/parts/$part.sh ]] || fail "Usage: run.sh [systemd] [docker]"
done
((EUID == 0)) || fail "Building the guest needs root."
for program in debootstrap qemu-system-x86_64 mke2fs git python3 micromamba; do
  command -v $program > /dev/null || fail "Install $program first."
done

commit=$(git -C "$checkout" rev-parse "${COMMIT:-HEAD}")
mkdir -p "$checkout/build/guest"
cd "$checkout/build/guest"

if ! cmp -s "$here/build.sh" built; then
  rm -f built installed
  step build
  cp "$here/build.sh" built
fi
wanted="$commit $(sha256sum < "$here/install.sh")"
if ! grep -qsxF "$wanted" installed; then
  rm -f installed
  step install "$checkout" "$commit"
  echo "$wanted" > installed
fi

for part in "${parts[@]}"; do
  boot "$part" &
done
wait

echo "Commit $commit, in $((SECONDS / 60)) minutes:"
bash "$here/report.sh" "${parts[@]/#/parts/}"
