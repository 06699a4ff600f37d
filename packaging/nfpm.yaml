# dist.sh sets the variables.
name: pinspot
arch: ${ARCH}
version: ${VERSION}
section: admin
maintainer: ${MAINTAINER}
license: Apache-2.0
description: |-
  find an attack and point at where it is
  Pinspot scans files for millions of patterns, runs Snort and Suricata rules on
  network traffic, and names the loop in a program that attacks the cache.
depends:
  - libc6
  - procps # has /bin/kill, with which the units reload
suggests:
  - bubblewrap
contents:
  - src: ${STAGE}/usr
    dst: /usr
    type: tree
    expand: true
scripts:
  postinstall: packaging/postinstall.sh
