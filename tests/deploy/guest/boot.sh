#!/bin/bash
# The guest runs this as root at each boot: first the part's before_reboot, then its after_reboot.
exec &>> /share/log
source /share/people.sh
source /share/steps.sh
source "/share/parts/$(< /share/part).sh"

# check NAME COMMANDS: passes if every command does. Within && or `if`, bash would ignore the set -e.
check() {
  echo "== $(date +%T) $1"
  (set -e; eval "$2")
  if (($? == 0)); then
    echo "ok $1"
  else
    echo "FAIL $1"
  fi | tee -a /share/results
}

/opt/telegram/bin/python /share/stand_in.py $TOKEN $FIRST_BOT $SECOND_BOT &
soon curl -s 127.0.0.1:$SECOND_BOT || exit 1

if [[ -e /root/rebooted ]]; then
  after_reboot
  journalctl --no-pager > /share/journal
  poweroff
else
  echo "export GATEBOT_API_URL=http://127.0.0.1:$FIRST_BOT" > /etc/profile.d/telegram.sh
  before_reboot
  touch /root/rebooted
  reboot
fi
