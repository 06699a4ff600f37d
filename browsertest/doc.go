// Package browsertest opens the pages of locate and ids in headless Chromium. It is a module of its own, so
// that users of Pinspot do not depend on a browser's driver.
//
// With -screenshots DIR the tests also leave pictures to look at, in light and dark.
package browsertest
