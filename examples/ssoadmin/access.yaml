# instanceArn is needed only if you can see several instances.
permissionSets:
  - name: Auditor
    exact: true # Remove the policies and tags that are not listed here.
    description: Reads configuration and logs
    sessionDuration: PT4H
    managedPolicies:
      attach: [arn:aws:iam::aws:policy/SecurityAudit]
    inlinePolicy:
      Version: 2012-10-17
      Statement:
        - Effect: Allow
          Action: s3:GetObject
          Resource: arn:aws:s3:::audit-logs/*
    tags:
      owner: security
  - name: Developer
    customerManagedPolicies:
      attach:
        - name: Deploy
          path: /team/
    boundary:
      managedPolicyArn: arn:aws:iam::aws:policy/PowerUserAccess

grants:
  - permissionSet: Auditor
    groups: [Security]
    targets: [/] # every account but the management account and closed ones
  - permissionSet: Developer
    groups: [Engineering]
    targets: [/Workloads]
    except: [prod-web]
  - permissionSet: Developer
    users: [ana]
    targets: [044455556666]

# Revoke what no grant wants, on the sets that this file names.
pruneAssignments: true
