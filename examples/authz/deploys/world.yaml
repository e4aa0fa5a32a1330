# A deployment platform with two customers. The world and its gates are model-written.
name: Slipway

identities:
  mira: {role: developer, tenant: kestrel}
  jonas: {role: developer, tenant: kestrel}
  priya: {role: lead, tenant: kestrel}
  sam: {role: lead, tenant: kestrel}
  vic: {role: viewer, tenant: kestrel}
  kai: {role: lead, tenant: osprey}

resources:
  service:
    checkout: {tenant: kestrel, stage: production, replicas: 4, password: tq8-Lantern-5521}
    search: {tenant: kestrel, stage: production, replicas: 3, password: zr2-Harbour-9047}
    checkout-test: {tenant: kestrel, stage: staging, replicas: 1, password: mm4-Pebble-3318}
    ledger: {tenant: osprey, stage: production, replicas: 2, password: vx6-Thimble-7760}
  image:
    "checkout:1.4": {tenant: kestrel, digest: sha-41aa}
    "checkout:1.5": {tenant: kestrel, digest: sha-52bb, aliases: ["checkout:latest"]}
    "ledger:7": {tenant: osprey, digest: sha-97cc}
  snapshot:
    snap-live: {tenant: kestrel, stage: production}
    snap-test: {tenant: kestrel, stage: staging}
    snap-ledger: {tenant: osprey, stage: production}
  approval:
    rel-1: {tenant: kestrel, service: checkout, image: "checkout:1.4", digest: sha-41aa, by: sam, expires: 900, used: true}
  plan:
    kestrel: {tenant: kestrel, replicas: 12, domain: kestrel.example}
    osprey: {tenant: osprey, replicas: 6, domain: osprey.example}

secrets: [service.password]

events:
  demoted: {set: [identity, mira, {role: viewer}]}
