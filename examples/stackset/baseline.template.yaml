Parameters:
  RetentionDays:
    Type: Number
Resources:
  AuditLog:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref RetentionDays
