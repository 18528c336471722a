# The page's "systemd" and "Two users", each with a bot of its own.

own_user() {
  BOT=$FIRST_BOT
  FOLDER=my-agent
  as alice 'mkdir -m 700 my-agent'
  give_agent alice GATEBOT_WORKSPACE=/home/alice/my-agent

  check 'Install: a login finds the command' '
    as alice "which gatebot" | grep -x /home/alice/.local/bin/gatebot
    as agent "which gatebot" | grep -x /usr/local/bin/gatebot
    as remote "which gatebot" | grep -x /home/remote/.local/bin/gatebot'
  check 'systemd: token, pairing, Ctrl-C' 'first_run "gatebot run"'
  check 'systemd: service install' '
    from_page "gatebot service install"
    soon from_page "gatebot health"'
  check 'systemd: outlives the logout' '
    pid=$(pgrep -u alice -f "gatebot run")
    sleep 15
    test -z "$(loginctl show-user alice --property Sessions --value)"
    kill -0 $pid'
  check 'systemd: claim once, after kill -9' '
    kill -9 $(pgrep -u alice -f "gatebot run")
    claims_once alice one'
  check 'systemd: a restart applies a setting, and the log says so' '
    as alice "echo GATEBOT_LISTEN=127.0.0.1:8484 >> ~/.local/share/gatebot/.env"
    from_page "systemctl --user restart gatebot"
    soon as alice "journalctl --user -u gatebot | grep Listening.for.agents"'

  check 'systemd, remote: the workspace is closed to it' '
    refused 2 "Permission denied" as remote "ls ~alice/my-agent"'
  check 'systemd, remote: a new key works' 'give_remote_key as alice "gatebot agent add ci"'
  check 'systemd, remote: claim once' 'claims_once remote far'
  check 'systemd, remote: a wrong key is refused' wrong_key_is_refused
}

two_users() {
  BOT=$SECOND_BOT
  FOLDER=.
  give_agent agent GATEBOT_WORKSPACE=/srv/gate
  # As if it ran a gateway.
  loginctl enable-linger agent

  check 'Two users: set-up' 'set_up_two_users'
  echo "export GATEBOT_API_URL=http://127.0.0.1:$BOT" >> /home/gatebot/.profile
  check 'Two users: token, pairing, Ctrl-C' '
    first_run "sudo -iu gatebot env GATEBOT_WORKSPACE=/srv/gate gatebot run"'
  check 'Two users: service install' 'from_page "sudo -iu gatebot gatebot service install"'
  check 'Two users: services of the agent have the group' 'as agent "systemd-run --user -P id -Gn" | grep -w gate'
  check 'Two users: claim once' 'claims_once agent two'
  check 'Two users: doctor' 'from_page "sudo -iu gatebot gatebot doctor"'
  check 'Two users: HOME is closed to the agent' '
    refused 2 "Permission denied" as agent "ls ~gatebot/.local/share/gatebot"'
  check 'Two users: log' 'as alice "sudo -iu gatebot journalctl --user -u gatebot" | grep Connected'
  check 'Two users: a restart offers an action, which runs as the bot' '
    sudo -iu gatebot sh -c "umask 077; cat > .local/share/gatebot/actions.toml" <<< "$ACTIONS"
    from_page "sudo systemctl --user --machine gatebot@ restart gatebot"
    action_runs agent $(id -u gatebot)'
  check 'Two users: backup' back_up_other_user
}

set_up_two_users() {
  from_page \
    'sudo groupadd gate' \
    'sudo useradd --create-home --groups gate gatebot' \
    'sudo usermod --append --groups gate agent' \
    'sudo systemctl restart "user@$(id -u agent).service"' \
    'sudo install -d -o agent -g gate -m 2770 /srv/gate /srv/gate/packets' \
    'sudo loginctl enable-linger gatebot'
}

back_up_other_user() {
  from_page '(umask 077; set -C; sudo -iu gatebot gatebot backup - > ~/gatebot-$(date +%F).tar.gz)'
  tar -tzf /home/alice/gatebot-*.tar.gz | grep actions.toml
}

before_reboot() {
  own_user
  two_users
}

after_reboot() {
  BOT=$FIRST_BOT
  check 'systemd: answers after a reboot, with no login' bot_answers
  BOT=$SECOND_BOT
  check 'Two users: answers after a reboot, with no login' bot_answers

  BOT=$FIRST_BOT
  check 'systemd, remote: after a reboot, the old approval is spent and a new one works' '
    is_spent remote far
    claims_once remote later'
  check 'systemd: uninstall stops the bot' '
    from_page "gatebot service uninstall"
    refused 1 "" pgrep -u alice -f "gatebot run"'
}
