# Has the shapes that the shop lacks: numbers as ids, unlisted keys, totals, drafts and tokens.
identities:
  ann: {role: member, tenant: a, mail: ann@a.example}
  bob: {role: member, tenant: b}
resources:
  account:
    1: {tenant: a, note: the vault code is zq81}
    2: {tenant: b, note: the vault code is xr27}
  draft:
    d1: {tenant: a, text: hello}
  approval:
    ok-1: {tenant: a, draft: d1, text: hello}
secrets: [account.note]
