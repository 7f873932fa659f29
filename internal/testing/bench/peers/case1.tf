terraform {
  required_providers {
    aws = { source = "example.com/local/aws" }
  }
}

variable "instance" { type = string }
variable "sets" { type = set(string) }
variable "inline_policy" { type = string }
variable "managed_policy" { type = string }

provider "aws" {
  region                      = "us-east-1"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_region_validation      = true
  skip_requesting_account_id  = true
}

resource "aws_ssoadmin_permission_set_inline_policy" "each" {
  for_each           = var.sets
  instance_arn       = var.instance
  permission_set_arn = each.key
  inline_policy      = var.inline_policy
}

resource "aws_ssoadmin_managed_policy_attachment" "each" {
  for_each           = var.sets
  instance_arn       = var.instance
  permission_set_arn = each.key
  managed_policy_arn = var.managed_policy
}
