# What people do. The owner's account is alice; agent shares a workspace with the bot; remote has only a key.

TOKEN=123456789:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
# The stand-in's ports. BOT is the one whose chat the owner has open.
FIRST_BOT=8001
SECOND_BOT=8002
BOT=$FIRST_BOT

# as USER COMMANDS: through ssh, so that it is a real login and logout.
as() {
  ssh -q -o StrictHostKeyChecking=no $TTY "$1@localhost" "bash -lec $(printf %q "$2")"
}

# from_page LINE...: alice runs the lines in $FOLDER. The page must have each of them.
from_page() {
  local line
  for line; do
    grep -qF -- "$line" /share/deployment.md || { echo "The page does not say: $line" >&2; return 1; }
  done
  as alice "cd ${FOLDER:-.}; $(printf '%s\n' "$@")"
}

# owner say TEXT, owner see TEXT, owner tap TEXT LABEL, owner edit TEXT NEW_TEXT
owner() {
  curl -fsS --data-urlencode "text=$2" --data-urlencode "to=$3" "127.0.0.1:$BOT/owner/$1"
}

soon() {
  local deadline=$((SECONDS + 150))
  until "$@" 2> /tmp/last-error; do
    if ((SECONDS > deadline)); then
      echo "Gave up on: $* $(< /tmp/last-error)" >&2
      return 1
    fi
    sleep 2
  done
}

# refused STATUS TEXT COMMAND...: it must fail in that way, and not for some other reason.
refused() {
  local output status=0
  output=$("${@:3}" 2>&1) || status=$?
  echo "$output"
  ((status == $1)) && [[ $output == *"$2"* ]]
}
