# terraform.tfstate, beside this file, is what the released provider wrote when it applied this. Never write it anew.

locals {
  set = "arn:aws:sso:::permissionSet/ssoins-0123456789abcdef/ps-0123456789abcdef"
}

resource "awsteady_managed_policy_attachment" "it" {
  permission_set_arn = local.set
  policy_arn         = "arn:aws:iam::aws:policy/ReadOnlyAccess"
  timeouts { create = "5m" }
}

resource "awsteady_inline_policy" "it" {
  permission_set_arn = local.set
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Resource = "arn:aws:iam::*:role/team-admin" }]
  })
}

resource "awsteady_stack_set_instances" "it" {
  stack_set_name        = "TestStackSet"
  targets               = ["ou-1abc-abcdefg1"]
  region                = "us-east-1"
  call_as               = "SELF"
  retain_stacks         = false
  parameter_overrides   = { Size = "large" }
  operation_preferences = { max_concurrent_percentage = 100, region_concurrency_type = "PARALLEL" }
}

resource "awsteady_app_client_settings" "it" {
  user_pool_id          = "us-east-2_Example01"
  client_id             = "1example23456789abcdefghij"
  callback_urls         = ["https://localhost:3000/"]
  identity_providers    = ["ExampleADFS", "COGNITO"]
  access_token_lifetime = "60m"
}
