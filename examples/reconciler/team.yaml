Name: Payments
Account: "111122223333"
GroupID: 11111111-2222-4333-8444-555555555555
InstanceARN: arn:aws:sso:::instance/ssoins-0123456789abcdef
Policies: [arn:aws:iam::aws:policy/ReadOnlyAccess]
StackSet: baseline
Regions: [us-east-1, eu-west-1]
UserPoolID: us-east-1_Example01
CallbackURLs: [https://payments.example.com/callback]
