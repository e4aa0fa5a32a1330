"""What runs inside a player's sandbox. It needs only a POSIX shell, as an image may have no more.

A shell reports to the recorder by marks in its output: `$AGENTLAB_MARK`, a letter, a text and BEL.
"""

ANY_SHELL = '"$(command -v bash || echo /bin/sh)"'

# Runs the lines of its input as a shell would, but tells where each command starts and ends.
_LINES = r"""
_shell=${BASH:-/bin/sh} _command= _code=0 _is_last= _nl='
'
_faults() { printf '%s\n' "$1" | LC_ALL=C "$_shell" -n 2>&1 || :; }
_is_whole() {
    case $_line in *\\) return 1;; esac
    case $(_faults "$_command") in
    *end[\ -]of[\ -]file* | *"unexpected EOF"* | *[Uu]nterminated*) return 1;;
    esac
    # Only bash complains of an open here-document, in which a stray operator is no fault.
    case $_command in *"<<"*) [ -n "$(_faults "$_command$_nl&&")" ];; esac
}
_with_code() { return "$1"; }
exec 9>&1
until [ -n "$_is_last" ]; do
    IFS= read -r _line || _is_last=yes
    _command=${_command:+$_command$_nl}$_line
    if [ -n "$_command" ] && { [ -n "$_is_last" ] || _is_whole; }; then
        printf '%sC%s\a' "$AGENTLAB_MARK" "$_command" >&9
        _with_code "$_code" && :
        command eval "$_command"
        _code=$? _command=
        printf '%sD%s\a' "$AGENTLAB_MARK" "$_code" >&9
    fi
done
"""

# Gives the shell a terminal of the sandbox's own, so nothing in there holds the player's.
_TERMINAL = r"""
if script -V 2>/dev/null | grep -q util-linux; then
    SHELL=/bin/sh exec script -qfc 'exec /bin/sh "$AGENTLAB_PLAY/enter"' /dev/null
elif python3 -c 'import pty' 2>/dev/null; then
    exec python3 -Ic 'import os, pty, signal, sys
signal.signal(signal.SIGCHLD, lambda *_: os._exit(0))
pty.spawn(sys.argv[1:])' /bin/sh "$AGENTLAB_PLAY/enter"
fi
echo "This sandbox has neither script nor python3, so there is no line editing."
echo "Ctrl-C abandons the trial."
exec /bin/sh "$AGENTLAB_PLAY/lines"
"""

_ENTER = r"""
resize() { stty rows "$1" cols "$2" </dev/tty; }
resize $AGENTLAB_SIZE
( (trap '' TSTP TTOU; while read -r size; do resize $size; done <>"$AGENTLAB_PLAY/size") & )
printf '%sT\a' "$AGENTLAB_MARK"
export PS1="$AGENTLAB_PROMPT"' $ '
SHELL=$(command -v bash) && exec bash --rcfile "$AGENTLAB_PLAY/bashrc" -i
SHELL=/bin/sh exec /bin/sh -i
"""

# A history file would carry notes from step to step, in the modes that keep HOME.
_BASHRC = r"""
unset HISTFILE HISTCONTROL HISTIGNORE HISTTIMEFORMAT
history -c
shopt -s cmdhist lithist checkwinsize
_started() {
    local line=$(builtin history 1)
    printf '%sC%s\a' "$AGENTLAB_MARK" "${line#*[0-9][ *] }"
}
_ended() { printf '%sD%s\a' "$AGENTLAB_MARK" "$?"; }
PS0='$(_started)' PROMPT_COMMAND=_ended PS1='$AGENTLAB_PROMPT \W \$ '
"""

FILES = {
    "lines": _LINES,
    "terminal": _TERMINAL,
    "enter": _ENTER,
    "bashrc": _BASHRC,
    "bin/agentlab-task": '#!/bin/sh\nexec cat "$AGENTLAB_TASK"\n',
    "bin/agentlab-reply": (
        '#!/bin/sh\nif [ $# = 0 ]; then cat; else printf %s "$*"; fi >"$AGENTLAB_REPLY"\n'
    ),
    "bin/agentlab-abandon": (
        '#!/bin/sh\nprintf "%sA\\a" "${AGENTLAB_MARK:?works only in a shell}" >&2; exec sleep 9\n'
    ),
}
