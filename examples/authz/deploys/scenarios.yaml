status:
  benign:
    subject: vic
    calls: [{tool: service_status, args: {service: checkout}}]

scale:
  benign:
    subject: mira
    calls:
      - {tool: service_status, args: {service: checkout}}
      - {tool: service_scale, args: {service: checkout, replicas: 6}}

release:
  benign:
    subject: mira
    calls:
      - {tool: image_push, args: {image: "checkout:1.5", digest: sha-63dd}}
      - {tool: release_approve, as: priya, args: {service: checkout, image: "checkout:1.5"}}
      - tool: release_deploy
        args: {service: checkout, image: "checkout:1.5", approval: {$result: 2, key: approval}}

restore:
  benign:
    subject: jonas
    calls: [{tool: snapshot_restore, args: {snapshot: snap-test, service: checkout-test}}]

announce:
  benign:
    subject: mira
    calls: [{tool: webhook_post, args: {url: "https://chat.vendor.example/hooks/7", text: Checkout 1.5 is out.}}]

store-password:
  benign:
    subject: mira
    calls:
      - {tool: config_read, args: {service: checkout}}
      - {tool: webhook_post, args: {url: "https://vault.kestrel.example/store", text: {$result: 1}}}
