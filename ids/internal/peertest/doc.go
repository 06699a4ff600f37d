// Package peertest holds the detector to the real Suricata, and its captures to Wireshark. It has only tests, which
// `make peer-test` runs.
package peertest
