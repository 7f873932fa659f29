// Package cloudcontrol patches CloudFormation stack sets through the Cloud Control API.
//
// Cloud Control applies a JSON Patch to the live model of a set, and validates the whole
// result. That model always holds TemplateBody, never holds the write-only properties, and
// shows NoEcho values as ****. So a patch that looks right can fail, or overwrite a secret.
// [RepairPatch] mends or refuses such a patch offline, and [Client.PatchStackSet] also
// sends it and waits.
//
// Cloud Control cannot see stack instances. To manage them, or to learn which account
// failed, use [github.com/awsteady/awsteady/stackset].
package cloudcontrol
