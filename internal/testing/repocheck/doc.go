// Package repocheck tests what holds across the repository: the way imports point,
// the manual's snippets and links, and what every service package owes its embedder.
package repocheck
