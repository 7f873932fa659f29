# A tenant: one user pool with a domain, a SAML provider, a resource server, two app clients and three groups.
name: acme
domain: acme-login
provider:
  name: AcmeSAML
  metadataUrl: https://id.acme.example.com/saml/metadata
api:
  identifier: orders
  scopes:
    read: Read orders
    write: Place orders
callbackUrls:
  - https://acme.example.com/callback
groups: [admins, editors, viewers]
