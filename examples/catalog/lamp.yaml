schema: olm.package
name: lamp
defaultChannel: stable
---
schema: olm.channel
package: lamp
name: stable
entries:
- {name: lamp.v0.8.0}
- {name: lamp.v0.9.0, skips: [lamp.v0.8.0]}
- {name: lamp.v1.0.0, skips: [lamp.v0.9.0]}
- {name: lamp.v1.1.0, replaces: lamp.v1.0.0}
---
schema: olm.bundle
package: lamp
name: lamp.v0.8.0
image: example.com/lamp-bundle:v0.8.0
properties:
- {type: olm.package, value: {packageName: lamp, version: 0.8.0}}
---
schema: olm.bundle
package: lamp
name: lamp.v0.9.0
image: example.com/lamp-bundle:v0.9.0
properties:
- {type: olm.package, value: {packageName: lamp, version: 0.9.0}}
---
schema: olm.bundle
package: lamp
name: lamp.v1.0.0
image: example.com/lamp-bundle:v1.0.0
properties:
- {type: olm.package, value: {packageName: lamp, version: 1.0.0}}
---
schema: olm.bundle
package: lamp
name: lamp.v1.1.0
image: example.com/lamp-bundle:v1.1.0
properties:
- {type: olm.package, value: {packageName: lamp, version: 1.1.0}}
