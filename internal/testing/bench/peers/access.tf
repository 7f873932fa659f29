terraform {
  required_providers {
    aws = { source = "example.com/local/aws" }
  }
}

variable "root" { type = string }
variable "grants" { type = map(object({ group = string, paths = list(string) })) }
variable "inline_policy" { type = string }
variable "managed_policy" { type = string }

provider "aws" {
  region                      = "us-east-1"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_region_validation      = true
  skip_requesting_account_id  = true
}

data "aws_ssoadmin_instances" "only" {}

locals {
  instance = one(data.aws_ssoadmin_instances.only.arns)
  paths    = toset(flatten([for grant in var.grants : grant.paths]))
  assignments = merge(flatten([
    for set, grant in var.grants : [
      for path in grant.paths : {
        for account in data.aws_organizations_organizational_unit_descendant_accounts.team[path].accounts :
        "${set}/${account.id}" => { set = set, group = grant.group, account = account.id }
      }
    ]
  ])...)
}

data "aws_organizations_organizational_unit" "division" {
  for_each  = toset([for path in local.paths : split("/", path)[1]])
  parent_id = var.root
  name      = each.key
}

data "aws_organizations_organizational_unit" "team" {
  for_each  = local.paths
  parent_id = data.aws_organizations_organizational_unit.division[split("/", each.key)[1]].id
  name      = split("/", each.key)[2]
}

data "aws_organizations_organizational_unit_descendant_accounts" "team" {
  for_each  = local.paths
  parent_id = data.aws_organizations_organizational_unit.team[each.key].id
}

data "aws_identitystore_group" "each" {
  for_each          = toset([for grant in var.grants : grant.group])
  identity_store_id = one(data.aws_ssoadmin_instances.only.identity_store_ids)
  alternate_identifier {
    unique_attribute {
      attribute_path  = "DisplayName"
      attribute_value = each.key
    }
  }
}

resource "aws_ssoadmin_permission_set" "each" {
  for_each     = var.grants
  instance_arn = local.instance
  name         = each.key
}

resource "aws_ssoadmin_permission_set_inline_policy" "each" {
  for_each           = var.grants
  instance_arn       = local.instance
  permission_set_arn = aws_ssoadmin_permission_set.each[each.key].arn
  inline_policy      = var.inline_policy
}

resource "aws_ssoadmin_managed_policy_attachment" "each" {
  for_each           = var.grants
  instance_arn       = local.instance
  permission_set_arn = aws_ssoadmin_permission_set.each[each.key].arn
  managed_policy_arn = var.managed_policy
}

resource "aws_ssoadmin_account_assignment" "each" {
  for_each           = local.assignments
  instance_arn       = local.instance
  permission_set_arn = aws_ssoadmin_permission_set.each[each.value.set].arn
  principal_type     = "GROUP"
  principal_id       = data.aws_identitystore_group.each[each.value.group].group_id
  target_type        = "AWS_ACCOUNT"
  target_id          = each.value.account
}
