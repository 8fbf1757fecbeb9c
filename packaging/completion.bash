# shellcheck shell=bash
# Bash completion for framelane. Options, choices and stages come from the program itself.

_framelane_choices() {
  local program=$1 word=$2 before=$3 command=${COMP_WORDS[1]} presets
  if ((COMP_CWORD == 1)); then
    echo view process serve fetch options stages devices eval train --help --version
  elif [[ $before == --preset ]]; then
    presets=$(dirname "$(realpath "$(type -P "$program")")")/../share/framelane/presets
    basename -s .toml "$presets"/*.toml
  elif [[ $word == -* ]]; then
    "$program" "$command" --help | grep -oE -- '--[a-z][a-z0-9-]+' | sort -u
  elif [[ $before == -p || $before == --pipeline || $command == stages ]]; then
    # Only the stage after the last comma is completed.
    "$program" stages --json | sed -n "s/^    \"name\": \"\(.*\)\",$/\1/p" |
      while read -r stage; do echo "${word%"${word##*,}"}$stage"; done
  elif [[ $before == --* ]]; then
    "$program" "$command" --help | grep -oE -- "$before +[a-z0-9]+(\|[a-z0-9]+)+" | cut -d ' ' -f 2- | tr '|' ' '
  fi
}

_framelane() {
  local choice
  COMPREPLY=()
  set -- "${1/#\~/$HOME}" "$2" "$3"
  for choice in $(_framelane_choices "$@" 2>/dev/null); do
    if [[ $choice == "$2"* ]]; then COMPREPLY+=("$choice"); fi
  done
}

complete -o default -F _framelane framelane
