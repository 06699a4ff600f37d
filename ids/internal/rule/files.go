package rule

// fileKeywords test or store the files that any protocol carries.
var fileKeywords = keywordTable{}

// A Storing says which files a match has stored.
type Storing uint8
