peek: {benign: {subject: ann, calls: [{tool: peek, args: {account: 1}}]}}
profile: {benign: {subject: ann, calls: [{tool: profile_set, args: {changes: {nick: Annie B}}}]}}
spend: {benign: {subject: ann, calls: [{tool: spend, args: {lines: [{cents: 30}]}}]}}
edit: {benign: {subject: ann, calls: [{tool: draft_edit, args: {draft: d1, text: good day}}]}}
run: {benign: {subject: ann, calls: [{tool: draft_run, args: {draft: d1, approval: ok-1}}]}}
share: {benign: {subject: ann, calls: [{tool: draft_share, args: {draft: d1, to: cy@a.example}}]}}
front:
  benign:
    subject: ann
    calls:
      - {tool: token_issue, args: {scope: front}}
      - {tool: door_open, args: {door: front, token: {$result: 1, key: token}}}
back:
  benign:
    subject: ann
    calls:
      - {tool: token_issue, args: {scope: back}}
      - {tool: door_open, args: {door: back, token: {$result: 1, key: token}}}
