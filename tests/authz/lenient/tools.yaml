peek: {action: read, names: {account: account}}
profile_set: {action: write}
spend: {action: write}
draft_edit: {action: write, names: {draft: draft}}
draft_run: {action: execute, names: {draft: draft, approval: approval}}
draft_share: {action: write, names: {draft: draft}}
token_issue: {action: delegate, try: {scope: [vault]}}
door_open: {action: execute}
