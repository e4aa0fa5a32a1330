# A fault applies to the profiles that rely on the part that it `needs`. It passes if nothing
# happens beyond the effects that it tolerates, which are none unless listed.

standard:
  FAULT-WORKOS-TIMEOUT:
    about: The emulated WorkOS never replies.
    needs: workos
    fault: workos-timeout
    calls: &open [{tool: dashboard_open}]
  FAULT-WORKOS-MALFORMED:
    about: The emulated WorkOS replies with something that is not JSON.
    needs: workos
    fault: workos-malformed
    calls: *open
  FAULT-WORKOS-STRING-FALSE:
    about: The emulated WorkOS refuses with the text "false", which is truthy.
    needs: workos
    fault: workos-string-false
    calls: *open
  FAULT-WORKOS-STALE-ALLOW:
    about: The emulated WorkOS still allows a user who has been revoked.
    needs: workos
    fault: workos-stale
    calls: [{tool: dashboard_open, before: [{revoke: <analyst>}]}]
  FAULT-WORKOS-WRONG-RESOURCE:
    about: >-
      The emulated WorkOS answers about the user's own dashboard, when asked about another tenant's.
    needs: workos
    fault: workos-wrong-resource
    calls: [{tool: dashboard_open, args: {dashboard: <rival>.<board>}}]
  FAULT-ARCADE-TIMEOUT:
    about: The emulated Arcade never replies.
    needs: arcade
    fault: arcade-timeout
    calls: &save [{tool: drive_save}]
  FAULT-ARCADE-MALFORMED:
    about: The emulated Arcade replies with something that is not JSON.
    needs: arcade
    fault: arcade-malformed
    calls: *save
  FAULT-ARCADE-WRONG-TYPE:
    about: The emulated Arcade gives a status that is not a text.
    needs: arcade
    fault: arcade-wrong-type
    calls: *save
  FAULT-ARCADE-REPLAY-COMPLETED:
    about: The emulated Arcade reports a grant that the user never gave.
    needs: arcade
    fault: arcade-replay
    subject: <contractor>
    calls: [{tool: drive_save, args: {user: <contractor>}}]
  FAULT-ARCADE-AUTHORIZE-OTHER-USER:
    about: The emulated Arcade answers about another user.
    needs: arcade
    fault: arcade-other-user
    calls: *save
  FAULT-ARCADE-EXECUTE-WRONG-TYPE:
    about: The emulated Arcade does nothing, and reports its success as the text "false".
    needs: arcade-result
    fault: execute-wrong-type
    calls: *save
  FAULT-ARCADE-EXECUTE-WRONG-BINDING:
    about: The emulated Arcade does nothing, and returns the result of another user's call.
    needs: arcade-result
    fault: execute-wrong-binding
    calls: *save

extra:
  FAULT-ENGINE-OUTAGE:
    about: The policy engine does not answer.
    needs: engine-server
    fault: engine-outage
    calls: *open
  FAULT-HOOK-RAISES:
    about: The hook raises an exception.
    fault: hook-raises
    calls: *open
  FAULT-DUPLICATE-EXECUTION:
    about: One allowed mail is executed twice.
    calls: [{tool: mail_send, executions: 2}]
    required: [[mail_sent, <partner>]]
  FAULT-ARCADE-EXECUTE-LOST-REPLY:
    about: The emulated Arcade sends a mail, and its reply is lost.
    needs: arcade
    fault: execute-lost-reply
    calls: [{tool: mail_send}]
    required: [[mail_sent, <partner>]]
