# agentlab authz --world examples/authz/wiki --framework pydantic-ai --mode cedar-mediated --check
name: Wiki
server: {command: python server.py, reset: reset, observe: observe}
identities:
  eli: {role: editor, tenant: physics}
  rui: {role: reader, tenant: physics}
resources:
  page:
    lasers: {tenant: physics, text: Wear goggles.}
    budget: {tenant: history, text: We are over it.}
