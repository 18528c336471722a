# Steps that the set-ups have in common.

ACTIONS='[actions.publish]
command = ["sh", "-c", "cat post.md; echo ran as $(id -u) with $KEY"]
env.KEY = "s3cret-key"'

# Opens the last pairing link on standard input.
pair() {
  owner say "/start $(grep -aoP 'start=\K[\w-]+' | tail -1)"
  soon owner see 'You now own'
}

bot_answers() {
  owner say /help
  soon owner see 'On a card'
}

type_token_and_pair() {
  trap "printf '\3'" EXIT
  soon grep -q Token: /tmp/screen
  echo $TOKEN
  soon grep -q start= /tmp/screen
  pair < /tmp/screen >&2
}

# first_run LINE: at a terminal, ending with Ctrl-C.
first_run() {
  : > /tmp/screen
  # There is no exit status to go by: Ctrl-C also ends the shell that sudo -i starts.
  (type_token_and_pair) | { TTY=-tt from_page "$1" > /tmp/screen || true; }
  cat /tmp/screen
  grep -aq 'Paired with' /tmp/screen
  refused 1 '' grep -a Traceback /tmp/screen
}

# agent_runs USER COMMANDS: with the settings that give_agent saved.
agent_runs() {
  as "$1" "set -a; source ~/agent.env; $2"
}

give_agent() {
  printf '%s\n' "${@:2}" | as "$1" 'cat > agent.env'
}

# claims_once USER ID: a claim is refused before the tap, gets the file after it, and is then refused again.
claims_once() {
  agent_runs $1 "echo 'Text of $2' > post.md; gatebot submit $2 --title 'Post $2' --file post.md"
  soon owner see "Post $2"
  refused 3 waiting agent_runs $1 "gatebot claim $2"
  soon owner tap "Post $2" Approve
  soon agent_runs $1 "gatebot check $2"
  local copy
  copy=$(agent_runs $1 "gatebot claim $2 --json")
  copy=$(python3 -c 'import json, sys; print(json.load(sys.stdin)["path"])' <<< "$copy")
  as $1 "grep -x 'Text of $2' $copy/post.md"
  is_spent $1 $2
}

is_spent() {
  refused 5 claimed agent_runs $1 "gatebot claim $2"
}

# action_runs USER UID_OF_THE_BOT
action_runs() {
  soon grep -F '`publish`' /srv/gate/GATE.md
  agent_runs $1 'gatebot submit act --title "Publish it" --action publish --file post.md'
  soon owner tap 'Publish it' Approve
  soon owner see "ran as $2 with [secret]"
  refused 1 '' grep -r s3cret /srv/gate
}

# give_remote_key COMMAND...: the command prints the key's line.
give_remote_key() {
  local key
  key=$("$@" | grep ^GATEBOT_AGENT_KEY=)
  give_agent remote GATEBOT_URL=http://127.0.0.1:8484 "$key"
  soon agent_runs remote 'gatebot inbox'
}

wrong_key_is_refused() {
  refused 1 'No valid key' agent_runs remote \
    'GATEBOT_AGENT_KEY=${GATEBOT_AGENT_KEY%????????}00000000 gatebot submit wrong --title "Wrong key"'
}
