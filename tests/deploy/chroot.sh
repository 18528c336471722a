# inside ROOT COMMANDS: runs the commands in that root file system, with none of the host's environment.
inside() {
  chroot "$1" env -i PATH=/usr/sbin:/usr/bin LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive bash -ec "$2"
}
