# The page's "Docker".

FOLDER=gatebot/docker

compose() {
  as alice "cd $FOLDER; docker compose $1"
}

set_up() {
  docker import -c 'ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin' /opt/python-image.tar python:3.13-slim
  from_page \
    'sudo install -d -o "$(id -u)" -g "$(id -g)" -m 2770 /srv/gate /srv/gate/packets' \
    'install -m 600 .env.example .env'
  cd /home/alice/$FOLDER
  sed -i "s/^GATEBOT_TOKEN=/&$TOKEN/; s|^GATEBOT_WORKSPACE=|&/srv/gate|; s/^WORKSPACE_GID=/&$(id -g alice)/" .env
  echo GATEBOT_API_URL=http://172.17.0.1:$BOT >> .env
  give_agent alice GATEBOT_WORKSPACE=/srv/gate
  from_page 'docker compose up --detach --build'
}

set_actions() {
  as alice "cd $FOLDER; umask 077; cat > actions.toml" <<< "$ACTIONS"
  from_page \
    "docker compose exec -T gatebot sh -c 'umask 077; cat > actions.toml' < actions.toml" \
    'docker compose restart'
}

publish_port() {
  cd /home/alice/$FOLDER
  sed -i 's/^# GATEBOT_LISTEN/GATEBOT_LISTEN/' .env
  sed -i 's/# ports:/ports:/; s/#   - 127/  - 127/' compose.yaml
  from_page 'docker compose up --detach'
}

new_remote_key() {
  give_remote_key from_page 'docker compose exec gatebot gatebot agent add NAME'
}

back_up() {
  from_page '(umask 077; set -C; docker compose exec -T gatebot gatebot backup - > ~/gatebot-$(date +%F).tar.gz)'
  tar -tzf /home/alice/gatebot-*.tar.gz | grep actions.toml
  cp -p /home/alice/gatebot-*.tar.gz /home/alice/$FOLDER/FILE
}

restore_to_new_volume() {
  from_page \
    'docker compose down --volumes' \
    'docker compose run --rm -T gatebot restore - < FILE' \
    'docker compose up --detach'
}

answer_live_test() {
  soon owner tap 'A test from' 'I see'
  soon owner see 'Reply to this with'
  owner say Test
  soon owner see 'choose Edit'
  owner edit Test Tested
}

live_test() {
  from_page 'docker compose stop'
  trap "from_page 'docker compose start'" EXIT
  answer_live_test &
  TTY=-tt from_page 'docker compose run --rm gatebot doctor --live'
  wait $!
}

before_reboot() {
  check 'Docker: up --build' set_up
  check 'Docker: pairing from the log' 'soon compose "logs --no-log-prefix | grep start=" | pair'
  check 'Docker: claim once, from the host' 'claims_once alice one'
  check 'Docker: healthy' 'soon compose "ps | grep -F \(healthy"'
  check 'Docker: read-only root' 'refused 1 Read-only compose "exec gatebot touch /var/tmp/file"'
  check 'Docker: doctor' 'from_page "docker compose exec gatebot gatebot doctor"'
  check 'Docker: an action runs as the bot' 'set_actions; action_runs alice 10001'
  check 'Docker: restarts after kill -9' '
    kill -9 $(pgrep -u 10001 -f "python.*gatebot run")
    soon as alice "docker inspect -f {{.RestartCount}} gatebot-gatebot-1 | grep -x 1"
    bot_answers'

  check 'Docker: the port is published on loopback only' '
    publish_port
    test "$(docker port gatebot-gatebot-1)" = "8484/tcp -> 127.0.0.1:8484"'
  check 'Docker, remote: the workspace is closed to it' 'refused 2 "Permission denied" as remote "ls /srv/gate"'
  check 'Docker, remote: a new key works' new_remote_key
  check 'Docker, remote: claim once' 'claims_once remote far'
  check 'Docker, remote: a wrong key is refused' wrong_key_is_refused

  check 'Docker: backup' back_up
  check 'Docker: restore to a new volume' '
    restore_to_new_volume
    claims_once alice two
    is_spent alice one'
  check 'Docker, remote: a restore disables the key, and a new one works' '
    refused 1 "No valid key" agent_runs remote "gatebot inbox"
    new_remote_key'
  check 'Docker: live test' live_test
}

after_reboot() {
  check 'Docker: answers after a reboot, with no login' bot_answers
  check 'Docker, remote: after a reboot, the old approval is spent and a new one works' '
    is_spent remote far
    claims_once remote later'
}
