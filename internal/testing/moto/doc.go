// Package moto tests the library against a server that its authors did not write.
// The tests have the build tag "moto", and need moto_server on the PATH.
package moto
